package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"os"
	"regexp"
	"runtime"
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
learned. Without, both replay a Script imported from a Playwright recording. Then the portal
is redesigned: the third Run repairs the Script, and the fourth needs no repair.

Last come two checkouts in the portal's shop. The second fails, and is there to look into
with rote view.`,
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
	a.out.line("A sample vendor portal is at %s.", portal)
	start := a.demoFromRecording
	if explore {
		start = a.demoFromPrompt
	}
	request, err := start(portal)
	if err != nil {
		return err
	}

	fetch := func(title, month string, explore bool) (*v1alpha1.Run, error) {
		a.out.line("\n%s", a.out.paint(bold, title+month))
		next := request(month)
		next.Explore = explore
		run, err := a.watch(ctx, client, next, a.out)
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
	if err != nil {
		return err
	}
	a.out.line("\nEach file is, byte for byte, the portal's invoice.")
	return a.demoCheckout(ctx, client, site, portal)
}

// demoCheckout leaves a Run that passed and one that failed, to look into and compare.
func (a *app) demoCheckout(ctx context.Context, client *sdk.Client, site *demo.Site, portal string) error {
	manifests, err := sdk.Parse("the sample checkout", demo.CheckoutManifests(portal))
	if err != nil {
		return err
	}
	a.out.line("\n%s", a.out.paint(bold, "A checkout in the portal's shop, with a voucher"))
	if _, err := a.watch(ctx, client, sdk.Request{Manifests: manifests}, a.out); err != nil {
		return err
	}
	site.ExpireVoucher()
	a.out.line("\n%s", a.out.paint(bold, "The same checkout after a change in the shop. This one is meant to fail"))
	run, err := a.watch(ctx, client, sdk.Request{Manifests: manifests}, a.out)
	if run == nil || ctx.Err() != nil {
		return err
	} else if run.Status.Reason != v1alpha1.ReasonAssertionFailed || site.Orders() != 1 {
		return fmt.Errorf("the Run was meant to stop at the total, but it ended as %s and the shop has %s", verdict(&run.Status), count(site.Orders(), "order"))
	}
	a.out.line("\nThe Run stopped before it paid the wrong price. See why with: %s", a.out.paint(bold, a.viewHint(run)))
	a.out.line("Run your own with: %s", a.hint("", "run", "-f", "FILE"))
	return nil
}

// shellWord quotes a path that a shell would split or expand.
func shellWord(path string) string {
	switch {
	case regexp.MustCompile(`^[\w./:@+-]+$`).MatchString(path):
		return path
	case runtime.GOOS == "windows":
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

// demoRequest asks for one month's invoice.
type demoRequest func(month string) sdk.Request

func (a *app) demoFromPrompt(portal string) (demoRequest, error) {
	manifests, err := sdk.Parse("the sample manifests", demo.PromptManifests(portal))
	if err != nil {
		return nil, err
	}
	a.out.line("The prompt is: %s", manifests.Automations[0].Spec.Prompt)
	a.out.line("The model works it out once. The second Run replays the Script that it learned.")
	return func(month string) sdk.Request {
		return sdk.Request{Manifests: manifests, Inputs: map[string]string{"month": month}}
	}, nil
}

func (a *app) demoFromRecording(portal string) (demoRequest, error) {
	imported, err := sdk.Import(demo.RecordingFile, []byte(demo.Recording(portal)), sdk.ImportOptions{Name: "invoices-recorded"})
	if err != nil {
		return nil, err
	}
	text, err := imported.YAML()
	if err != nil {
		return nil, err
	}
	manifests, err := sdk.Parse("the imported manifests", string(text))
	if err != nil {
		return nil, err
	}
	a.out.line("ROTE_MODEL is not set, so nothing is explored: the Runs replay a Playwright recording.")
	a.out.line("To see a model work the Script out from a prompt, set ROTE_MODEL to provider/name, with its key.")
	a.out.line("\n%s", a.out.paint(bold, asCalled("What `rote import ")+demo.RecordingFile+"` makes of it"))
	for i, step := range imported.Script.Spec.Steps {
		a.out.line("  %d. %s (%s)", i+1, step.Intent, string(imported.Risks[i]))
	}
	return func(month string) sdk.Request {
		return sdk.Request{Manifests: manifests, Inputs: map[string]string{"username": demo.Username, "password": demo.Password, "expected_cell": month}}
	}, nil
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
		a.out.line("\n%s", a.out.paint(bold, asCalled("What the Run changed, as `rote script diff` shows it")))
		showComparison(a.out, comparison)
	}
	return err
}

func gotInvoice(run *v1alpha1.Run, month string) bool {
	files := run.Status.Files
	return len(files) == 1 && files[0].SHA256 == fmt.Sprintf("%x", sha256.Sum256(demo.InvoicePDF(month)))
}
