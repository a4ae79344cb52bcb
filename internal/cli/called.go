package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

// The names under which kubectl looks for a plugin, and for its completion.
const (
	pluginName    = "kubectl-rote"
	completerName = "kubectl_complete-rote"
)

func program() string { return strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") }

func isPlugin() bool { return program() == pluginName || program() == completerName }

// mention finds a command in a message. "with rote run" is how messages speak of this machine as against a cluster.
var mention = regexp.MustCompile(`(with rote run|kubectl rote)|\brote (answer|approve|cancel|compare|demo|deny|doctor|export|import|insights|list|logs|record|resend|retry|run|script|show|validate|view)\b`)

// asCalled makes a message name commands as this one was called, since a plugin's user may have no rote.
func asCalled(text string) string {
	if !isPlugin() {
		return text
	}
	return mention.ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasPrefix(found, "rote ") {
			return "kubectl " + found
		}
		return found
	})
}

func helpAsCalled(command *cobra.Command) {
	command.Long, command.Example = asCalled(command.Long), asCalled(command.Example)
	for _, inner := range command.Commands() {
		helpAsCalled(inner)
	}
}

// hint is a command to copy, which works on the same place as this one.
func (a *app) hint(namespace string, words ...string) string {
	words = append([]string{"rote"}, words...)
	flags := [][2]string{{"--state", a.stateDir}}
	switch on := a.where.onCluster; {
	case on && !isPlugin():
		words = append(words, "--cluster")
	case !on && isPlugin():
		words = append(words, "--cluster=false")
	}
	if a.where.onCluster {
		flags = [][2]string{{"-n", namespace}, {"--context", a.where.options.Context}, {"--kubeconfig", a.where.options.Kubeconfig}}
	}
	if isPlugin() {
		words[0] = "kubectl rote"
	}
	for _, flag := range flags {
		if flag[1] != "" {
			words = append(words, flag[0], shellWord(flag[1]))
		}
	}
	return strings.Join(words, " ")
}
