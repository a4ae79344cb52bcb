package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/plan"
)

// unchecked is why a check could not be made, which is no fault of the cluster's.
type unchecked string

func (u unchecked) Error() string { return string(u) }

// found makes a Finding of what a check returns.
func found(subject string, check func() (string, error)) Finding {
	detail, err := check()
	if why, ok := errors.AsType[unchecked](err); ok {
		return Finding{Subject: subject, Detail: "not checked: " + string(why), Skipped: true}
	}
	return Finding{Subject: subject, Detail: detail, Err: err}
}

// read decodes the answer to a request about any kind. A refusal is unchecked, and says what the caller may not do.
func read(ctx context.Context, request *rest.Request, what string, into any) error {
	result := request.Timeout(requestTimeout).Do(ctx)
	if err := result.Error(); apierrors.IsForbidden(err) {
		return unchecked("you may not " + what)
	} else if err != nil {
		return err
	}
	text, _ := result.Raw()
	return json.Unmarshal(text, into)
}

func (c *cluster) at(path ...string) *rest.Request { return c.api.Get().AbsPath(path...) }

func (c *cluster) doctor(ctx context.Context) []Finding {
	user, now, err := c.whoAndWhen(ctx)
	if err != nil {
		return []Finding{{Subject: "Cluster", Err: fmt.Errorf("cannot use %s: %w; check the connection and your sign-in, or choose another --context", c.host, err)}}
	}
	findings := []Finding{
		{Subject: "Cluster", Detail: fmt.Sprintf("%s, as %s, in the namespace %s", c.host, user, c.namespace)},
		found("CRDs", func() (string, error) { return c.checkCRDs(ctx) }),
		found("Policy", func() (string, error) { return c.checkPolicy(ctx) }),
	}
	return append(append(findings, c.checkInstallation(ctx, now)...),
		found("Model", func() (string, error) { return c.checkModel(ctx) }),
		found("Rights", func() (string, error) { return c.checkRights(ctx) }))
}

// schema is the part of an OpenAPI schema that names fields.
type schema struct {
	Properties map[string]schema
	Items      *schema
}

// lacks lists the fields of a Go type that the schema does not have, and that the API server would drop or refuse.
func (s schema) lacks(t reflect.Type, path string) (missing []string) {
	switch {
	case t.Kind() == reflect.Pointer:
		return s.lacks(t.Elem(), path)
	case t.Kind() == reflect.Slice && s.Items != nil:
		return s.Items.lacks(t.Elem(), path)
	case t.Kind() != reflect.Struct || len(s.Properties) == 0:
		return nil
	}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if inner, has := s.Properties[name]; has {
			missing = append(missing, inner.lacks(field.Type, path+"."+name)...)
		} else if name == "" {
			missing = append(missing, s.lacks(field.Type, path)...)
		} else if name != "-" {
			missing = append(missing, path+"."+name)
		}
	}
	return missing
}

// checkCRDs reads the published schemas, which unlike the CRDs themselves are open to every user.
func (c *cluster) checkCRDs(ctx context.Context) (string, error) {
	version := v1alpha1.GroupVersion.String()
	var published struct {
		Components struct{ Schemas map[string]json.RawMessage }
	}
	if err := read(ctx, c.at("/openapi/v3/apis", version), "read the API's schemas", &published); apierrors.IsNotFound(err) {
		return "", fmt.Errorf("the cluster does not serve %s; install Rote's chart, or choose another --context", version)
	} else if err != nil {
		return "", err
	}
	var missing []string
	for _, t := range []reflect.Type{reflect.TypeFor[v1alpha1.Automation](), reflect.TypeFor[v1alpha1.Script](), reflect.TypeFor[v1alpha1.Run]()} {
		var s schema
		if json.Unmarshal(published.Components.Schemas["dev.rote."+v1alpha1.GroupVersion.Version+"."+t.Name()], &s) != nil {
			missing = append(missing, t.Name())
		}
		missing = append(missing, s.lacks(t, t.Name())...)
	}
	if len(missing) > 0 {
		return "", fmt.Errorf("they are older than this program, and lack %s; upgrade the chart with its CRDs", strings.Join(missing[:min(len(missing), 5)], ", "))
	}
	return version + ", with every field that this program knows", nil
}

