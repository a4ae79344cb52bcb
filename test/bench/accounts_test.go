//go:build e2e

package bench

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/test/e2e/harness"
)

var (
	accounts    = flag.Int("accounts", 300, "how many accounts the batch has")
	sample      = flag.Int("sample", 60, "the most accounts that are fetched with one Job for each Run")
	parallelism = flag.Int("parallelism", 4, "how many accounts are under way at once")
)

const vendorManifests = `
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: %[1]s}
spec:
  inputs: [{name: username, secret: true}, {name: password, secret: true}, {name: code, secret: true}]
  steps:
  - {action: goto, value: "%[2]s/accounts/"}
  - {action: fill, target: {label: Username}, value: "{{ username }}"}
  - {action: fill, target: {label: Password}, value: "{{ password }}"}
  - {action: click, target: {role: button, name: Sign in}}
  - {action: fill, target: {label: Code}, value: "{{ code }}"}
  - {action: click, target: {role: button, name: Verify}}
  - {action: assert, target: {text: "{{ username }}"}, expect: {visible: true}}
  - {action: download, intent: Download the invoice, target: {role: link, name: Download invoice}, once: invoice}
  - {action: assert, expect: {url: /accounts/}}
---
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: %[1]s}
spec:
  scriptRef: {name: %[1]s}
  suspend: true
  inputs:
  - {name: username, valueFrom: {itemKey: username}}
  - {name: password, valueFrom: {itemKey: password}}
  - {name: code, valueFrom: {totp: {itemKey: seed}}}
  profile: {key: "{{ username }}"}
  forEach: {secretSelector: {matchLabels: {vendor: %[1]s}}, parallelism: %[3]d, maxFailures: 0}
  runner: {runsPerJob: %[4]d}
`

// vendor is a portal, its accounts, and the Automation that fetches their invoices.
type vendor struct {
	*cluster
	name   string
	size   int
	portal *demo.Accounts
	bucket *harness.Bucket
	// folder holds the artifacts of all its Runs.
	folder string
}

func accountOf(item string) demo.Account { return demo.Account(strings.ToUpper(item) + "@example.com") }

// newVendor's portal is redesigned once half of the invoices are out.
func (c *cluster) newVendor(name string, size, runsPerJob int) *vendor {
	v := &vendor{cluster: c, name: name, size: size, portal: demo.NewAccounts(30), bucket: harness.OpenBucket(c.B)}
	url := harness.Serve(c.B, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if v.portal.Tally().Downloads >= size/2 {
			v.portal.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(r.Context(), http.MethodPost, "/accounts/redesign", nil))
		}
		v.portal.ServeHTTP(w, r)
	}))
	for i := range size {
		item := fmt.Sprintf("%s-%05d", name, i)
		account := accountOf(item)
		c.ok(c.api.Create(c.Context(), &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: c.Name, Name: item, Labels: map[string]string{"vendor": name}, Annotations: map[string]string{"rote.dev/origins": url},
			},
			StringData: map[string]string{"username": string(account), "password": account.Password(), "seed": account.Seed()},
		}))
	}
	c.Apply(vendorManifests, name, url, *parallelism, runsPerJob)
	return v
}

// BenchmarkClusterAccounts fetches each account's invoice, with no model, in two batches that reuse Jobs.
// It compares the first with a batch of other accounts that has one Job for each Run.
func BenchmarkClusterAccounts(b *testing.B) {
	c := newCluster(b)
	single := c.newVendor("single", min(*sample, *accounts), 1)
	_, singleRate := single.first()
	c.settle(0)

	reused := c.newVendor("reused", *accounts, 100)
	recovered, rate := reused.first()
	_, secondRate := reused.batch()
	reused.checkOnceEach()

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(singleRate, "single-runs/min")
	b.ReportMetric(rate, "reused-runs/min")
	b.ReportMetric(secondRate, "second-runs/min")
	b.ReportMetric(rate/singleRate, "reused/single")
	b.ReportMetric(float64(recovered), "runs-that-met-the-redesign")
}

// batch returns a whole batch's table, and its Runs a minute.
func (v *vendor) batch() ([]plan.Row, float64) {
	v.Helper()
	before := v.revision()
	object, took := v.succeed(fmt.Sprintf(runOf, v.name), harness.Patience+time.Duration(v.size)*10*time.Second)
	parent := harness.Get[v1alpha1.Run](v.Namespace, "runs.rote.dev", object.GetName())
	rows, err := plan.DecodeRows(bytes.NewReader(v.bucket.Read(parent.Status.Artifacts + plan.TableFile)))
	if err != nil || len(rows) != v.size {
		v.Fatalf("the table has %d rows for %d accounts: %v", len(rows), v.size, err)
	}
	v.Logf("%s: %d accounts in %s, with %d writes to etcd for each", v.name, v.size, took.Round(time.Second/10), (v.revision()-before)/v.size)
	v.folder, _, _ = strings.Cut(parent.Status.Artifacts, string(parent.UID))
	return rows, float64(v.size) / took.Minutes()
}

// revision counts the cluster's writes, whoever made them.
func (c *cluster) revision() int {
	c.Helper()
	var list corev1.NamespaceList
	c.ok(c.api.List(c.Context(), &list, client.Limit(1)))
	revision, err := strconv.Atoi(list.ResourceVersion)
	c.ok(err)
	return revision
}

// first runs a batch that must fetch every invoice, with one repair. It counts the Runs that met the redesign before that was active.
func (v *vendor) first() (recovered int, rate float64) {
	v.Helper()
	rows, rate := v.batch()
	for _, row := range rows {
		want := accountOf(row.Item).Invoice()
		if len(row.Files) != 1 || row.Files[0].SHA256 != fmt.Sprintf("%x", sha256.Sum256(want)) || !bytes.Equal(v.bucket.Read(row.Files[0].URL), want) {
			v.Fatalf("this is not the account's invoice: %+v", row)
		}
		if row.Recoveries != (v1alpha1.Recoveries{}) {
			recovered++
		}
	}
	status := harness.Get[v1alpha1.Automation](v.Namespace, "automations.rote.dev", v.name).Status
	repairs := slices.DeleteFunc(status.Revisions, func(r v1alpha1.Revision) bool { return r.Essence == "" })
	if len(repairs) != 1 || recovered == 0 {
		v.Errorf("%d Runs met the redesign, and these repairs were kept: %+v", recovered, repairs)
	}
	v.checkOnceEach()
	return recovered, rate
}

// checkOnceEach holds however many batches there have been.
func (v *vendor) checkOnceEach() {
	v.Helper()
	stored := 0
	for _, name := range v.bucket.List(v.folder) {
		if strings.HasSuffix(name, ".pdf") {
			stored++
		}
	}
	if got, want := v.portal.Tally(), (demo.Tally{Passwords: v.size, SignIns: v.size, Downloads: v.size}); got != want || stored != v.size {
		v.Errorf("the bucket has %d invoices of %d accounts, and the portal saw %+v", stored, v.size, got)
	}
}
