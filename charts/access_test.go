package charts_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"rote.dev/rote/controllers"
)

const manager = "system:serviceaccount:rote-system:rote-manager"

// install creates the chart's roles and policies, until the test ends.
func install(t *testing.T, values string) {
	t.Helper()
	for _, object := range chart(t, values) {
		if strings.Contains(object.GetKind(), "Role") || strings.HasPrefix(object.GetKind(), "ValidatingAdmissionPolicy") {
			must(0, admin.Create(t.Context(), object))
			t.Cleanup(func() { must(0, admin.Delete(context.Background(), object)) })
		}
	}
}

func as(user string) client.Client {
	config := rest.CopyConfig(restConfig)
	config.Impersonate.UserName = user
	return must(client.New(config, client.Options{Scheme: controllers.NewScheme(), Mapper: admin.RESTMapper()}))
}

// eventually waits for the API server, which takes a moment to see roles and policies.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	if wait.PollUntilContextTimeout(context.Background(), 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return done(), nil }) != nil {
		t.Fatal("gave up waiting for " + what)
	}
}

func run(metadata, spec string) *unstructured.Unstructured {
	return parse(`{apiVersion: rote.dev/v1alpha1, kind: Run, metadata: {` + metadata + `}, spec: {automationRef: {name: buy}, ` + spec + `}}`)[0]
}

