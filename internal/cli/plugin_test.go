//go:build unix

package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/internal/protocol"
)

// elsewhere writes a kubeconfig in which only the context "there" reaches the API server, and returns the flags for it.
func (s *stage) elsewhere() string {
	config := must(clientcmd.LoadFromFile(s.dir + "/kubeconfig"))
	config.Contexts["there"] = config.Contexts[config.CurrentContext]
	delete(config.Contexts, config.CurrentContext)
	config.CurrentContext = ""
	s.write("other", string(must(clientcmd.Write(*config))))
	s.write("kubeconfig", "")
	return " -n " + s.namespace + " --context there --kubeconfig other"
}

func (s *stage) newRun(name string) *v1alpha1.Run {
	run := &v1alpha1.Run{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: name}}
	run.Spec.AutomationRef.Name = "shop"
	must(0, s.api.Create(s.Context(), run))
	return s.created()
}

// playPlugin calls every command through the real kubectl.
func playPlugin(s *stage) {
	flags := s.elsewhere()
	plugin := func(line string) *process { return s.start("kubectl rote " + line + flags) }

	p := plugin("run shop")
	run := s.created()
	s.ask(run, "first", true)
	p.shows("Waiting for kubectl rote approve " + run.Name + " --id first" + flags)
	plugin("answer shop").exits(2, "use kubectl rote approve or kubectl rote deny", "See: kubectl rote answer --help")
	plugin("approve shop --id first").exits(0)
	s.ask(run, "second", true)
	plugin("deny shop").exits(0)
	cancel := plugin("cancel shop")
	s.await(run, func() bool { return run.Spec.Cancel })
	s.end(run, protocol.Fail(v1alpha1.ReasonCancelled, "the Run was cancelled"))
	cancel.exits(0)
	p.exits(1, "See: kubectl rote view "+run.Name+flags)
	for _, command := range []string{"show", "logs", "compare", "export -o page.html", "view --no-open", "resend", "retry"} {
		plugin(command+" absent").exits(2, `no Run "absent" in the namespace plugin`)
	}
	plugin("insights").exits(0)
	plugin("script export shop shop").exits(0, "kind: Script")
	plugin("script diff shop absent").exits(2, "kubectl rote script show lists them")
	plugin("list").exits(0, run.Name)
	s.start("kubectl rote list --context there --kubeconfig other").exits(0, "No Runs")
	s.start("kubectl rote list -A --context there --kubeconfig other").exits(0, "NAMESPACE", "plugin ", run.Name)
	plugin("version").exits(0)

	s.write("flow.py", demo.Recording(demo.SampleAddress))
	s.write("flow.yaml", plugin("import flow.py").exits(0, "namespace: plugin").stdout.String())
	plugin("record "+s.shop).exits(1, "no display", "kubectl rote import")
	serving := s.prepare("kubectl rote demo --serve 127.0.0.1:0" + flags)
	serving.command.Stdout = &serving.screen
	must(0, serving.command.Start())
	serving.shows("The portal is at").signal(syscall.SIGINT).exits(0)
	s.start("kubectl rote run --cluster=false -f shop.yaml --input password=x").exits(1, "See: kubectl rote view shop-", " --cluster=false")

	plugin("validate -f flow.yaml").exits(0, "1 Automation, 1 Script")
	if s.api.Get(s.Context(), client.ObjectKey{Namespace: s.namespace, Name: "flow"}, &v1alpha1.Script{}) == nil {
		s.Error("a dry run stored the Script")
	}
	const changed = `{apiVersion: rote.dev/v1alpha1, kind: Run, metadata: {name: %s}, spec: {automationRef: {name: another}}}`
	s.pipe(fmt.Sprintf(changed, run.Name), "kubectl rote validate -f -"+flags).exits(2, "the cluster refuses it", "automationRef cannot be changed")
	s.pipe(strings.Replace(fmt.Sprintf(changed, "new-"), "{name:", "{generateName:", 1), "kubectl rote validate -f -"+flags).exits(0)
	s.automate("inputs: [{name: code, valueFrom: {secretKeyRef: {name: sealed, key: code}}}]", buy)
	plugin("validate -f shop.yaml").exits(0)
	s.start("rote validate -f shop.yaml").exits(2, "sealed")

	bare := regexp.MustCompile(`(?m)(^|[^l]) rote [a-z]`)
	for _, command := range append((&app{}).root().Commands(), &cobra.Command{}) {
		if help := s.start("kubectl rote "+command.Name()+" --help").exits(0, "kubectl rote").stdout.String(); bare.MatchString(help) {
			s.Errorf("this help names rote alone:\n%s", help)
		}
	}
}

// completes checks what a shell is offered. A line that ends in a space starts a new word.
func (s *stage) completes(line string, want ...string) {
	s.Helper()
	p := s.prepare(line)
	if strings.HasSuffix(line, " ") {
		p.command.Args = append(p.command.Args, "")
	}
	must(0, p.command.Start())
	var got []string
	for choice := range strings.Lines(p.exits(0).stdout.String()) {
		if word, _, _ := strings.Cut(strings.TrimSpace(choice), "\t"); !strings.HasPrefix(word, ":") {
			got = append(got, word)
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		s.Errorf("%q offers %q; want %q", line, got, want)
	}
}

func playCompletion(s *stage) {
	s.ask(s.newRun("asking"), "first", true)
	s.end(s.newRun("ended"), nil)
	a := &v1alpha1.Automation{}
	must(0, s.api.Get(s.Context(), client.ObjectKey{Namespace: s.namespace, Name: "shop"}, a))
	a.Status.Revisions = []v1alpha1.Revision{{ScriptRef: v1alpha1.ScriptRef{Name: "shop-2"}, Time: metav1.Now()}}
	must(0, s.api.Status().Update(s.Context(), a))

	flags := s.elsewhere()
	for line, want := range map[string][]string{
		"script pro": {"promote"}, "list --all": {"--all-namespaces"},
		"show ": {"asking", "ended"}, "show ended ": nil, "compare ended a": {"asking"},
		"approve ": {"asking"}, "answer ": nil, "cancel ": {"asking"}, "retry ": {"ended"},
		"run ": {"shop"}, "script diff shop ": {"shop", "shop-2"}, "run shop --input ": {"count="},
		"list --phase W": {"Waiting"}, "run -o ": {"json", "yaml"}, "list -o ": {"json"},
		"list -n comp": {"completion"}, "list --context ": {"there"},
	} {
		s.completes("kubectl __complete rote"+flags+" "+line, want...)
	}
	s.completes("rote __complete insights --cluster"+flags+" ", "shop")
	s.completes("kubectl __complete rote show --context absent ")
	s.start("rote run -f shop.yaml --input password=x").exits(1)
	s.completes("rote __complete show ", s.latest().Name)
	s.start("rote completion bash").exits(0, "__start_rote")
	s.start("kubectl rote completion").exits(0, "/"+completerName)
}
