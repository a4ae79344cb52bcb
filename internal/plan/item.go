package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/itemlist"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/secret"
)

// IsParent reports whether a Run is a whole fan-out. Once it has begun it stays one, whatever becomes of a.
func IsParent(a *v1alpha1.Automation, run *v1alpha1.Run) bool {
	return run.Status.Items != nil || a != nil && a.Spec.ForEach != nil && run.Spec.Item == nil && run.Status.Mode == ""
}

// IsChild reports whether a parent Run made this one.
func IsChild(run *v1alpha1.Run) bool { return run.Spec.Item != nil && run.Spec.Item.Parent != "" }

// StandsOut reports whether a list of Runs shows this one: a child is there only while it waits for a person.
func StandsOut(run *v1alpha1.Run) bool {
	return !IsChild(run) || run.Status.Phase == v1alpha1.PhaseWaiting
}

// ItemName returns the name of a Run's item, if it has one.
func ItemName(run *v1alpha1.Run) string {
	if run.Spec.Item == nil {
		return ""
	}
	return run.Spec.Item.Name
}

// ItemFolder is the part of a stored key that keeps what is remembered of an item apart. It is empty for no item.
func ItemFolder(item string) string {
	if item == "" {
		return ""
	}
	return "items/" + hash(item)
}

func itemKey(in *v1alpha1.Input) string {
	if in.ValueFrom == nil {
		return ""
	}
	return in.ValueFrom.ItemKey
}

func overSecrets(a *v1alpha1.Automation) bool {
	return a.Spec.ForEach != nil && a.Spec.ForEach.SecretSelector != nil
}

// boundItem is the item of the Run that is being resolved: a Secret, or an entry of a list.
type boundItem struct {
	secret *corev1.Secret
	entry  *itemlist.Item
	// source names the entry's list.
	source string
}

// item finds the Run's item in the Automation's own list. A Run gives only its name.
func (r *resolver) item(ctx context.Context) (*boundItem, error) {
	if r.bound != nil {
		return r.bound, nil
	}
	each := r.Automation.Spec.ForEach
	switch {
	case each == nil:
		return nil, protocol.Fail(v1alpha1.ReasonInvalidInput, "Automation %q has no forEach, and so no items", r.Automation.Name)
	case r.Run == nil || r.Run.Spec.Item == nil:
		return nil, protocol.Fail(v1alpha1.ReasonInvalidInput, "Automation %q has a forEach, and this Run began without an item; create another Run", r.Automation.Name)
	}
	name := r.Run.Spec.Item.Name
	if each.SecretSelector == nil {
		list, source, err := r.list(ctx)
		if err != nil {
			return nil, err
		}
		entry := list.Find(name)
		if entry == nil {
			return nil, protocol.Fail(v1alpha1.ReasonItemNotFound, "%s has no item %q (it has %s)", source, name, listed(namesOf(list)))
		}
		r.bound = &boundItem{entry: entry, source: source}
		return r.bound, nil
	}
	var object *corev1.Secret
	var err error
	if len(validation.IsDNS1123Subdomain(name)) == 0 {
		if object, err = once(ctx, &r.secrets, name, r.Objects.Secret); err != nil {
			return nil, err
		}
	}
	// One message for both, so that it does not tell which Secrets exist.
	if selector := selectorOf(each); object == nil || !selector.Matches(labels.Set(object.Labels)) {
		return nil, protocol.Fail(v1alpha1.ReasonItemNotFound, "no Secret %q matches forEach.secretSelector (%s)", name, selector)
	}
	r.bound = &boundItem{secret: object}
	return r.bound, nil
}

func selectorOf(each *v1alpha1.ForEach) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(each.SecretSelector)
	if err != nil || selector.Empty() {
		return labels.Nothing()
	}
	return selector
}