func TestWhoMayDoWhat(t *testing.T) {
	ctx := t.Context()
	const answer, answered = `responses: [{id: q, approve: true}]`, `responses: [{id: old, approve: false}]`
	install(t, "")
	objects := []*unstructured.Unstructured{run("namespace: shop, name: new", ""), run("namespace: shop, name: answered", answered), run("namespace: bank, name: new", ""),
		parse(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: rote-owner}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]}`)[0]}
	full := run("namespace: shop, name: full", "")
	tickets := map[string]string{}
	for i := range 64 {
		tickets[fmt.Sprint("ticket.rote.dev/", i)] = "v1 inspect 1 inspector"
	}
	full.SetAnnotations(tickets)
	objects = append(objects, full, run(`namespace: shop, name: seen, labels: {a: b}, annotations: {note: a, ticket.rote.dev/a: v1 control 1 approver}`, ""))
	for _, grant := range []string{"shop viewer viewer", "shop inspector inspector", "shop starter starter", "shop approver approver", "shop editor editor", "shop owner owner",
		"shop both starter", "shop both approver", "bank both starter"} {
		words := strings.Fields(grant)
		objects = append(objects, parse(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: `+words[0]+`, generateName: grant-},
  subjects: [{kind: User, name: `+words[1]+`}], roleRef: {kind: ClusterRole, name: rote-`+words[2]+`}}`)...)
	}
	for _, object := range objects {
		must(0, admin.Create(ctx, object))
	}

	type deed func(client.Client) error
	merge := func(change string) client.Patch {
		return client.RawPatch(types.MergePatchType, must(yaml.YAMLToJSON([]byte(change))))
	}
	create := func(spec string) deed {
		return func(c client.Client) error { return c.Create(ctx, run("namespace: shop, generateName: a-", spec)) }
	}
	patch := func(metadata, spec string) deed {
		return func(c client.Client) error { return c.Patch(ctx, run(metadata, ""), merge("spec: {"+spec+"}")) }
	}
	clients := map[string]client.Client{}
	// In change, ME stands for the user.
	mark := func(name, change string) deed {
		return func(c client.Client) error {
			for user, as := range clients {
				if as == c {
					return c.Patch(ctx, run("namespace: shop, name: "+name, ""), merge("metadata: {"+strings.ReplaceAll(change, "ME", user)+"}"))
				}
			}
			panic("the client is nobody's")
		}
	}
	const ticket = `annotations: {ticket.rote.dev/b: "v1 inspect 1 ME"}`
	for _, user := range []string{"viewer", "inspector", "starter", "approver", "editor", "both", "owner", manager} {
		clients[user] = client.NewDryRunClient(as(user))
	}
	eventually(t, "the policy", func() bool {
		err := patch("namespace: bank, name: new", answer)(clients["both"])
		return err != nil && strings.Contains(err.Error(), "verb approve")
	})

	// The manager cancels the Runs that a schedule replaces.
	const patchers, approvers = "starter approver editor both owner " + manager, "approver both owner"
	for name, c := range map[string]struct {
		deed
		allowed string
	}{
		"start":                    {create(""), "starter editor both owner " + manager},
		"retry":                    {create("retryOf: {name: a}"), "starter editor both owner " + manager},
		"force a retry":            {create("retryOf: {name: a, force: true}"), "both owner " + manager},
		"try a refused password":   {create("retryOf: {name: a, tryPassword: true}"), "both owner " + manager},
		"answer in advance":        {create(answer), "both owner"},
		"answer":                   {patch("namespace: shop, name: new", answer), approvers},
		"answer elsewhere":         {patch("namespace: bank, name: new", answer), ""},
		"change an answer":         {patch("namespace: shop, name: answered", `responses: [{id: old, approve: true}]`), approvers},
		"remove an answer":         {patch("namespace: shop, name: answered", `responses: null`), approvers},
		"cancel":                   {patch("namespace: shop, name: new", "cancel: true"), patchers},
		"cancel after an answer":   {patch("namespace: shop, name: answered", "cancel: true"), patchers},
		"inspect":                  {mark("new", ticket), "inspector approver editor both owner"},
		"inspect beside another":   {mark("seen", ticket), "inspector approver editor both owner"},
		"control":                  {mark("new", `annotations: {ticket.rote.dev/b: "v1 control 1 ME"}`), approvers},
		"inspect as another":       {mark("new", `annotations: {ticket.rote.dev/b: "v1 inspect 1 ME too"}`), ""},
		"renew the approver's":     {mark("seen", `annotations: {ticket.rote.dev/a: "v1 control 2 approver"}`), "approver"},
		"copy the approver's":      {mark("seen", `annotations: {ticket.rote.dev/b: "v1 control 1 approver"}`), "approver"},
		"remove the approver's":    {mark("seen", `annotations: {ticket.rote.dev/a: null}`), patchers},
		"write a malformed ticket": {mark("new", `annotations: {ticket.rote.dev/b: "ME"}`), ""},
		"write a ticket too many":  {mark("full", ticket), ""},
		"renew on a full Run":      {mark("full", `annotations: {ticket.rote.dev/0: "v1 inspect 2 inspector"}`), "inspector"},
		"annotate":                 {mark("seen", `annotations: {note: b}`), patchers},
		"remove an annotation":     {mark("seen", `annotations: {note: null}`), patchers},
		"label":                    {mark("new", `labels: {a: b}`), patchers},
		"remove the labels":        {mark("seen", `labels: null`), patchers},
		"hold back":                {mark("new", `finalizers: [example.com/a]`), patchers},
		"adopt":                    {mark("new", `ownerReferences: [{apiVersion: v1, kind: Pod, name: a, uid: a}]`), patchers},
		"write a status": {func(c client.Client) error {
			object := run("namespace: shop, name: answered", "")
			must(0, admin.Get(ctx, client.ObjectKeyFromObject(object), object))
			object.Object["status"] = map[string]any{"phase": "Succeeded"}
			return c.Status().Update(ctx, object)
		}, manager},
		"write an Automation": {func(c client.Client) error {
			return c.Create(ctx, parse(`{apiVersion: rote.dev/v1alpha1, kind: Automation, metadata: {namespace: shop, name: buy}, spec: {scriptRef: {name: a}}}`)[0])
		}, "editor owner"},
	} {
		for user, as := range clients {
			err, want := c.deed(as), slices.Contains(strings.Fields(c.allowed), user)
			if want && err != nil || !want && !apierrors.IsForbidden(err) {
				t.Errorf("%s as %s: got %v; allowed are %q", name, user, err, c.allowed)
			}
		}
	}
}
