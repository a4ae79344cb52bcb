package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/secret"
)

// maxWorkInputBytes bounds all the values of one Run, wherever they come from.
const maxWorkInputBytes = 8 << 20

// Inputs returns an Automation's inputs, followed by those that only its user's Script declares,
// which each Run must give. own may be nil. Secret is set on every input that is one.
func Inputs(a *v1alpha1.Automation, own *v1alpha1.Script) []v1alpha1.AutomationInput {
	inputs := slices.Clone(a.Spec.Inputs)
	for i := range inputs {
		inputs[i].Secret = isSecret(&inputs[i]) || overSecrets(a) && itemKey(&inputs[i].Input) != ""
	}
	if own == nil {
		return inputs
	}
	for _, wanted := range own.Spec.Inputs {
		if wanted.Name == script.ItemName && a.Spec.ForEach != nil {
			continue
		}
		if in := find(inputs, wanted.Name); in == nil {
			inputs = append(inputs, v1alpha1.AutomationInput{Input: v1alpha1.Input{Name: wanted.Name}, Secret: wanted.Secret})
		} else if wanted.Secret && !hasValue(&in.Input) && FileOf(&in.Input) == nil {
			in.Secret = true
		}
	}
	return inputs
}

// Unfilled names the inputs that each Run must give.
func Unfilled(inputs []v1alpha1.AutomationInput) []string {
	var names []string
	for i := range inputs {
		if !hasValue(&inputs[i].Input) {
			names = append(names, inputs[i].Name)
		}
	}
	return names
}

// SplitInputs sorts values given as text, as on a command line, into a Run's inputs and a Request's
// Secrets, so that no secret is ever written into a Run. declared is what Inputs returns. Text is
// a string, or JSON where the declared input has a json value or a schema that takes no string,
// or a path where it is a file.
func SplitInputs(declared []v1alpha1.AutomationInput, given map[string]string) (inputs []v1alpha1.Input, secrets map[string]string, err error) {
	secrets = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		text, in := given[name], find(declared, name)
		switch {
		case in == nil:
			return nil, nil, undeclared(name, declared)
		case in.Secret:
			secrets[name] = text
		case FileOf(&in.Input) != nil && text == "":
			return nil, nil, protocol.Fail(v1alpha1.ReasonInvalidInput, "input %q is a file; give its path", name)
		case FileOf(&in.Input) != nil:
			inputs = append(inputs, v1alpha1.Input{Name: name, ValueFrom: &v1alpha1.ValueSource{File: &v1alpha1.FileSource{Path: text}}})
		case !takesJSON(in):
			inputs = append(inputs, v1alpha1.Input{Name: name, Value: &text})
		case json.Valid([]byte(text)):
			inputs = append(inputs, v1alpha1.Input{Name: name, JSON: &v1alpha1.JSON{Raw: []byte(text)}})
		default:
			return nil, nil, notJSON(name)
		}
	}
	return inputs, secrets, nil
}

func notJSON(name string) error {
	return protocol.Fail(v1alpha1.ReasonInvalidInput, `input %q takes JSON, and its value is not; write it as 3, true, ["a"] or {"a": 1}`, name)
}

func takesJSON(in *v1alpha1.AutomationInput) bool {
	if in.JSON != nil {
		return !strings.HasPrefix(string(in.JSON.Raw), `"`)
	}
	var schema struct{ Type any }
	if in.Schema == nil || json.Unmarshal(in.Schema.Raw, &schema) != nil || schema.Type == nil {
		return false
	}
	types, _ := schema.Type.([]any)
	return schema.Type != "string" && !slices.Contains(types, any("string"))
}

func undeclared(name string, declared []v1alpha1.AutomationInput) error {
	var names []string
	for i := range declared {
		names = append(names, declared[i].Name)
	}
	return protocol.Fail(v1alpha1.ReasonInvalidInput,
		"the Automation has no input %q (it has %s); correct the name, or add it to the Automation's spec.inputs", name, listed(names))
}