// fillItem gives expressions their item, and a child its share of the budget.
func (r *resolver) fillItem(ctx context.Context, work *protocol.Work) error {
	if r.Automation.Spec.ForEach == nil && r.Run.Spec.Item == nil {
		return nil
	}
	bound, err := r.item(ctx)
	if err != nil {
		return err
	}
	fields := map[string]any{"labels": map[string]string{}}
	if bound.entry != nil {
		maps.Copy(fields, bound.entry.Fields)
	} else if bound.secret.Labels != nil {
		fields["labels"] = bound.secret.Labels
	}
	work.Item = r.Run.Spec.Item.Name
	fields["name"] = work.Item
	work.Inputs[script.ItemName], err = json.Marshal(fields)
	if IsChild(r.Run) {
		share, spent := r.Run.Spec.Item.Share, TotalUsage(r.Run, v1alpha1.Usage{})
		if share == nil {
			share = &v1alpha1.Share{}
		}
		work.Budget = least(work.Budget, minus(protocol.Budget(*share), spent))
	}
	return err
}

// itemSecret reads a key of the Run's item, which must be a Secret, with that Secret's origins.
func (r *resolver) itemSecret(ctx context.Context, use, key string) (secret.Value, error) {
	bound, err := r.item(ctx)
	if err != nil {
		return secret.Value{}, err
	} else if bound.secret == nil {
		return secret.Value{}, protocol.Fail(v1alpha1.ReasonInvalidSpec, "%s is secret, and a list is not; keep each account in a Secret, and use forEach.secretSelector", use)
	}
	return bind(bound.secret, use, key, r.likelyOrigin())
}

func (r *resolver) itemInput(ctx context.Context, in *v1alpha1.AutomationInput) (v value, err error) {
	if in.Secret {
		text, err := r.itemSecret(ctx, fmt.Sprintf("input %q", in.Name), itemKey(&in.Input))
		if err != nil {
			return v, err
		}
		text.Name, v.secret = in.Name, &text
		return v, checkSchema(in, v)
	}
	bound, err := r.item(ctx)
	if err != nil {
		return v, err
	}
	return entryInput(in, bound.entry, bound.source)
}

// entryInput reads an input from an entry of a list. A schema decides whether text is a number, and a number text.
func entryInput(in *v1alpha1.AutomationInput, entry *itemlist.Item, source string) (v value, err error) {
	key := itemKey(&in.Input)
	found, ok := entry.Field(key)
	if !ok {
		return v, protocol.Fail(v1alpha1.ReasonInvalidItems, "%s: %s has no %q for input %q (it has %s); add it, or correct itemKey",
			source, entry.Place, key, in.Name, listed(entry.FieldNames()))
	}
	switch text, isText := itemlist.Text(found); {
	case isText && takesJSON(in) && json.Valid([]byte(text)):
		v.plain = json.RawMessage(text)
	case isText && takesText(in):
		v.plain = quote(text)
	default:
		v.plain, _ = json.Marshal(found) // It came from JSON.
	}
	if err := checkSchema(in, v); err != nil {
		return v, protocol.Fail(v1alpha1.ReasonInvalidItems, "%s: %s, column %q: %v", source, entry.Place, key, err)
	}
	return v, nil
}

func takesText(in *v1alpha1.AutomationInput) bool {
	var schema struct{ Type string }
	return in.Schema != nil && json.Unmarshal(in.Schema.Raw, &schema) == nil && schema.Type == "string"
}

// fromItem reports whether an input takes anything from the Run's item.
func fromItem(in *v1alpha1.Input) bool {
	return itemKey(in) != "" || in.ValueFrom != nil && in.ValueFrom.TOTP != nil && in.ValueFrom.TOTP.ItemKey != ""
}

// keepsItemInputs refuses one value in the place of each item's own, which would sign in to every account with one password.
func (r *resolver) keepsItemInputs() error {
	for i := range r.inputs {
		in := &r.inputs[i]
		_, given := r.Secrets[in.Name]
		for _, own := range r.Run.Spec.Inputs {
			given = given || own.Name == in.Name
		}
		if given && fromItem(&in.Input) {
			return protocol.Fail(v1alpha1.ReasonInvalidInput, "input %q comes from each item, so a Run cannot give it; to run one item, use --item or spec.item", in.Name)
		}
	}
	return nil
}

