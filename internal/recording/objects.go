package recording

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/manifest"
	"rote.dev/rote/internal/plan"
)

// browser returns the recording's settings, with a secret in the place of each header that is a credential.
func (c *compiler) browser(recorded *v1alpha1.Browser) v1alpha1.Browser {
	browser := *recorded.DeepCopy()
	for _, name := range slices.Sorted(maps.Keys(browser.Headers)) {
		value := browser.Headers[name]
		if strings.TrimSpace(value) != "" && (looksSecret(name) || credentialKey.MatchString(name)) {
			browser.Headers[name] = c.use(c.add(input{value: value, labels: []string{name}, fallback: "header", secret: true}), "")
		} else {
			browser.Headers[name] = c.text(value, place{})
		}
	}
	if browser.Proxy != nil && strings.Contains(browser.Proxy.Server, "@") {
		browser.Proxy = nil
		c.faults = append(c.faults, Note{Text: "the proxy's address holds credentials; take them out, and give them in the Automation's browser.proxy.credentialsSecretRef"})
	}
	return browser
}

func (c *compiler) objects(file string, spec v1alpha1.ScriptSpec, browser v1alpha1.Browser) (*v1alpha1.Script, *v1alpha1.Automation) {
	stem, _, _ := strings.Cut(filepath.Base(file), ".")
	name := cmp.Or(c.options.Name, strings.Trim(strings.ReplaceAll(nameFrom(c.withoutEchoes(stem)), "_", "-"), "-"), "recording")
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		c.faults = append(c.faults, Note{Text: "--name takes lower-case letters, digits and hyphens; give one such as invoices"})
		name = "recording"
	}
	if len(c.origins) == 0 {
		c.faults = append(c.faults, Note{c.steps[0].Line, "the recording opens no site; start it by going to a whole address, such as https://example.com/"})
	}
	kind := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: kind}
	}
	automation := &v1alpha1.Automation{TypeMeta: kind("Automation"), ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.AutomationSpec{
		ScriptRef: &v1alpha1.ScriptRef{Name: name},
		Policy:    v1alpha1.Policy{AllowedOrigins: c.origins},
		Browser:   browser,
	}}
	for _, in := range c.used {
		declared := v1alpha1.AutomationInput{Input: v1alpha1.Input{Name: in.name}, Secret: in.secret}
		if in.file {
			declared.ValueFrom = &v1alpha1.ValueSource{File: &v1alpha1.FileSource{}}
		}
		automation.Spec.Inputs = append(automation.Spec.Inputs, declared)
	}
	for _, err := range plan.ValidateAutomation(automation) {
		c.faults = append(c.faults, Note{Text: "the Automation's " + err.Field + ": " + cmp.Or(err.Detail, err.Type.String())})
	}
	return &v1alpha1.Script{TypeMeta: kind("Script"), ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}, automation
}

// YAML returns the Script and the Automation as one file. A risk that a step does not state is a comment.
func (r *Result) YAML() ([]byte, error) {
	script, err := manifest.YAML(r.Script)
	if err != nil {
		return nil, err
	}
	automation, err := manifest.YAML(r.Automation)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	step := 0
	for line := range bytes.Lines(script) {
		out.Write(line)
		if bytes.HasPrefix(line, []byte("  - action: ")) {
			if r.Script.Spec.Steps[step].Risk == "" {
				fmt.Fprintf(&out, "    # risk: %s, unless the live page shows otherwise\n", r.Risks[step])
			}
			step++
		}
	}
	return slices.Concat(out.Bytes(), []byte("---\n"), automation), nil
}
