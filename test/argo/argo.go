// Package argo runs the scripts of Rote's argocd-cm patch under the conditions that Argo CD gives them.
package argo

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"

	lua "github.com/yuin/gopher-lua"
	luajson "layeh.com/gopher-json"
	"sigs.k8s.io/yaml"
)

// Object is a Kubernetes object, as decoded from JSON.
type Object = map[string]any

// Scripts is the data of the ConfigMap.
type Scripts map[string]string

// Load reads the patch.
func Load(path string) (Scripts, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var patch struct{ Data Scripts }
	err = yaml.Unmarshal(text, &patch)
	return patch.Data, err
}

func (s Scripts) of(what string, object Object) string {
	return s[fmt.Sprintf("resource.customizations.%s.rote.dev_%s", what, object["kind"])]
}

// run opens only the libraries that Argo CD does, less its cut-down os, and decodes what the script returns.
func run(script string, object Object, params map[string]string, result any) error {
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	for _, open := range []lua.LGFunction{lua.OpenPackage, lua.OpenBase, lua.OpenTable} {
		state.Push(state.NewFunction(open))
		state.Call(0, 0)
	}
	for name, value := range map[string]any{"obj": object, "actionParams": params} {
		text, _ := json.Marshal(value) // It came from JSON.
		decoded, err := luajson.Decode(state, text)
		if err != nil {
			return err
		}
		state.SetGlobal(name, decoded)
	}
	if err := state.DoString(script); err != nil {
		return err
	}
	if got := state.Get(-1).Type(); got != lua.LTTable {
		return fmt.Errorf("the script returned a %s, not a table", got)
	}
	text, err := luajson.Encode(state.Get(-1))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, result)
}

// Health is what a health script returns.
type Health struct{ Status, Message string }

// Health assesses an object.
func (s Scripts) Health(object Object) (health Health, err error) {
	err = run(s.of("health", object), object, nil, &health)
	return health, err
}

// Offer is an entry in an object's menu.
type Offer struct {
	Name, DisplayName, IconClass string
	Disabled                     bool
	Params                       []struct{ Name string }
}

type actions struct {
	Discovery   string `json:"discovery.lua"`
	Definitions []struct {
		Name   string
		Script string `json:"action.lua"`
	}
}

func (s Scripts) actions(object Object) (all actions, err error) {
	err = yaml.UnmarshalStrict([]byte(s.of("actions", object)), &all)
	return all, err
}

// Discover returns an object's menu, sorted by name.
func (s Scripts) Discover(object Object) (menu []Offer, err error) {
	all, err := s.actions(object)
	if err != nil {
		return nil, err
	}
	var offers map[string]Offer
	err = run(all.Discovery, object, nil, &offers)
	for _, name := range slices.Sorted(maps.Keys(offers)) {
		offer := offers[name]
		offer.Name = name
		menu = append(menu, offer)
	}
	return menu, err
}

// Change is an object that an action wants created, or its own object as it wants it patched.
type Change struct {
	Operation string `json:"k8sOperation"`
	Object    Object `json:"unstructuredObj"`
}

// Act runs an action. Like Argo CD's server, it does not ask whether the menu has it disabled.
func (s Scripts) Act(name string, object Object, params map[string]string) (changes []Change, err error) {
	all, err := s.actions(object)
	if err != nil {
		return nil, err
	}
	var result any
	for _, action := range all.Definitions {
		if action.Name == name {
			err = run(action.Script, object, params, &result)
		}
	}
	switch result := result.(type) {
	case Object:
		return []Change{{"patch", withEmptyMaps(result, object).(Object)}}, nil
	case []any:
		for _, entry := range result {
			changes = append(changes, Change{entry.(Object)["operation"].(string), entry.(Object)["resource"].(Object)})
		}
		return changes, nil
	}
	return nil, fmt.Errorf("the action %s gave nothing: %w", name, err)
}

// withEmptyMaps puts back the empty maps that came out of Lua as empty lists.
func withEmptyMaps(now, before any) any {
	oldMap, wasMap := before.(Object)
	oldList, _ := before.([]any)
	switch now := now.(type) {
	case Object:
		for key, value := range now {
			now[key] = withEmptyMaps(value, oldMap[key])
		}
	case []any:
		if wasMap && len(now) == 0 {
			return oldMap
		}
		for i := range min(len(now), len(oldList)) {
			now[i] = withEmptyMaps(now[i], oldList[i])
		}
	}
	return now
}
