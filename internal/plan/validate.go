package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

const (
	maxInputs = 500
	maxPrompt = 16384
	// maxRunInputBytes leaves room in etcd for a Run's verdict beside its spec.
	maxRunInputBytes = 256 << 10
	maxTimeout       = 7 * 24 * time.Hour
)

var digestPattern = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

// problems collects field errors.
type problems field.ErrorList

func (p *problems) add(errs ...*field.Error) { *p = append(*p, errs...) }

// invalid leaves the value out, since it may be long or private.
func (p *problems) invalid(path *field.Path, format string, args ...any) {
	p.add(field.Invalid(path, field.OmitValueType{}, fmt.Sprintf(format, args...)))
}

func (p *problems) check(path *field.Path, err error) {
	if err != nil {
		p.invalid(path, "%v", err)
	}
}

func (p *problems) length(path *field.Path, text string, limit int) bool {
	long := utf8.RuneCountInString(text) > limit
	if long {
		p.invalid(path, "is longer than %d characters", limit)
	}
	return !long
}

func (p *problems) count(path *field.Path, n, limit int) bool {
	if n > limit {
		p.add(field.TooMany(path, n, limit))
	}
	return n <= limit
}

func (p *problems) duration(path *field.Path, d *metav1.Duration) {
	if d != nil && (d.Duration <= 0 || d.Duration > maxTimeout) {
		p.invalid(path, "give a time above zero and up to 168h, such as 15m")
	}
}

func (p *problems) oneOf(path *field.Path, value string, allowed ...string) {
	if value != "" && !slices.Contains(allowed, value) {
		p.add(field.NotSupported(path, value, allowed))
	}
}

func (p *problems) name(path *field.Path, name string) {
	if name == "" {
		p.add(field.Required(path, ""))
	} else if len(validation.IsDNS1123Subdomain(name)) > 0 {
		p.add(field.Invalid(path, name, "use at most 253 lower-case letters, digits, '-' and '.', starting and ending with a letter or digit"))
	}
}

func (p *problems) keyRef(path *field.Path, ref *v1alpha1.KeyRef) {
	if ref == nil {
		return
	}
	p.name(path.Child("name"), ref.Name)
	if len(validation.IsConfigMapKey(ref.Key)) > 0 {
		p.add(field.Invalid(path.Child("key"), ref.Key, "give a key of letters, digits, '-', '_' and '.'"))
	}
}

// address checks a start page, which may be a template.
func (p *problems) address(path *field.Path, url string) {
	if p.length(path, url, 4096) && url != "" && !strings.Contains(url, "{{") && origin.Forbidden(url) {
		p.invalid(path, "give an address that starts with https:// or http://, and is not link-local")
	}
}

func (p *problems) schema(path *field.Path, schema *v1alpha1.JSON) {
	if schema != nil {
		_, err := script.CompileSchema(schema.Raw)
		p.check(path, err)
	}
}

// ValidateAutomation checks all that can be checked without reading another object, the rules of the CRD included.
func ValidateAutomation(a *v1alpha1.Automation) field.ErrorList {
	var p problems
	spec, path := &a.Spec, field.NewPath("spec")
	p.name(field.NewPath("metadata", "name"), a.Name)
	if spec.ScriptRef == nil && !explorable(spec) {
		p.add(field.Required(path, "give url and prompt, url and tasks, or scriptRef"))
	}
	if ref := spec.ScriptRef; ref != nil {
		p.name(path.Child("scriptRef", "name"), ref.Name)
		if ref.Digest != "" && !digestPattern.MatchString(ref.Digest) {
			p.invalid(path.Child("scriptRef", "digest"), "write sha256: and 64 hex digits, as in the Script's status.digest")
		}
	}
	if p.count(path.Child("inputs"), len(spec.Inputs), maxInputs) {
		seen := map[string]bool{}
		for i := range spec.Inputs {
			p.declaredInput(path.Child("inputs").Index(i), &spec.Inputs[i], seen)
		}
	}
	p.forEach(path, spec)
	p.browser(path.Child("browser"), &spec.Browser)
	p.profile(path.Child("profile"), a)
	p.webhook(path.Child("webhook"), spec.Webhook)
	p.address(path.Child("url"), spec.URL)
	p.length(path.Child("prompt"), spec.Prompt, maxPrompt)
	p.tasks(path.Child("tasks"), spec)
	// With a scriptRef, templates may use inputs that only the Script declares; fits checks them then.
	if len(p) == 0 && spec.ScriptRef == nil {
		p.templates(spec, Inputs(a, nil))
	}
	p.schema(path.Child("outputSchema"), spec.OutputSchema)
	p.outcomes(path.Child("outcomes"), spec.Outcomes)
	p.policy(path.Child("policy"), &spec.Policy)
	p.model(path.Child("model"), spec.Model)
	if calls := spec.Budget.ModelCalls; calls != nil && *calls < 0 {
		p.invalid(path.Child("budget", "modelCalls"), "must not be negative")
	}
	if tokens := spec.Budget.Tokens; tokens != nil && *tokens < 0 {
		p.invalid(path.Child("budget", "tokens"), "must not be negative")
	}
	p.duration(path.Child("timeout"), spec.Timeout)
	p.duration(path.Child("waitTimeout"), spec.WaitTimeout)
	p.duration(path.Child("retry", "backoff"), spec.Retry.Backoff)
	if limit := spec.Retry.Limit; limit < 0 || limit > maxRetries {
		p.invalid(path.Child("retry", "limit"), "give a number from 0 to %d", maxRetries)
	}
	p.length(path.Child("trigger"), spec.Trigger, 253)
	p.scheduling(path, &spec.Scheduling)
	p.runner(path.Child("runner"), &spec.Runner)
	return field.ErrorList(p)
}

