package trace

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
)

const canary = "CANARY"

// infest puts the canary in every text of a value, and gives every list, map and pointer something to hold.
func infest(v reflect.Value, depth int) {
	switch v.Interface().(type) {
	case json.RawMessage, []byte:
		v.SetBytes([]byte(`{"CANARY":"CANARY"}`))
		return
	case time.Time:
		v.Set(reflect.ValueOf(time.Date(1987, 1, 1, 0, 0, 0, 0, time.UTC)))
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(canary)
	case reflect.Pointer:
		if v.Set(reflect.New(v.Type().Elem())); depth < 8 {
			infest(v.Elem(), depth+1)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		infest(v.Index(0), depth+1)
	case reflect.Map:
		member := reflect.New(v.Type().Elem()).Elem()
		infest(member, depth+1)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf(canary).Convert(v.Type().Key()), member)
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				infest(v.Field(i), depth+1)
			}
		}
	default:
	}
}

func infested[T any]() (value T) {
	infest(reflect.ValueOf(&value).Elem(), 0)
	return value
}

func jsonOf(t *testing.T, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func sharedText(t *testing.T, run *v1alpha1.Run, of *Trace, without Sharing) string {
	t.Helper()
	shared, err := Share(t.Context(), run, of, without)
	if err != nil {
		t.Fatal(err)
	}
	return string(jsonOf(t, shared))
}

func TestNoFieldReachesAPublicExport(t *testing.T) {
	run, whole := infested[v1alpha1.Run](), infested[Trace]()
	data := []any{
		infested[Start](), infested[Lifecycle](), infested[Step](), infested[Proposal](), infested[Decision](), infested[Result](), infested[Question](),
		infested[Answer](), infested[Choice](), infested[Model](), infested[Picture](), infested[Structure](), infested[Navigation](), infested[Dialog](),
		infested[Console](), infested[Network](), infested[Live](), infested[Note](), infested[End](), canary, []string{canary},
	}
	// A later version, or a corrupt file, may have anything at any path.
	for path := range allowed {
		keys := strings.Split(path, ".")
		for _, value := range []any{canary, []string{canary}, map[string]int{canary: 1}} {
			for i := len(keys) - 1; i > 0; i-- {
				value = map[string]any{keys[i]: value, canary: 1}
			}
			e := infested[Event]()
			e.Kind, e.Data = Kind(keys[0]), jsonOf(t, value)
			whole.Events = append(whole.Events, e)
		}
		for _, one := range data {
			whole.Events = append(whole.Events, Event{Kind: Kind(keys[0]), Data: jsonOf(t, one)})
		}
	}
	if text := sharedText(t, &run, &whole, Sharing{}); strings.Count(text, canary) < len(whole.Events) {
		t.Fatalf("a whole export has lost its texts: %.500s", text)
	}
	text := sharedText(t, &run, &whole, Sharing{Public: true})
	for _, leak := range []string{canary, "1987"} {
		if at := strings.Index(text, leak); at >= 0 {
			t.Errorf("a public export has: %.200s", text[max(at-100, 0):])
		}
	}
}

func TestEachFlagLeavesOutItsPartAndItsEchoes(t *testing.T) {
	run := &v1alpha1.Run{
		ObjectMeta: metav1.ObjectMeta{Name: "pay-1", Annotations: map[string]string{"note": "annotated"}, CreationTimestamp: metav1.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)},
		Spec:       v1alpha1.RunSpec{Responses: []v1alpha1.Response{{Value: new("texted-code")}}},
		Status: v1alpha1.RunStatus{
			Phase: v1alpha1.PhaseFailed, Message: "shop.example has no Ada Byron at https://shop.example/people/all",
			Output: &v1alpha1.JSON{Raw: []byte(`{"total":4150.25}`)},
		},
	}
	whole := &Trace{}
	for _, e := range []struct {
		kind Kind
		data any
	}{
		{KindStart, Start{Prompt: "the-prompt", Inputs: map[string]json.RawMessage{"month": []byte(`"2026-12"`)}}},
		{KindStep, Step{Intent: "Enter the name"}},
		{KindProposal, Proposal{Action: "fill", Values: []string{"Ada Byron"}, Rung: v1alpha1.RecoveryModel, Evidence: "the-reasoning"}},
		{KindModel, Model{Sent: []string{"the-page"}, Text: "the-reply"}},
		{KindNavigation, Navigation{URL: "https://shop.example/people/all?name=BYRON%2C+A"}},
		{KindNetwork, Network{URL: "https://shop.example/", Headers: map[string]string{"server": "the-header"}}},
		{KindResult, Result{Error: `the field holds "Ada B\"yr" instead of "Ada Byron"`, URL: "the-reply"}},
		{KindStructure, Structure{Outline: `link hint="/bill?token=1"`}},
		{KindConsole, Console{Text: "GET /people/all: ada%20byron owes 4150.25"}},
	} {
		whole.Events = append(whole.Events, Event{Kind: e.kind, Step: min(len(whole.Events), 1), Data: jsonOf(t, e.data)})
	}
	whole.link(false)
	for without, gone := range map[Sharing]string{
		{Model: true}:   "the-prompt the-reasoning the-page the-reply",
		{URLs: true}:    "shop.example /people/all /bill",
		{Headers: true}: "the-header",
		{Values: true}:  `byron yr\" "2026-12" 4150.25`,
	} {
		all, text := strings.ToLower(sharedText(t, run, whole, Sharing{})), strings.ToLower(sharedText(t, run, whole, without))
		for word := range strings.FieldsSeq(gone) {
			if !strings.Contains(all, word) || strings.Contains(text, word) {
				t.Errorf("%+v: %s should be only in the whole export:\n%s", without, word, text)
			}
		}
		if strings.Contains(all, "texted-code") || strings.Contains(all, "annotated") || !strings.Contains(text, "enter the name") || !strings.Contains(text, "2026-12-01t") {
			t.Errorf("%+v: got %s", without, text)
		}
	}
}
