package apps

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/model/modeltest"
	"rote.dev/rote/sdk"
)

const exploring = `
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: %s}
spec: {url: "%s/explore/repos", prompt: "%s", inputs: [{name: repo}]}
`

// answers replays a real model's calls. In them <name> stands for the ref of the first element of that name.
func answers(calls ...string) modeltest.Script {
	return func(r modeltest.Request) modeltest.Reply {
		if r.Number > len(calls) {
			return modeltest.Use("give_up", map[string]any{"reason": r.Text})
		}
		call := regexp.MustCompile(`<.+?>`).ReplaceAllStringFunc(calls[r.Number-1], func(name string) string { return r.Ref(name[1 : len(name)-1]) })
		return modeltest.Reply{Calls: []modeltest.Call{{Name: "act", Arguments: call}}}
	}
}

func seed(t *testing.T, address, repo string, issues, tags int) {
	post := func(path, body string, args ...any) {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, address+"/api/v1"+path, strings.NewReader(fmt.Sprintf(body, args...)))
		request.Header.Set("Content-Type", "application/json")
		request.SetBasicAuth("kim", giteaPassword)
		response, err := http.DefaultClient.Do(request)
		if err != nil || response.StatusCode != http.StatusCreated {
			t.Fatalf("%s: %v %v", path, response, err)
		}
		_ = response.Body.Close()
	}
	post("/user/repos", `{"name": %q, "auto_init": true, "default_branch": "main"}`, repo)
	for i := range issues {
		post("/repos/kim/"+repo+"/issues", `{"title": "Mend the %s %s"}`, repo, []string{"docs", "menu", "logo", "tests", "cache"}[i])
	}
	for i := range tags {
		post("/repos/kim/"+repo+"/tags", `{"tag_name": "v%d.0", "target": "main"}`, i+1)
	}
}

// These calls once gave Scripts that held a count in a link's name, or that found no list.
func TestWhatAModelAnsweredOnGiteaHoldsForOtherInputs(t *testing.T) {
	address := startGitea(t)
	seed(t, address, "ledger", 3, 2)
	seed(t, address, "kiln", 5, 3)
	const open = `{"steps": [{"action": "click", "ref": "<ledger>", "by": "{{ repo }}", "intent": "Open the repository"}]}`
	for name, c := range map[string]struct {
		prompt string
		model  modeltest.Script
		count  func(v1alpha1.RunStatus) int
		want   int
	}{
		"issues": {"List every open issue of the repository {{ repo }}.", answers(open,
			`{"steps": [{"action": "click", "ref": "<Issues Issues 3>", "intent": "Open the list of issues"}]}`,
			`{"done": true, "steps": [{"action": "extract", "name": "issues", "intent": "Read all open issues", "data": [
				{"number": 3, "title": "Mend the ledger logo"}, {"number": 2, "title": "Mend the ledger menu"}, {"number": 1, "title": "Mend the ledger docs"}]}]}`),
			func(s v1alpha1.RunStatus) int {
				output, _ := json.Marshal(s.Output)
				return strings.Count(string(output), "Mend the kiln")
			}, 5},
		"tags": {"Download the ZIP source archive of every tag of the repository {{ repo }}.", answers(open,
			`{"steps": [{"action": "click", "ref": "<2 Tags>", "intent": "Open the list of tags"}]}`,
			`{"done": true, "steps": [{"action": "forEach", "ref": "<ZIP>", "intent": "For every tag"}, {"action": "download", "ref": "<ZIP>"}, {"action": "endLoop"}]}`),
			func(s v1alpha1.RunStatus) int { return len(s.Files) }, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("ROTE_MODEL", "openai/scripted")
			t.Setenv("OPENAI_BASE_URL", modeltest.Serve(t, c.model).URL+"/v1")
			t.Setenv("OPENAI_API_KEY", modeltest.Key)
			manifests, err := sdk.Parse(name, fmt.Sprintf(exploring, name, address, c.prompt))
			if err != nil {
				t.Fatal(err)
			}
			client, err := sdk.New(sdk.Options{StateDir: t.TempDir()})
			if err != nil {
				t.Fatal(err)
			}
			defer client.Close()
			var run *v1alpha1.Run
			for _, repo := range []string{"ledger", "kiln"} {
				if run, err = client.Run(t.Context(), sdk.Request{Manifests: manifests, Inputs: map[string]string{"repo": repo}}); err != nil {
					t.Fatal(err)
				} else if run.Status.Phase != v1alpha1.PhaseSucceeded {
					t.Fatalf("%s: %s", repo, run.Status.Message)
				}
			}
			if got := c.count(run.Status); got != c.want || run.Status.Usage.ModelCalls != 0 {
				t.Errorf("the replay got %d, want %d with no model call: %+v", got, c.want, run.Status)
			}
		})
	}
}
