package plan

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// allowed returns where a tab may go. Only what the Automation's author wrote counts: neither a
// learned Script, which a page may have influenced, nor a Run's inputs.
func (r *resolver) allowed(ctx context.Context) (origin.Set, error) {
	spec := &r.Automation.Spec
	set, err := origin.Parse(spec.Policy.AllowedOrigins...)
	if err != nil {
		return origin.Set{}, protocol.Fail(v1alpha1.ReasonInvalidSpec, "spec.policy.allowedOrigins: %v", err)
	}
	var addresses []string
	for _, task := range append([]v1alpha1.Task{{URL: spec.URL}}, spec.Tasks...) {
		address, err := r.startAddress(ctx, task.URL)
		if err != nil {
			return origin.Set{}, err
		}
		addresses = append(addresses, address...)
	}
	if r.own != nil && !wasLearned(r.own) {
		addresses = append(addresses, script.LiteralGotos(&r.own.Spec)...)
	}
	for _, address := range addresses {
		if site := origin.Site(address); !origin.Forbidden(address) && !slices.Contains(set.Sites, site) {
			set.Sites = append(set.Sites, site)
		}
	}
	if len(set.Sites)+len(set.Origins) == 0 {
		return origin.Set{}, protocol.Fail(v1alpha1.ReasonInvalidSpec,
			"Automation %q allows no site, since neither spec.url nor a goto in a Script of yours names a fixed one; set spec.url, or list origins in spec.policy.allowedOrigins", r.Automation.Name)
	}
	return set, nil
}

// startAddress returns the url of the spec or of a task, if its site follows from the Automation's own values.
func (r *resolver) startAddress(ctx context.Context, url string) ([]string, error) {
	if url == "" {
		return nil, nil
	}
	start := &v1alpha1.ScriptSpec{Steps: []v1alpha1.Step{{Action: v1alpha1.ActionGoto, Value: &url}}}
	if literal := script.LiteralGotos(start); len(literal) > 0 {
		return literal, nil
	}
	values := map[string]json.RawMessage{}
	for _, in := range r.inputs {
		if in.Secret || FileOf(&in.Input) != nil || !hasValue(&in.Input) || !strings.Contains(url, in.Name) {
			continue
		}
		v, err := r.read(ctx, &in, &in.Input, false)
		if err != nil {
			return nil, err
		}
		values[in.Name] = v.plain
	}
	// A url that needs a Run's inputs does not expand here, and so allows nothing.
	if scope, err := script.NewScope(values, nil, time.Time{}); err == nil {
		if text, err := scope.ExpandURL(url); err == nil {
			return []string{text.Value}, nil
		}
	}
	return nil, nil
}
