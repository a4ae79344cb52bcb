package plan

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"rote.dev/rote/api/v1alpha1"
)

func overList(list string) *world {
	w := newWorld()
	spec(`{forEach: {key: Account, itemsFrom: {configMapKeyRef: {name: list, key: list.csv}}}}`)(w)
	w.Automation.Spec.Inputs[2].ValueFrom = &v1alpha1.ValueSource{ItemKey: "how many"}
	w.configMaps["list"] = &corev1.ConfigMap{BinaryData: map[string][]byte{"list.csv": []byte(list)}}
	w.Run.Spec.Item = &v1alpha1.RunItem{Name: "007"}
	return w
}

func overAccounts() *world {
	w := newWorld()
	spec(`{forEach: {secretSelector: {matchLabels: {vendor: acme}}}}`)(w)
	w.Automation.Spec.Inputs[1].ValueFrom = &v1alpha1.ValueSource{ItemKey: "password"}
	w.secrets["ann"] = parse[*corev1.Secret](`{metadata: {name: ann, labels: {vendor: acme}, annotations: {rote.dev/origins: "https://ann.test"}}, stringData: {password: ` + password + `}}`)
	w.Run.Spec.Item = &v1alpha1.RunItem{Name: "ann"}
	return w
}

func TestAnEntryFillsInputsAndItem(t *testing.T) {
	work, err := overList("Account;How Many\n007;3\n").work()
	if err != nil {
		t.Fatal(err)
	}
	if got := string(work.Inputs["count"]) + string(work.Inputs["item"]); got != `3{"account":"007","how_many":"3","labels":{},"name":"007"}` {
		t.Errorf("got %s", got)
	}
}

func TestASecretItemKeepsItsOrigins(t *testing.T) {
	work, err := overAccounts().work()
	if err != nil {
		t.Fatal(err)
	}
	if v := work.Secrets[0]; v.Text != password || !v.Origins.Allows("https://ann.test/") || v.Origins.Allows("https://www.portal.test/") {
		t.Errorf("it may go to %s", v.Origins)
	}
	if open, _ := json.Marshal(work.Inputs); string(work.Inputs["item"]) != `{"labels":{"vendor":"acme"},"name":"ann"}` || strings.Contains(string(open), password) {
		t.Errorf("the open inputs are %s", open)
	}
}

func TestARunReachesOnlyTheAutomationsItems(t *testing.T) {
	item := func(name string) func(*world) { return func(w *world) { w.Run.Spec.Item.Name = name } }
	for _, c := range []struct {
		world  *world
		change func(*world)
		want   string
	}{
		{overAccounts(), item("portal"), `no Secret "portal" matches`},
		{overAccounts(), item("../x"), `no Secret "../x" matches`},
		{overAccounts(), given(`[{name: month, valueFrom: {itemKey: password}}]`), "only the Automation may use itemKey"},
		{overAccounts(), func(w *world) { w.Secrets = map[string]string{"password": "one for all"} }, "comes from each item"},
		{overAccounts(), func(w *world) { w.Automation.Spec.ForEach.SecretSelector.MatchLabels = nil }, "every Secret"},
		{overAccounts(), func(w *world) { w.secrets["ann"].Annotations = nil }, "does not say where"},
		{overAccounts(), spec(`{forEach: null}`), "itemKey needs spec.forEach"},
		{overList("account,how many\n007,1\n"), item("7"), `has no item "7"`},
		{overList("account,how many\n007,1\n"), func(w *world) { w.Automation.Spec.Inputs[2].Secret = true }, "a list is not secret"},
		{newWorld(), spec(`{prompt: "Get {{ item.name }}"}`), "give the Automation a forEach"},
		{newWorld(), func(w *world) { w.Run.Spec.Item = &v1alpha1.RunItem{Name: "portal"} }, "has no forEach"},
	} {
		c.change(c.world)
		if _, err := c.world.work(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestABadRowStopsTheBatchBeforeItStarts(t *testing.T) {
	_, err := ListItems(t.Context(), overList("account,how many\n007,1\n8,lots\n").Request)
	if want := `key "list.csv" of ConfigMap "list": row 3, column "how many"`; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v", err)
	}
}

type countingReads struct {
	Objects
	reads int
}

func (c *countingReads) ConfigMap(ctx context.Context, name string) (*corev1.ConfigMap, error) {
	c.reads++
	return c.Objects.ConfigMap(ctx, name)
}

func TestAFanOutReadsItsListOnce(t *testing.T) {
	w := overList("account,how many\n007,1\n")
	counter := &countingReads{Objects: w}
	w.Objects, w.Lists = counter, &Lists{}
	for _, parent := range []string{"p1", "p1", "p1", "p2", "p2"} {
		w.Run.Labels = map[string]string{v1alpha1.LabelParent: parent}
		if _, err := w.work(); err != nil {
			t.Fatal(err)
		}
	}
	if counter.reads != 2 {
		t.Errorf("two fan-outs read it %d times", counter.reads)
	}
}
