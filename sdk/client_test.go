package sdk_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/sdk"
)

func setUp(t *testing.T) (*sdk.Client, *sdk.Manifests) {
	t.Helper()
	if _, err := browser.Find(); err != nil {
		t.Fatalf("%v; make test finds or installs Chrome", err)
	}
	portal := httptest.NewServer(demo.Portal())
	t.Cleanup(portal.Close)
	manifests, err := sdk.Parse("sample", demo.ScriptManifests(portal.URL))
	if err != nil {
		t.Fatal(err)
	}
	client, err := sdk.New(sdk.Options{StateDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := client.Close(); err != nil {
			t.Error(err)
		}
	})
	return client, manifests
}

func TestRunsAtOnceEachGetTheirOwnFile(t *testing.T) {
	client, manifests := setUp(t)
	var runs sync.WaitGroup
	for _, month := range []string{"2026-01", "2026-06", "2026-11"} {
		runs.Go(func() {
			run, err := client.Run(t.Context(), sdk.Request{Manifests: manifests, Inputs: map[string]string{"month": month}})
			if err != nil {
				t.Error(err)
				return
			}
			want := fmt.Sprintf("%x", sha256.Sum256(demo.InvoicePDF(month)))
			if status := run.Status; status.Phase != v1alpha1.PhaseSucceeded || len(status.Files) != 1 || status.Files[0].SHA256 != want {
				t.Errorf("%s: got %+v", month, status)
			}
		})
	}
	runs.Wait()
}

func TestBadInputStartsNoRun(t *testing.T) {
	client, manifests := setUp(t)
	for want, req := range map[string]sdk.Request{
		"hold no Automation":      {},
		`no input "year"`:         {Manifests: manifests, Inputs: map[string]string{"year": "2026"}},
		"nothing to explore from": {Manifests: manifests, Explore: true},
	} {
		run, err := client.Run(t.Context(), req)
		if _, typed := errors.AsType[*sdk.InputError](err); run != nil || !typed || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, %v; want %s", run, err, want)
		}
	}
}

func TestAClosedClientStartsNoChrome(t *testing.T) {
	client, manifests := setUp(t)
	if err := client.Close(); err != nil {
		t.Fatal(err)
	}
	run, err := client.Run(t.Context(), sdk.Request{Manifests: manifests})
	if err != nil || run.Status.Reason != v1alpha1.ReasonBrowserFailed || !strings.Contains(run.Status.Message, "Client is closed") {
		t.Errorf("got %+v, %v", run, err)
	}
}