// strayItem reports a use of item where it has no value. Expressions are checked as if it always had one.
func strayItem(spec *v1alpha1.AutomationSpec, inputs []v1alpha1.AutomationInput, s *v1alpha1.ScriptSpec) bool {
	if spec.ForEach != nil || find(inputs, script.ItemName) != nil {
		return false
	}
	for step := range script.Steps(cmp.Or(s, &v1alpha1.ScriptSpec{})) {
		if step.As == script.ItemName || step.SaveAs == script.ItemName {
			return false
		}
	}
	return script.Reads(script.ItemName, s, spec.URL, spec.Prompt)
}

const strayItemCure = `"item" is not declared; add it to inputs, or give the Automation a forEach`

func (p *problems) forEach(path *field.Path, spec *v1alpha1.AutomationSpec) {
	each := spec.ForEach
	for i := range spec.Inputs {
		switch at, in := path.Child("inputs").Index(i), &spec.Inputs[i]; {
		case each == nil && fromItem(&in.Input):
			p.invalid(at, "itemKey needs spec.forEach")
		case each != nil && in.Name == script.ItemName:
			p.invalid(at.Child("name"), "with forEach, item is the Run's item; choose another name")
		case each != nil && each.SecretSelector == nil && fromItem(&in.Input) && isSecret(in):
			p.invalid(at, "a list is not secret; keep each account in a Secret, and use forEach.secretSelector")
		}
	}
	if each == nil {
		if spec.ScriptRef == nil && strayItem(spec, spec.Inputs, nil) {
			p.invalid(path, strayItemCure)
		}
		return
	}
	path = path.Child("forEach")
	if countTrue(each.SecretSelector != nil, len(each.Items) > 0, each.ItemsFrom != nil) != 1 {
		p.invalid(path, "give exactly one of secretSelector, items and itemsFrom")
	}
	if each.SecretSelector != nil {
		selector, err := metav1.LabelSelectorAsSelector(each.SecretSelector)
		if p.check(path.Child("secretSelector"), err); err == nil && selector.Empty() {
			p.invalid(path.Child("secretSelector"), "would match every Secret; give matchLabels")
		}
		if each.Key != "" {
			p.invalid(path.Child("key"), "a Secret's own name is its item's; leave key out")
		}
	}
	if from := each.ItemsFrom; from != nil {
		if (from.ConfigMapKeyRef != nil) == (from.Path != "") {
			p.invalid(path.Child("itemsFrom"), "give either configMapKeyRef or path")
		}
		p.keyRef(path.Child("itemsFrom", "configMapKeyRef"), from.ConfigMapKeyRef)
	}
	p.count(path.Child("items"), len(each.Items), maxInlineItems)
	p.length(path.Child("key"), each.Key, maxName)
	between := func(name string, n *int32, low, high int32) {
		if n != nil && (*n < low || *n > high) {
			p.invalid(path.Child(name), "give a number from %d to %d", low, high)
		}
	}
	between("parallelism", each.Parallelism, 1, 1000)
	between("startsPerMinute", each.StartsPerMinute, 1, 60_000)
	between("maxFailures", each.MaxFailures, 0, 1<<31-1)
}

func (p *problems) runItem(path *field.Path, spec *v1alpha1.RunSpec) {
	if spec.Item != nil && (spec.Item.Name == "" || len(spec.Item.Name) > maxName) {
		p.invalid(path.Child("item", "name"), "give the name of an item in the Automation's forEach")
	}
	for i := range spec.Inputs {
		if fromItem(&spec.Inputs[i]) {
			p.invalid(path.Child("inputs").Index(i), "only the Automation may use itemKey")
		}
	}
}
