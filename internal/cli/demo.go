package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/sdk"
)

func (a *app) demoCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:         "demo",
		Annotations: onlyHere,
		Short:       "Download invoices from a sample portal; needs no cluster and no key",
		Long: `Serve a small vendor portal on this machine, and download invoices from it.

With ROTE_MODEL set, the first Run explores from a prompt and the second replays what it
learned. Without, both replay a sample Script. Then the portal is redesigned: the third Run
repairs the Script, and the fourth needs no repair.`,
		Args: cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, client *sdk.Client, _ []string) error {
			if address == "" {
				return a.demo(ctx, client)
			}
			portal, stop, err := servePortal(address, demo.Portal())
			if err != nil {
				return usagef("cannot serve the portal: %v; give --serve a free address, such as 127.0.0.1:8080", err)
			}
			defer stop()
			a.out.line("The portal is at %s. Sign in as %s with %s. Ctrl-C stops it.", portal, demo.Username, demo.Password)
			<-ctx.Done()
			return nil
		}),
	}
	command.Flags().StringVar(&address, "serve", "", "only serve the portal, on `ADDR` such as 127.0.0.1:8080")
	return command
}

func servePortal(address string, site http.Handler) (origin string, stop func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: site, ReadTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}

func (a *app) demo(ctx context.Context, client *sdk.Client) error {
	client.Warm()
	site := demo.Portal()
	portal, stop, err := servePortal("127.0.0.1:0", site)
	if err != nil {
		return err
	}
	defer stop()

	explore := strings.TrimSpace(os.Getenv("ROTE_MODEL")) != ""
	samples := demo.ScriptManifests
	if explore {
		samples = demo.PromptManifests
	}
	manifests, err := sdk.Parse("the sample manifests", samples(portal))
	if err != nil {
		return err
	}
	a.out.line("A sample vendor portal is at %s.", portal)
	if explore {
		a.out.line("The prompt is: %s", manifests.Automations[0].Spec.Prompt)
		a.out.line("The model works it out once. The second Run replays the Script that it learned.")
	} else {
		a.out.line("ROTE_MODEL is not set, so nothing is explored: the Runs replay the sample Script.")
		a.out.line("To see a model work the Script out from a prompt, set ROTE_MODEL to provider/name, with its key.")
	}

	fetch := func(title, month string, explore bool) (*v1alpha1.Run, error) {
		a.out.line("\n%s", a.out.paint(bold, title+month))
		run, err := a.watch(ctx, client, sdk.Request{Manifests: manifests, Inputs: map[string]string{"month": month}, Explore: explore}, a.out)
		if err == nil && !gotInvoice(run, month) {
			err = fmt.Errorf("the Run did not download the portal's invoice for %s, and only that; its trace shows what it did", month)
		}
		return run, err
	}
	for i, month := range []string{"2026-12", "2026-07"} {
		if _, err := fetch("The invoice for ", month, explore && i == 0); err != nil {
			return err
		}
	}
	site.Redesign()
	repaired, err := fetch("The portal has been redesigned. The invoice for ", "2026-09", false)
	if err == nil {
		err = a.showRepair(ctx, client, repaired)
	}
	if err == nil {
		_, err = fetch("With the repaired Script, the invoice for ", "2026-10", false)
	}
	if err == nil {
		a.out.line("\nEach file is, byte for byte, the portal's invoice. Run your own with: rote run -f FILE")
	}
	return err
}

func (a *app) showRepair(ctx context.Context, client *sdk.Client, run *v1alpha1.Run) error {
	if run.Status.Learned == nil {
		a.out.line("\nThe Script needed no repair.")
		return nil
	}
	automation, err := client.FindAutomation(ctx, run.Namespace+"/"+run.Spec.AutomationRef.Name)
	if err != nil {
		return err
	}
	comparison, err := client.Compare(ctx, automation, run.Status.Script.Name, run.Status.Learned.Name)
	if err == nil {
		a.out.line("\n%s", a.out.paint(bold, "What the Run changed, as `rote script diff` shows it"))
		showComparison(a.out, comparison)
	}
	return err
}

func gotInvoice(run *v1alpha1.Run, month string) bool {
	files := run.Status.Files
	return len(files) == 1 && files[0].SHA256 == fmt.Sprintf("%x", sha256.Sum256(demo.InvoicePDF(month)))
}
