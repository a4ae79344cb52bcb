package cli

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// summarise says how a Run ended, and where its results are.
func (a *app) summarise(out *console, run *v1alpha1.Run, took time.Duration, scriptFile string) {
	status := &run.Status
	succeeded := status.Phase == v1alpha1.PhaseSucceeded
	spent := "no model call"
	if usage := status.Usage; usage != nil && usage.ModelCalls > 0 {
		spent = fmt.Sprintf("%s and %s", count(usage.ModelCalls, "model call"), count(usage.InputTokens+usage.OutputTokens, "token"))
		if usage.Cost != "" {
			spent += ", which cost " + usage.Cost
		}
	}
	out.line("%s %s after %s, with %s", out.mark(succeeded), out.paint(bold, verdict(status)), duration(took), spent)
	for line := range strings.Lines(status.Message) {
		out.line("  %s", asCalled(strings.TrimRight(line, "\n")))
	}

	row := func(name, value string) { out.line("  %s %s", out.paint(faint, fmt.Sprintf("%-9s", name)), value) }
	if run.Spec.Item != nil {
		row("Item", run.Spec.Item.Name)
	}
	if status.Items != nil {
		row("Items", tally(*status.Items))
	}
	if output := status.Output; output != nil && string(output.Raw) != "{}" {
		row("Output", string(output.Raw))
	} else if path := filepath.Join(pathOf(status.Artifacts), protocol.OutputFile); status.Artifacts != "" {
		if info, err := os.Stat(path); err == nil && info.Size() > protocol.MaxInlineOutput {
			row("Output", path+" ("+size(info.Size())+")")
		}
	}
	for _, file := range status.Files {
		row("File", pathOf(file.URL)+" ("+size(file.Size)+")")
	}
	if r := status.Recoveries; r != nil && *r != (v1alpha1.Recoveries{}) {
		row("Recovered", fmt.Sprintf("%d by selector, %d by model, %d by agent", r.Selector, r.Model, r.Agent))
	}
	if status.Learned != nil && status.Mode == v1alpha1.ModeReplay {
		row("Learned", status.Learned.Name+"; see: "+a.hint(run.Namespace, "script", "show", run.Spec.AutomationRef.Name))
	}
	if scriptFile != "" {
		row("Script", scriptFile)
	}
	for _, event := range plan.Deliveries(run) {
		row("Webhook", describeDelivery(&event))
	}
	if status.Artifacts == "" {
		return
	}
	if expired := plan.ArtifactsExpired(run); expired != "" {
		row("Artifacts", expired)
		return
	}
	folder := pathOf(status.Artifacts)
	picture := filepath.Join(folder, protocol.LastPictureFile)
	if _, err := os.Stat(picture); err == nil && !succeeded {
		row("Picture", picture)
	}
	if status.Items != nil {
		row("Table", pathOf(strings.TrimSuffix(status.Artifacts, "/")+"/"+plan.TableCSVFile))
	}
	row("Artifacts", folder)
	if stored := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionArtifactsStored); stored != nil && stored.Status != "True" {
		out.line("%s The artifacts were not all stored: %s", out.mark(false), stored.Message)
	}
}

func verdict(status *v1alpha1.RunStatus) string {
	switch {
	case status.Phase == v1alpha1.PhaseFailed:
		return fmt.Sprintf("%s (%s)", status.Phase, status.Reason)
	case status.Outcome != "":
		return fmt.Sprintf("%s (%s)", status.Phase, status.Outcome)
	}
	return string(status.Phase)
}

// pathOf turns a file: URL into the path that other programs take.
func pathOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "file" {
		return address
	}
	if path := strings.TrimPrefix(u.Path, "/"); filepath.VolumeName(path) != "" {
		return filepath.Clean(path)
	}
	return filepath.Clean(u.Path)
}
