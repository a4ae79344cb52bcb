package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/model"
)

// maxProposals is the most steps in one reply.
const maxProposals = 100

// actionEndLoop closes the first pass of a forEach. No Script has it.
const actionEndLoop v1alpha1.Action = "endLoop"

var actions = []v1alpha1.Action{
	v1alpha1.ActionClick, v1alpha1.ActionFill, v1alpha1.ActionSelect, v1alpha1.ActionCheck, v1alpha1.ActionUncheck,
	v1alpha1.ActionPress, v1alpha1.ActionHover, v1alpha1.ActionScroll, v1alpha1.ActionUpload, v1alpha1.ActionGoto, v1alpha1.ActionBack,
	v1alpha1.ActionCloseTab, v1alpha1.ActionDownload, v1alpha1.ActionAssert, v1alpha1.ActionExtract, v1alpha1.ActionAsk,
	v1alpha1.ActionHuman, v1alpha1.ActionForEach, actionEndLoop,
}

// proposal is a step as the model writes it, with a ref where the step will have a target.
type proposal struct {
	Action   v1alpha1.Action `json:"action"`
	Intent   string          `json:"intent"`
	Question string          `json:"question"`
	Ref      string          `json:"ref"`
	Value    *string         `json:"value"`
	// By is a template of the text by which an input picks the element.
	By string `json:"by"`
	// Because names the input that led to the step, where no template says so.
	Because string          `json:"because"`
	When    string          `json:"when"`
	Expect  expectation     `json:"expect"`
	Risk    v1alpha1.Risk   `json:"risk"`
	Dialog  string          `json:"dialog"`
	Name    string          `json:"name"`
	Data    json.RawMessage `json:"data"`
	Limit   int32           `json:"limit"`
	Next    string          `json:"next"`

	teach func(context.Context) error
}

type actCall struct {
	Steps      []proposal `json:"steps"`
	Done       bool       `json:"done"`
	Irrelevant []string   `json:"irrelevant"`
	Note       string     `json:"note"`
	Outcome    string     `json:"outcome"`
	Evidence   string     `json:"evidence"`
	Missing    string     `json:"missing"`
	// Rejoin counts from 1.
	Rejoin int  `json:"rejoin"`
	ForAll bool `json:"forAll"`

	// next is the index of the first step that has not been begun.
	next int
}

type lookCall struct {
	Screenshot bool   `json:"screenshot"`
	Part       int    `json:"part"`
	Search     string `json:"search"`
}

type giveUpCall struct {
	Reason string `json:"reason"`
}

// parse returns the *actCall, *lookCall or *giveUpCall of a reply. Its errors are written for the model.
func parse(reply *model.Reply) (any, error) {
	switch {
	case reply.Truncated:
		return nil, errors.New("the reply was cut off, so nothing was done; give fewer steps")
	case reply.Refused:
		return nil, fmt.Errorf("the model refused: %q", clip(reply.Text, maxQuoted))
	case len(reply.Calls) == 0:
		return nil, fmt.Errorf("the reply called no tool: %q", clip(reply.Text, maxQuoted))
	}
	switch first := reply.Calls[0]; first.Name {
	case toolAct:
		return parseAct(reply.Calls)
	case toolLook:
		return decode[lookCall](first)
	case toolGiveUp:
		return decode[giveUpCall](first)
	default:
		return nil, fmt.Errorf("there is no tool %q; use %s, %s or %s", clip(first.Name, 40), toolAct, toolLook, toolGiveUp)
	}
}

// parseAct joins the leading calls of act, since some models make one for each step.
func parseAct(calls []model.Call) (*actCall, error) {
	all := &actCall{}
	for _, call := range calls {
		if call.Name != toolAct {
			break
		}
		one, err := decode[actCall](call)
		if err != nil {
			return nil, err
		}
		one.Steps, one.Irrelevant, one.Note = append(all.Steps, one.Steps...), append(all.Irrelevant, one.Irrelevant...), cmp.Or(one.Note, all.Note)
		all = one
	}
	if len(all.Steps) > maxProposals || len(all.Steps) == 0 && !all.Done && all.Outcome == "" && all.Rejoin == 0 {
		return nil, fmt.Errorf("give from 1 to %d steps", maxProposals)
	}
	for i, p := range all.Steps {
		if !slices.Contains(actions, p.Action) {
			return nil, fmt.Errorf("step %d has the unknown action %q, so nothing was done; use one of %s", i+1, clip(string(p.Action), 40), actions)
		}
	}
	return all, nil
}

func decode[T any](call model.Call) (*T, error) {
	var arguments T
	if len(bytes.TrimSpace(call.Arguments)) == 0 {
		return &arguments, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(call.Arguments))
	// An invented field may carry a condition that the model counts on.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&arguments); err != nil {
		return nil, fmt.Errorf("the arguments of %s do not fit its schema, so nothing was done: %s", call.Name, clip(err.Error(), maxQuoted))
	}
	return &arguments, nil
}