func listed(names []string) string {
	const shown = 20
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > shown:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

func find(inputs []v1alpha1.AutomationInput, name string) *v1alpha1.AutomationInput {
	for i := range inputs {
		if inputs[i].Name == name {
			return &inputs[i]
		}
	}
	return nil
}

func hasValue(in *v1alpha1.Input) bool {
	file := FileOf(in)
	return in.Value != nil || in.JSON != nil || in.ValueFrom != nil && (file == nil || places(file) > 0)
}

func secretRef(in *v1alpha1.Input) *v1alpha1.KeyRef {
	if in.ValueFrom == nil {
		return nil
	}
	return in.ValueFrom.SecretKeyRef
}

func isSecret(in *v1alpha1.AutomationInput) bool {
	return in.Secret || secretRef(&in.Input) != nil || totpOf(&in.Input) != nil
}

func scriptInputs(inputs []v1alpha1.AutomationInput) []v1alpha1.ScriptInput {
	var declared []v1alpha1.ScriptInput
	for i := range inputs {
		declared = append(declared, v1alpha1.ScriptInput{Name: inputs[i].Name, Secret: isSecret(&inputs[i])})
	}
	return declared
}

// value is an input's value: plain JSON, a secret, or a file.
type value struct {
	plain    json.RawMessage
	secret   *secret.Value
	file     *protocol.InputFile
	fileSize int64
}

func (r *resolver) fillInputs(ctx context.Context, work *protocol.Work) error {
	if err := r.keepsItemInputs(); err != nil {
		return err
	}
	fromRun := map[string]*v1alpha1.Input{}
	for i, in := range r.Run.Spec.Inputs {
		if find(r.inputs, in.Name) == nil {
			return undeclared(in.Name, r.inputs)
		}
		fromRun[in.Name] = &r.Run.Spec.Inputs[i]
	}
	work.Inputs = map[string]json.RawMessage{}
	size, fileBytes := 0, int64(0)
	for _, in := range r.inputs {
		var v value
		var err error
		if text, ok := r.Secrets[in.Name]; ok && totpOf(&in.Input) != nil {
			v, err = r.seeded(in.Name, secret.Value{Text: text, Origins: work.Allowed})
		} else if ok && in.Secret {
			v.secret = &secret.Value{Name: in.Name, Text: text, Origins: work.Allowed}
			err = checkSchema(&in, v)
		} else if given := fromRun[in.Name]; given != nil {
			v, err = r.read(ctx, &in, given, true)
		} else {
			v, err = r.read(ctx, &in, &in.Input, false)
		}
		if err != nil {
			return err
		}
		switch {
		case v.secret != nil:
			work.Secrets = append(work.Secrets, *v.secret)
			size += len(v.secret.Text)
		case v.file != nil:
			// What takes the place of a Secret's file is as secret as that was.
			if declared := FileOf(&in.Input); v.file.Origins == nil && declared != nil && declared.SecretKeyRef != nil {
				v.file.Origins = new(work.Allowed)
			}
			work.Files = append(work.Files, *v.file)
			size, fileBytes = size+len(v.file.Data), fileBytes+v.fileSize
		default:
			work.Inputs[in.Name] = v.plain
			size += len(v.plain)
		}
		if err := checkFileBytes(in.Name, fileBytes); err != nil {
			return err
		}
		if size > maxWorkInputBytes {
			return protocol.Fail(v1alpha1.ReasonInvalidInput, "with %q the inputs exceed %d MiB; split the work over several Runs", in.Name, maxWorkInputBytes>>20)
		}
	}
	return nil
}

// read returns the value that given holds or refers to, checked against the declaration.
func (r *resolver) read(ctx context.Context, in *v1alpha1.AutomationInput, given *v1alpha1.Input, byRun bool) (v value, err error) {
	if FileOf(&in.Input) != nil || FileOf(given) != nil {
		return r.fileInput(ctx, in, given, byRun)
	}
	if totpOf(given) != nil {
		return r.codeInput(ctx, in, given, byRun)
	}
	if itemKey(given) != "" {
		return r.itemInput(ctx, in)
	}
	ref := secretRef(given)
	switch {
	case !hasValue(given) && in.Secret:
		err = protocol.Fail(v1alpha1.ReasonMissingInput,
			"secret input %q has no value; give it a valueFrom.secretKeyRef, or with rote run set ROTE_INPUT_%s", in.Name, strings.ToUpper(in.Name))
	case !hasValue(given):
		err = protocol.Fail(v1alpha1.ReasonMissingInput,
			"input %q has no value; give one in the Run's spec.inputs, or with rote run --input %s=VALUE", in.Name, in.Name)
	case totpOf(&in.Input) != nil:
		err = protocol.Fail(v1alpha1.ReasonInvalidInput, "input %q is a one-time code, so a Run may give it only by valueFrom.totp", in.Name)
	case in.Secret && ref == nil:
		err = protocol.Fail(v1alpha1.ReasonInvalidInput, "input %q is secret, so a Run may give it only by valueFrom.secretKeyRef", in.Name)
	case !in.Secret && ref != nil:
		err = protocol.Fail(v1alpha1.ReasonInvalidInput,
			"input %q is not secret, so a Secret's value would be shown; declare it with secret: true in the Automation", in.Name)
	case ref != nil:
		v.secret, err = r.secretInput(ctx, in.Name, ref, byRun)
	case given.ValueFrom != nil:
		v.plain, err = r.configMapInput(ctx, in, given.ValueFrom.ConfigMapKeyRef)
	case given.JSON != nil:
		v.plain = given.JSON.Raw
	default:
		v.plain = quote(*given.Value)
	}
	if err != nil {
		return value{}, err
	}
	return v, checkSchema(in, v)
}

func quote(text string) json.RawMessage {
	encoded, _ := json.Marshal(text) // A string always encodes.
	return encoded
}

func checkSchema(in *v1alpha1.AutomationInput, v value) error {
	if in.Schema == nil {
		return nil
	}
	schema, err := script.CompileSchema(in.Schema.Raw)
	if err != nil {
		return protocol.Fail(v1alpha1.ReasonInvalidSpec, "the schema of input %q: %v", in.Name, err)
	}
	if v.secret != nil {
		// The validator's message would quote the value.
		if schema.Check(quote(v.secret.Text)) != nil {
			return protocol.Fail(v1alpha1.ReasonInvalidInput, "the value of secret input %q does not satisfy its schema; correct the Secret", in.Name)
		}
		return nil
	}
	if err := schema.Check(v.plain); err != nil {
		hint := ""
		if takesJSON(in) && v.plain[0] == '"' {
			hint = "; value is always a string, so give other types as json"
		}
		return protocol.Fail(v1alpha1.ReasonInvalidInput, "input %q does not satisfy its schema: %v%s", in.Name, err, hint)
	}
	return nil
}

func (r *resolver) configMap(ctx context.Context, use, name string) (*corev1.ConfigMap, error) {
	object, err := once(ctx, &r.configMaps, name, r.Objects.ConfigMap)
	if err == nil && object == nil {
		err = protocol.Fail(v1alpha1.ReasonConfigMapNotFound, "%s: there is no ConfigMap %q; create it beside the Automation", use, name)
	}
	return object, err
}

func (r *resolver) configMapInput(ctx context.Context, in *v1alpha1.AutomationInput, ref *v1alpha1.KeyRef) (json.RawMessage, error) {
	object, err := r.configMap(ctx, fmt.Sprintf("input %q", in.Name), ref.Name)
	if err != nil {
		return nil, err
	}
	text, ok := object.Data[ref.Key]
	if !ok {
		return nil, protocol.Fail(v1alpha1.ReasonConfigMapNotFound, "input %q: ConfigMap %q has no key %q in its data (it has %s); add the key, or correct the reference",
			in.Name, ref.Name, ref.Key, listed(slices.Sorted(maps.Keys(object.Data))))
	}
	text = strings.TrimPrefix(text, "\ufeff")
	switch {
	case !takesJSON(in):
		return quote(text), nil
	case json.Valid([]byte(text)) && utf8.ValidString(text):
		return json.RawMessage(strings.TrimSpace(text)), nil
	}
	return nil, notJSON(in.Name)
}