// ValidateRun checks all that can be checked without the Automation, the rules of the CRD included.
func ValidateRun(run *v1alpha1.Run) field.ErrorList {
	var p problems
	path := field.NewPath("spec", "inputs")
	if run.Name != "" {
		p.name(field.NewPath("metadata", "name"), run.Name)
	}
	p.name(field.NewPath("spec", "automationRef", "name"), run.Spec.AutomationRef.Name)
	p.runItem(field.NewPath("spec"), &run.Spec)
	if !p.count(path, len(run.Spec.Inputs), maxInputs) {
		return field.ErrorList(p)
	}
	seen := map[string]bool{}
	for i := range run.Spec.Inputs {
		in := &run.Spec.Inputs[i]
		p.input(path.Index(i), in, seen)
		if !hasValue(in) {
			p.add(field.Required(path.Index(i), "give value, json, or a valueFrom that names a place"))
		}
	}
	if encoded, _ := json.Marshal(run.Spec.Inputs); len(encoded) > maxRunInputBytes {
		p.invalid(path, "the inputs exceed %d KiB together; keep large values in a ConfigMap", maxRunInputBytes>>10)
	}
	return field.ErrorList(p)
}

func (p *problems) templates(spec *v1alpha1.AutomationSpec, inputs []v1alpha1.AutomationInput) {
	declared := scriptInputs(inputs)
	p.check(field.NewPath("spec", "url"), script.CheckTemplate(spec.URL, declared))
	p.check(field.NewPath("spec", "prompt"), script.CheckTemplate(spec.Prompt, declared))
	p.taskTemplates(spec.Tasks, declared)
	p.signInTemplates(spec, inputs)
	for _, name := range slices.Sorted(maps.Keys(spec.Browser.Headers)) {
		p.check(field.NewPath("spec", "browser", "headers").Key(name), script.CheckTemplate(spec.Browser.Headers[name], declared))
	}
}

func (p *problems) input(path *field.Path, in *v1alpha1.Input, seen map[string]bool) {
	if p.length(path.Child("name"), in.Name, 63) {
		p.check(path.Child("name"), script.CheckName(in.Name))
	}
	if seen[in.Name] {
		p.add(field.Duplicate(path.Child("name"), in.Name))
	}
	seen[in.Name] = true
	if (in.Value != nil && in.JSON != nil) || (in.ValueFrom != nil && (in.Value != nil || in.JSON != nil)) {
		p.invalid(path, "give only one of value, json and valueFrom")
	}
	if in.Value != nil {
		p.length(path.Child("value"), *in.Value, 65536)
	}
	if in.JSON != nil && !json.Valid(in.JSON.Raw) {
		p.invalid(path.Child("json"), "is not JSON")
	}
	if from := in.ValueFrom; from != nil {
		if countTrue(from.SecretKeyRef != nil, from.ConfigMapKeyRef != nil, from.ItemKey != "", from.TOTP != nil, from.File != nil) != 1 {
			p.invalid(path.Child("valueFrom"), "give exactly one of secretKeyRef, configMapKeyRef, itemKey, totp and file")
		}
		p.totp(path.Child("valueFrom", "totp"), from.TOTP)
		p.file(path.Child("valueFrom", "file"), from.File)
		p.keyRef(path.Child("valueFrom", "secretKeyRef"), from.SecretKeyRef)
		p.keyRef(path.Child("valueFrom", "configMapKeyRef"), from.ConfigMapKeyRef)
	}
}

