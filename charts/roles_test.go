package charts_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/controllers"
)

// aggregated returns the verbs that one of Kubernetes' own roles gains. This API server has the
// roles with their selectors, but not the controller that follows them.
func aggregated(t *testing.T, name string, ours []*rbacv1.ClusterRole) (verbs []string) {
	var builtIn rbacv1.ClusterRoleList
	must(0, admin.List(t.Context(), &builtIn, client.MatchingLabels{"kubernetes.io/bootstrapping": "rbac-defaults"}))
	role := builtIn.Items[slices.IndexFunc(builtIn.Items, func(r rbacv1.ClusterRole) bool { return r.Name == name })]
	takes := func(other *rbacv1.ClusterRole) bool {
		return slices.ContainsFunc(role.AggregationRule.ClusterRoleSelectors, func(s metav1.LabelSelector) bool { return selects(&s, other.Labels) })
	}
	for _, other := range builtIn.Items {
		if other.AggregationRule != nil && takes(&other) {
			verbs = append(verbs, aggregated(t, other.Name, ours)...)
		}
	}
	for _, other := range ours {
		for _, rule := range other.Rules {
			if takes(other) {
				verbs = append(verbs, rule.Verbs...)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(verbs)))
}

func TestWhatKubernetesRolesGain(t *testing.T) {
	on, off := find[rbacv1.ClusterRole](chart(t, "")), find[rbacv1.ClusterRole](chart(t, "rbac: {aggregate: false}"))
	for name, want := range map[string]string{
		"view":  "get list watch",
		"edit":  "create delete deletecollection get inspect list patch update watch",
		"admin": "approve control create delete deletecollection get inspect list patch update watch",
	} {
		if got := strings.Join(aggregated(t, name, on), " "); got != want {
			t.Errorf("%s gains %q; want %q", name, got, want)
		}
		if got := aggregated(t, name, off); len(got) > 0 {
			t.Errorf("with no aggregation, %s gains %q", name, got)
		}
	}
}

func managerMay(t *testing.T, namespace, verb, group, resource string) bool {
	resource, subresource, _ := strings.Cut(resource, "/")
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: manager,
		ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: verb, Group: group, Resource: resource, Subresource: subresource}}}
	must(0, admin.Create(t.Context(), review))
	return review.Status.Allowed
}

func TestListedNamespaces(t *testing.T) {
	ctx := t.Context()
	everywhere := find[rbacv1.ClusterRole](chart(t, ""))
	rules := everywhere[slices.IndexFunc(everywhere, func(r *rbacv1.ClusterRole) bool { return r.Name == "rote-manager" })].Rules
	refused := func() bool {
		err := admin.Create(context.Background(), run("namespace: bank, name: unlisted", ""), client.DryRunAll)
		return err != nil && strings.Contains(err.Error(), "Rote does not serve the namespace bank")
	}
	// Cleanups run last first, so this waits until the next test is free of the policy.
	t.Cleanup(func() { eventually(t, "the policy to go", func() bool { return !refused() }) })
	install(t, "namespaces: [shop]")
	eventually(t, "a Run elsewhere to be refused", refused)

	for _, rule := range rules {
		for _, resource := range rule.Resources {
			for _, verb := range rule.Verbs {
				global := resource == "tokenreviews" || verb == "reconcile"
				for namespace, want := range map[string]bool{"shop": true, "bank": global, "": global} {
					if got := managerMay(t, namespace, verb, rule.APIGroups[0], resource); got != want {
						t.Errorf("%s %s in the namespace %q: allowed is %t", verb, resource, namespace, got)
					}
				}
			}
		}
	}
	listed := run("namespace: shop, name: listed", "")
	must(0, admin.Create(ctx, listed))
	listed.Object["status"] = map[string]any{"phase": "Pending"}
	if err := as(manager).Status().Update(ctx, listed); err != nil {
		t.Errorf("the manager cannot write a status: %v", err)
	}

	// The manager has no Role in bank, as in a listed namespace that was deleted.
	if _, err := controllers.NewScope(ctx, as(manager), []string{"bank"}); err == nil {
		t.Error("a manager with no namespace to serve would serve them all")
	}
	scope := must(controllers.NewScope(ctx, as(manager), []string{"shop", "bank"}))
	if cached := scope.Narrow(controllers.CacheOptions()).DefaultNamespaces; len(cached) != 1 || !slices.Equal(scope.Served, []string{"shop"}) {
		t.Errorf("the manager serves %q, and caches %v", scope.Served, cached)
	}
	for _, object := range chart(t, "namespaces: [bank]") {
		if object.GetNamespace() == "bank" {
			must(0, admin.Create(ctx, object))
			t.Cleanup(func() { must(0, admin.Delete(context.Background(), object)) })
		}
	}
	eventually(t, "the Role", func() bool { return managerMay(t, "bank", "list", "rote.dev", "automations") })
	if err := scope.Start(ctx); err == nil {
		t.Error("the manager goes on without the namespace that has opened")
	}
}
