package trace

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/secret"
)

// scrubber takes out what a Sharing names: the fields that hold it, and its echoes in other texts.
type scrubber struct {
	without Sharing
	dropped map[string]bool
	echoes  *secret.Redactor
}

var anyURL = regexp.MustCompile(`(?i)\b([a-z][a-z0-9+.-]*://|(blob|data|mailto):)[^\s"'<>]+`)

func newScrubber(run *v1alpha1.Run, t *Trace, without Sharing) *scrubber {
	s := &scrubber{without: without, dropped: map[string]bool{}}
	drop := func(out bool, paths string) {
		for path := range strings.FieldsSeq(paths) {
			s.dropped[path] = s.dropped[path] || out
		}
	}
	// A model is sent the page, with its address and what has been typed.
	drop(without.Model || without.Values || without.URLs, "model.sent model.text model.calls")
	drop(without.Model, "start.prompt start.tasks.prompt model.error choice.question choice.answer choice.because")
	drop(without.URLs, "start.url start.tasks.url result.url network.url navigation.url structure.url proposal.element.origin proposal.rivals.origin")
	drop(without.Headers || without.URLs, "network.headers")
	// An outline has the fields' values, and the address of a link with no name.
	drop(without.Values || without.URLs, "structure.outline")
	drop(without.Values, "start.inputs proposal.values choice.answer run.status.output")

	var echoes []secret.Value
	hide := func(name, text string) { echoes = append(echoes, secret.Value{Name: name, Text: text}) }
	if without.Values {
		valuesIn(run, t, func(text string) { hide("value", text) })
	}
	for _, e := range t.Events {
		if without.URLs && (e.Kind == KindNetwork || e.Kind == KindNavigation) {
			partsOfURL(e, func(text string) { hide("address", text) })
		}
		if without.Model && e.Kind == KindModel {
			// The answer to an ask step goes on into values and the output.
			hide("value", cmp.Or(DataOf[Model](e), &Model{}).Text)
		}
	}
	s.echoes = secret.NewRedactor(echoes...)
	return s
}

// valuesIn finds the inputs, the output and all that was typed or chosen.
func valuesIn(run *v1alpha1.Run, t *Trace, found func(string)) {
	collect := func(_ string, value any) any {
		switch leaf := value.(type) {
		case string:
			found(leaf)
		case float64:
			found(strconv.FormatFloat(leaf, 'f', -1, 64))
		}
		return value
	}
	through(collect, "", t.Start().Inputs)
	through(collect, "", run.Status.Output)
	for _, e := range t.Events {
		if e.Kind != KindProposal {
			continue
		}
		if p := DataOf[Proposal](e); p != nil && p.Action != v1alpha1.ActionGoto && p.Action != v1alpha1.ActionNewTab && p.Action != v1alpha1.ActionPress {
			through(collect, "", p.Values)
		}
	}
}

// partsOfURL finds the parts of an event's address that a message may name by themselves.
func partsOfURL(e Event, found func(string)) {
	var data struct{ URL string }
	if json.Unmarshal(e.Data, &data) != nil {
		return
	}
	if u, err := url.Parse(data.URL); err == nil && u.Host != "" {
		if found(u.Hostname()); e.Kind == KindNavigation && len(u.Path) > 1 {
			found(u.Path)
		}
	}
}

func (s *scrubber) filter(path string, value any) any {
	if s.dropped[path] {
		return nil
	}
	switch value := value.(type) {
	case map[string]any:
		s.hideModelsWords(path, value)
	case string:
		return s.text(path, value)
	}
	return value
}

// hideModelsWords finds them in the records of steps and failures.
func (s *scrubber) hideModelsWords(path string, fields map[string]any) {
	switch {
	case !s.without.Model:
	case path == "proposal" && fields["action"] == string(v1alpha1.ActionAsk):
		delete(fields, "values")
	case path == "proposal" && (fields["rung"] == string(v1alpha1.RecoveryModel) || fields["rung"] == string(v1alpha1.RecoveryAgent)):
		delete(fields, "evidence")
	case fields["reason"] == string(v1alpha1.ReasonExplorationFailed), fields["reason"] == string(v1alpha1.ReasonModelUnavailable):
		for _, name := range []string{"message", "error"} {
			if fields[name] != nil {
				fields[name] = leftOut
			}
		}
	}
}

// structural matches the paths of times, and of the names by which the parts of a trace refer to each other.
var structural = regexp.MustCompile(`(\.time|Time|Timestamp)$|^(window\.(before|after|position|key)|picture\.name|step\.(position|key))$`)

// A message quotes what a field held in place of a value, which need not resemble it.
var (
	complaint = regexp.MustCompile(`\.(error|message|detail|why)$`)
	quoted    = regexp.MustCompile(`"(\\.|[^"\\])*("|$)`)
)

func (s *scrubber) text(path, text string) string {
	if rule := allowed[path]; rule != nil && rule(text) == text || structural.MatchString(path) {
		return text
	}
	if s.without.Values && complaint.MatchString(path) {
		text = quoted.ReplaceAllLiteralString(text, leftOut)
	}
	if s.without.URLs {
		text = anyURL.ReplaceAllLiteralString(text, leftOut)
	} else if s.without.Values {
		// A form may have sent a value in another spelling than it was typed in.
		text = anyURL.ReplaceAllStringFunc(text, func(address string) string {
			bare, _, _ := strings.Cut(address, "?")
			return bare
		})
	}
	return markers.Replace(s.echoes.String(text))
}

var markers = strings.NewReplacer("[secret value]", leftOut, "[secret address]", leftOut)