func (p *problems) declaredInput(path *field.Path, in *v1alpha1.AutomationInput, seen map[string]bool) {
	p.input(path, &in.Input, seen)
	if FileOf(&in.Input) != nil && (in.Secret || in.Schema != nil) {
		p.invalid(path, "a file takes neither secret nor schema; to keep it secret, use valueFrom.file.secretKeyRef")
	} else if in.Secret && hasValue(&in.Input) && !fromItem(&in.Input) && totpOf(&in.Input) == nil && secretRef(&in.Input) == nil {
		p.invalid(path, "a secret input takes its value only from a Secret; use valueFrom.secretKeyRef")
	}
	p.schema(path.Child("schema"), in.Schema)
}

func (p *problems) policy(path *field.Path, policy *v1alpha1.Policy) {
	p.oneOf(path.Child("approval"), string(policy.Approval), "Ask", "Allow", "Deny")
	p.oneOf(path.Child("recovery"), string(policy.Recovery), "None", "Selector", "Model", "Agent")
	p.oneOf(path.Child("learning"), string(policy.Learning), "Auto", "Review", "Never")
	path = path.Child("allowedOrigins")
	if !p.count(path, len(policy.AllowedOrigins), 100) {
		return
	}
	for i, text := range policy.AllowedOrigins {
		if p.length(path.Index(i), text, 300) {
			_, err := origin.Parse(text)
			p.check(path.Index(i), err)
		}
	}
}

func (p *problems) model(path *field.Path, m *v1alpha1.Model) {
	if m == nil {
		return
	}
	if protocol.DefaultBaseURL(m.Provider) == "" {
		p.add(field.NotSupported(path.Child("provider"), m.Provider, []string{protocol.ProviderAnthropic, protocol.ProviderOpenAI}))
	}
	if m.Name == "" {
		p.add(field.Required(path.Child("name"), "give the provider's name for the model"))
	}
	p.length(path.Child("name"), m.Name, 253)
	if m.BaseURL != "" && p.length(path.Child("baseURL"), m.BaseURL, 2048) && origin.Forbidden(m.BaseURL) {
		p.invalid(path.Child("baseURL"), "give an address that starts with https:// or http://, and is not link-local")
	}
	p.keyRef(path.Child("apiKeySecretRef"), m.APIKeySecretRef)
	if !protocol.ValidPrices(m.Prices) {
		p.invalid(path, "inputPrice and outputPrice: %s", protocol.PriceCure)
	}
}

func (p *problems) runner(path *field.Path, r *v1alpha1.Runner) {
	p.add(metavalidation.ValidateLabels(r.NodeSelector, path.Child("nodeSelector"))...)
	if r.RuntimeClassName != "" {
		p.name(path.Child("runtimeClassName"), r.RuntimeClassName)
	}
	p.count(path.Child("tolerations"), len(r.Tolerations), 32)
	for i, t := range r.Tolerations {
		at := path.Child("tolerations").Index(i)
		p.oneOf(at.Child("operator"), t.Operator, "Equal", "Exists")
		p.oneOf(at.Child("effect"), t.Effect, "NoSchedule", "PreferNoSchedule", "NoExecute")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Resources.Requests)) {
		request := r.Resources.Requests[name]
		if limit, ok := r.Resources.Limits[name]; ok && request.Cmp(limit) > 0 {
			p.invalid(path.Child("resources", "requests").Key(name), "is above its limit of %s", limit.String())
		}
	}
}

// refuse turns an object's field errors into one Failure, or nil.
func refuse(kind, name string, errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	reason := v1alpha1.ReasonInvalidSpec
	if kind == "Script" {
		reason = v1alpha1.ReasonInvalidScript
	}
	return protocol.Fail(reason, "%s %q: %s", kind, name, Describe(errs))
}

// Describe puts the first few field errors on one line.
func Describe(errs field.ErrorList) string {
	const shown = 5
	var lines []string
	for _, err := range errs[:min(len(errs), shown)] {
		lines = append(lines, clip(err.Error(), MaxMessage/shown))
	}
	if len(errs) > shown {
		lines = append(lines, fmt.Sprintf("and %d more", len(errs)-shown))
	}
	return strings.Join(lines, "; ")
}
