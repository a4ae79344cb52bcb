package recording

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// chromeStep is one step as Chrome's Recorder writes it.
type chromeStep struct {
	Type, Target, URL, Key, Button, DeviceType, Operator string

	Value          *string
	Selectors      []chromeSelector
	Frame          []int32
	AssertedEvents []struct{ Type, URL string }

	Timeout, Duration, OffsetX, OffsetY, X, Y float64
	Width, Height                             int32
	IsMobile, HasTouch                        bool

	Count                  *int32
	Visible                *bool
	Properties, Attributes map[string]any
}

const (
	chromeCommon  = "type timeout assertedEvents target "
	chromePointer = "frame selectors offsetX offsetY button deviceType duration"
)

// chromeKinds lists the types of step, each with its own fields and its lowering.
var chromeKinds = map[string]struct {
	fields string
	lower  func(*chromeReader, *chromeStep)
}{
	"setViewport":              {"width height deviceScaleFactor isMobile hasTouch isLandscape", (*chromeReader).viewport},
	"emulateNetworkConditions": {"download upload latency", func(r *chromeReader, _ *chromeStep) { r.drop("slowing the network down") }},
	"navigate":                 {"url", (*chromeReader).navigate},
	"click":                    {chromePointer, (*chromeReader).click},
	"doubleClick":              {chromePointer, (*chromeReader).click},
	"hover":                    {"frame selectors", (*chromeReader).hover},
	"change":                   {"frame selectors value", (*chromeReader).change},
	"keyDown":                  {"key", (*chromeReader).keyDown},
	"keyUp":                    {"key", (*chromeReader).keyUp},
	"scroll":                   {"frame selectors x y", (*chromeReader).scroll},
	"close":                    {"", (*chromeReader).closeTab},
	"waitForElement":           {"frame selectors operator count visible properties attributes", (*chromeReader).waitForElement},
}

// chromeReader holds the state of reading one recording.
type chromeReader struct {
	flow   Flow
	faults []Note
	line   int
	// tabs names the tab of each address that a step may have as its target.
	tabs   map[string]string
	popups int
	// held are the modifier keys that are down.
	held []string
}

func (r *chromeReader) refuse(format string, args ...any) {
	r.faults = append(r.faults, Note{r.line, fmt.Sprintf(format, args...)})
}

func (r *chromeReader) drop(what string) { r.flow.Dropped = append(r.flow.Dropped, Note{r.line, what}) }

// parseChrome reads the JSON that Chrome's Recorder exports.
func parseChrome(file string, data []byte) (*Flow, error) {
	var top map[string]json.RawMessage
	err := json.Unmarshal(data, &top)
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		// The fault's own message would quote the file.
		return nil, refusal(file, 1+bytes.Count(data[:max(fault.Offset-1, 0)], []byte("\n")), "this is not JSON, or is nested too deeply; export the recording again")
	}
	if !bytes.HasPrefix(top["steps"], []byte("[")) {
		return nil, refusal(file, 1, "there is no list of steps; in Chrome's Recorder, export the recording as JSON")
	}
	r := &chromeReader{flow: Flow{File: file}, tabs: map[string]string{}, line: 1}
	if err := r.read(data); err != nil {
		return nil, err
	}
	if len(r.faults) > 0 {
		return nil, &RefusedError{File: file, Notes: r.faults}
	}
	return &r.flow, nil
}

// read walks a valid JSON object, keeping count of its lines.
func (r *chromeReader) read(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	counted := 0
	next := func() (raw json.RawMessage, err error) {
		err = decoder.Decode(&raw)
		start := max(int(decoder.InputOffset())-len(raw), counted)
		r.line += bytes.Count(data[counted:start], []byte("\n"))
		counted = start
		return raw, err
	}
	_, err := decoder.Token()
	for seen := false; err == nil && decoder.More(); {
		var key json.Token
		if key, err = decoder.Token(); err != nil {
			break
		}
		if key != "steps" || seen {
			switch _, err = next(); key {
			case "title", "selectorAttribute":
			case "timeout":
				r.drop("the recording's timeout; each step waits for up to 30s")
			default:
				r.refuse("the field %.40q is not known here; remove it", key)
			}
			continue
		}
		seen = true
		_, err = decoder.Token()
		for n := 1; err == nil && decoder.More(); n++ {
			// Each key is two steps, and so on; no Script comes from more than this.
			if n > 10*maxFlowSteps {
				return refusal(r.flow.File, r.line, "a Script has at most %d steps; split the recording", maxFlowSteps)
			}
			var raw json.RawMessage
			if raw, err = next(); err == nil {
				r.step(raw)
			}
		}
		if err == nil {
			_, err = decoder.Token()
		}
	}
	if err != nil {
		return refusal(r.flow.File, r.line, "the steps cannot be read; export the recording again")
	}
	return nil
}

func (r *chromeReader) step(raw json.RawMessage) {
	var fields map[string]json.RawMessage
	var step chromeStep
	if err := errors.Join(json.Unmarshal(raw, &fields), json.Unmarshal(raw, &step)); err != nil {
		what := "the step"
		if fault, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			what = cmp.Or(strings.ToLower(fault.Field), what)
		}
		r.refuse("%s is not written as Chrome's Recorder writes it; export the recording again", what)
		return
	}
	kind, known := chromeKinds[step.Type]
	switch {
	case step.Type == "waitForExpression":
		r.refuse("waitForExpression is JavaScript, which a Script never runs; use waitForElement")
		return
	case !known:
		r.refuse("a step of the type %.40q cannot be kept; remove it, or use one of: %s", step.Type, strings.Join(slices.Sorted(maps.Keys(chromeKinds)), ", "))
		return
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(strings.Fields(chromeCommon+kind.fields), name) {
			r.refuse("%s has the field %.40q, which would be lost; remove it", step.Type, name)
		}
	}
	kind.lower(r, &step)
	for _, event := range step.AssertedEvents {
		if event.Type != "navigation" {
			r.refuse("the asserted event %.40q cannot be kept; remove it", event.Type)
		}
		// Every step waits for its navigation, so only the address is of use.
		if event.URL != "" {
			r.flow.Visited = append(r.flow.Visited, event.URL)
			if tab := r.tabOf(&step); tab != "" {
				r.tabs[event.URL] = tab
			}
		}
	}
}