func (c *cluster) checkPolicy(ctx context.Context) (string, error) {
	const group, what = "/apis/admissionregistration.k8s.io/v1", "list admission policies"
	var policies admissionv1.ValidatingAdmissionPolicyList
	var bindings admissionv1.ValidatingAdmissionPolicyBindingList
	if err := read(ctx, c.at(group, "validatingadmissionpolicies"), what, &policies); err != nil {
		return "", err
	}
	if err := read(ctx, c.at(group, "validatingadmissionpolicybindings"), what, &bindings); err != nil {
		return "", err
	}
	guards := func(v admissionv1.Variable) bool { return v.Name == "mayApprove" }
	for _, policy := range policies.Items {
		for _, binding := range bindings.Items {
			if binding.Spec.PolicyName == policy.Name && slices.ContainsFunc(policy.Spec.Variables, guards) && slices.Contains(binding.Spec.ValidationActions, admissionv1.Deny) {
				return policy.Name + " guards approvals and artifacts", nil
			}
		}
	}
	return "", errors.New("no admission policy is in force for Runs, so whoever can edit a Run can approve it; install or upgrade the chart to restore it")
}

func (c *cluster) checkModel(ctx context.Context) (string, error) {
	secret := &corev1.Secret{}
	err := read(ctx, c.at("/api/v1/namespaces", c.namespace, "secrets", v1alpha1.ModelSecretName), "read the Secret "+v1alpha1.ModelSecretName, secret)
	if apierrors.IsNotFound(err) {
		return "none, so Scripts replay but prompts need spec.model; create the Secret " + v1alpha1.ModelSecretName + " for that", nil
	} else if err != nil {
		return "", err
	}
	m, err := plan.ResolveModel(ctx, plan.Request{
		Automation: &v1alpha1.Automation{}, Objects: objects{manifests: &Manifests{Secrets: []*corev1.Secret{secret}}, namespace: c.namespace},
	})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s/%s at %s; it was not called", m.Provider, m.Name, origin.Of(m.BaseURL)), nil
}

func (c *cluster) checkRights(ctx context.Context) (string, error) {
	var may, mayNot []string
	for _, right := range []struct{ role, resource, verbs string }{
		{"viewer", "runs", "get list watch"}, {"inspector", "runs", "patch inspect"}, {"starter", "runs", "create update patch"},
		{"approver", "runs", "update patch approve"}, {"editor", "automations", "create patch"},
	} {
		has := true
		for verb := range strings.FieldsSeq(right.verbs) {
			allowed, err := c.allowed(ctx, verb, right.resource)
			if err != nil {
				return "", err
			}
			has = has && allowed
		}
		if has {
			may = append(may, right.role)
		} else {
			mayNot = append(mayNot, right.role)
		}
	}
	if !slices.Contains(may, "viewer") {
		return "", fmt.Errorf("you may not read Runs in the namespace %s; choose another with -n, or ask for Rote's viewer role there", c.namespace)
	} else if len(mayNot) > 0 {
		return strings.Join(may, ", ") + "; not " + strings.Join(mayNot, ", "), nil
	}
	return strings.Join(may, ", "), nil
}

func (c *cluster) allowed(ctx context.Context, verb, resource string) (bool, error) {
	action := map[string]string{"verb": verb, "group": v1alpha1.GroupVersion.Group, "resource": resource, "namespace": c.namespace}
	body, _ := json.Marshal(map[string]any{"spec": map[string]any{"resourceAttributes": action}}) // These all encode.
	var review struct{ Status struct{ Allowed bool } }
	err := read(ctx, c.api.Post().AbsPath("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews").Body(body), "ask about your rights", &review)
	return review.Status.Allowed, err
}
