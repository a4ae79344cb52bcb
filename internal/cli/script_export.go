package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/sdk"
)

func (a *app) exportScriptCommand() *cobra.Command {
	command := &cobra.Command{Use: "export [AUTOMATION [REVISION]]", Short: "Print a Script as a manifest for Git, or write it as a skill and a standalone test"}
	name := command.Flags().String("name", "", "the Script's `NAME` (default: that of your own Script, or else the Automation's)")
	dir := command.Flags().String("bundle", "", "write the contract, a SKILL.md and a pytest and Playwright test into `DIR`")
	var from files
	from.addTo(command)
	a.inquiring(command, 1, func(ctx context.Context, client *sdk.Client, automation *v1alpha1.Automation, args []string) (finding, error) {
		s, err := revisionOf(ctx, client, automation, args[0])
		if err != nil {
			return finding{}, err
		}
		own := cmp.Or(automation.Spec.ScriptRef, &v1alpha1.ScriptRef{})
		return a.export(s, automation, cmp.Or(*name, own.Name, automation.Name), *dir)
	})
	stored := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if command.Flags().Changed("bundle") && *dir == "" {
			return usagef("--bundle needs a folder")
		} else if len(from) == 0 {
			return stored(command, args)
		}
		output := command.Flag("output").Value.String()
		if err := checkJSONOutput(output); err != nil {
			return err
		}
		manifests, err := a.load(command.Context(), from, nil)
		if err != nil {
			return err
		}
		s, automation, err := scriptIn(manifests, args)
		if err != nil {
			return err
		}
		found, err := a.export(s, automation, cmp.Or(*name, s.Name), *dir)
		if err != nil {
			return err
		}
		return a.report(found, output)
	}
	return command
}

// scriptIn picks the only Script of the manifests, or the one that is named, with the Automation that runs it if there is one.
func scriptIn(m *sdk.Manifests, args []string) (*v1alpha1.Script, *v1alpha1.Automation, error) {
	scripts := slices.DeleteFunc(slices.Clone(m.Scripts), func(s *v1alpha1.Script) bool { return len(args) > 0 && s.Name != args[0] })
	switch {
	case len(args) > 1:
		return nil, nil, usagef("with -f, give only the Script's name")
	case len(scripts) == 0:
		return nil, nil, usagef("%s", strings.TrimSpace("the files hold no Script "+strings.Join(args, "")))
	case len(scripts) > 1:
		return nil, nil, usagef("the files hold %s; name the one to export", count(len(scripts), "Script"))
	}
	for _, automation := range m.Automations {
		if ref := automation.Spec.ScriptRef; ref != nil && ref.Name == scripts[0].Name && automation.Namespace == scripts[0].Namespace {
			return scripts[0], automation, nil
		}
	}
	return scripts[0], nil, nil
}

func (a *app) export(s *v1alpha1.Script, automation *v1alpha1.Automation, name, dir string) (finding, error) {
	s, err := sdk.Export(s, name)
	if err != nil {
		return finding{}, err
	}
	digest := script.Digest(&s.Spec)
	if dir == "" {
		a.notice(`to pin it, give the Automation scriptRef: {name: %s, digest: "%s"}`, s.Name, digest)
		return finding{s, func() error { return a.printManifest(s) }}, nil
	}
	written, err := sdk.WriteBundle(dir, s, automation)
	return finding{map[string]any{"folder": dir, "digest": digest, "files": written}, func() error {
		a.out.line("%s %s is exported to %s", a.out.mark(true), s.Name, dir)
		a.out.line("  %s", strings.Join(written, ", "))
		a.out.line("  %s", digest)
		return nil
	}}, err
}
