package scale

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

var sizes = flag.String("items", "1000,10000", "the sizes of the benchmark's fan-outs, separated by commas")

func TestAFanOutSurvivesAKilledManager(t *testing.T) {
	fanOut(t, size{items: 30, stored: 2, parallelism: 8, slots: 5})
}

// BenchmarkFanOut takes fan-outs of several sizes to their end, each beside as many finished Runs of the same Automation.
func BenchmarkFanOut(b *testing.B) {
	const limitMiB, allowedGrowth = 300, 1.1
	var first float64
	for text := range strings.SplitSeq(*sizes, ",") {
		items := must(strconv.Atoi(text))
		b.Run(text, func(b *testing.B) {
			cost := fanOut(b, size{items: items, stored: items, parallelism: 50, slots: 40})
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(cost.peakMiB, "MiB")
			b.ReportMetric(cost.requests, "requests/Run")
			b.ReportMetric(1000*cost.cpuSeconds, "CPU-ms/Run")
			b.ReportMetric(1/cost.seconds, "Runs/s")
			if first == 0 {
				first = cost.requests
			}
			if cost.peakMiB > limitMiB || cost.requests > first*allowedGrowth {
				b.Errorf("%+v; the limits are %d MiB and %.1f requests", cost, limitMiB, first*allowedGrowth)
			}
		})
	}
}

type size struct{ items, stored, parallelism, slots int }

// cost is the manager's. All but its memory are for one Run.
type cost struct{ peakMiB, requests, cpuSeconds, seconds float64 }

func account(i int) string { return fmt.Sprintf("account-%05d", i) }

const passwordPrefix = "password-of-"

// accountOf goes by the password, so a child that got another item's Secret is counted for that one.
func accountOf(work protocol.Work) string {
	if len(work.Secrets) != 1 {
		return ""
	}
	return strings.TrimPrefix(work.Secrets[0].Text, passwordPrefix)
}

// fanOut kills the manager halfway, and checks that each item was done once and is in the table once.
func fanOut(tb testing.TB, s size) cost {
	ctx, namespace := tb.Context(), prepare(tb, s)
	manager := newManager(tb, "--namespaces="+namespace, fmt.Sprint("--max-active-runs=", s.slots))
	played := startRunners(tb, namespace, manager.gateway)
	manager.start()
	patience := 2*time.Minute + time.Duration(s.items)*100*time.Millisecond
	until(tb, patience, "the Automation's status", func() bool {
		var a v1alpha1.Automation
		must(0, api.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "invoices"}, &a))
		return a.Status.ActiveScript != nil
	})
	idleRequests, _, idleCPU := manager.cost()
	began, parent := time.Now(), newRun(namespace, "all")
	must(0, api.Create(ctx, parent))
	defer func() {
		var left v1alpha1.RunList
		if tb.Failed() && api.List(ctx, &left, client.InNamespace(namespace), client.MatchingFields{"status.phase": "Pending"}) == nil {
			for _, run := range left.Items {
				tb.Logf("%s waits: %s", run.Name, run.Status.Message)
			}
		}
	}()
	spent := func(runs int) cost {
		requests, peak, cpu := manager.cost()
		n := float64(runs)
		return cost{peak, (requests - idleRequests) / n, (cpu - idleCPU) / n, time.Since(began).Seconds() / n}
	}
	for tenth := 1; tenth <= 10; tenth++ {
		// A slow machine is no failure; a batch that stands still is.
		for seen := played.worked(); seen < s.items*tenth/10; seen = played.worked() {
			until(tb, patience, "the next item", func() bool { return played.worked() > seen })
		}
		if _, isBenchmark := tb.(*testing.B); isBenchmark {
			fmt.Printf("%d of %d: %+.3v\n", played.worked(), s.items, spent(played.worked()))
		}
		if tenth == 5 {
			manager.kill()
			manager.start()
		}
	}
	until(tb, patience, "the parent's end", func() bool {
		must(0, api.Get(ctx, client.ObjectKeyFromObject(parent), parent))
		return parent.Status.Phase.Finished()
	})
	until(tb, patience, "the pruning of the last child", func() bool {
		var left v1alpha1.RunList
		must(0, api.List(ctx, &left, client.InNamespace(namespace), client.HasLabels{v1alpha1.LabelParent}))
		return len(left.Items) == 0
	})
	total := spent(s.items)
	if status := parent.Status; status.Phase != v1alpha1.PhaseSucceeded || int(status.Items.Succeeded) != s.items {
		tb.Errorf("the parent is %s: %s; %+v", status.Phase, status.Message, status.Items)
	}
	judge(tb, s, played, parent)
	return total
}

func judge(tb testing.TB, s size, played *runners, parent *v1alpha1.Run) {
	table := must(bucket.Get(tb.Context(), plan.Prefix(parent)+"items.jsonl"))
	defer table.Close()
	rows := map[string]int{}
	for lines := bufio.NewScanner(table); lines.Scan(); {
		var row struct {
			Item   string
			Output struct{ Account string }
			Files  []v1alpha1.File
		}
		if must(0, json.Unmarshal(lines.Bytes(), &row)); row.Output.Account == row.Item && len(row.Files) == 1 {
			rows[row.Item]++
		}
	}
	played.mutex.Lock()
	defer played.mutex.Unlock()
	for i := range s.items {
		if name := account(i); played.made[name] != 1 || played.done[name] != 1 || rows[name] != 1 {
			tb.Fatalf("%s had %d Runs, was done %d times, and has %d right rows", name, played.made[name], played.done[name], rows[name])
		}
	}
	if played.mostActive > s.slots || played.mostChildren > 3*s.parallelism {
		tb.Errorf("%d Runs were active at once, and %d children existed; %+v", played.mostActive, played.mostChildren, s)
	}
}

func newRun(namespace, name string) *v1alpha1.Run {
	return &v1alpha1.Run{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: v1alpha1.RunSpec{AutomationRef: v1alpha1.AutomationRef{Name: "invoices"}}}
}

// prepare makes a namespace with the Automation, a Secret for each item, and the finished Runs.
func prepare(tb testing.TB, s size) string {
	ctx, ns := tb.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "scale-"}}
	must(0, api.Create(ctx, ns))
	apply(ctx, ns.Name, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}`)
	apply(ctx, ns.Name, `{kind: Script, metadata: {name: invoices}, spec: {inputs: [{name: password, secret: true}], steps: [{action: goto, value: "https://portal.test"},
		{action: fill, target: {label: Password}, value: "{{ password }}"}, {action: download, target: {text: PDF}}]}}`)
	apply(ctx, ns.Name, fmt.Sprintf(`{kind: Automation, metadata: {name: invoices}, spec: {suspend: true, scriptRef: {name: invoices},
		inputs: [{name: password, valueFrom: {itemKey: password}}], forEach: {secretSelector: {matchLabels: {vendor: acme}}, parallelism: %d}}}`, s.parallelism))
	var making errgroup.Group
	making.SetLimit(16)
	for i := range s.items {
		making.Go(func() error {
			return api.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
				Namespace: ns.Name, Name: account(i), Labels: map[string]string{"vendor": "acme"}, Annotations: map[string]string{"rote.dev/origins": "https://portal.test"},
			}, StringData: map[string]string{"password": passwordPrefix + account(i)}})
		})
	}
	for i := range s.stored {
		making.Go(func() error {
			run := newRun(ns.Name, fmt.Sprint("earlier-", i))
			run.Spec.Item = &v1alpha1.RunItem{Name: account(i)}
			if err := api.Create(ctx, run); err != nil {
				return err
			}
			finish(run)
			return api.Status().Update(ctx, run)
		})
	}
	must(0, making.Wait())
	return ns.Name
}

// finish gives a Run the whole status of one that downloaded a file.
func finish(run *v1alpha1.Run) {
	now, digest, job := metav1.Now(), strings.Repeat("a", 64), plan.JobName(run, 1)
	plan.Pin(run, plan.Decision{Mode: v1alpha1.ModeReplay, Script: &v1alpha1.ScriptRef{Name: "invoices", Digest: "sha256:" + digest}})
	plan.RunConditions(run, now.Time).Set(v1alpha1.ConditionResolved, true, v1alpha1.ReasonResolved, "")
	plan.Start(run, now.Time)
	run.Status.Attempt, run.Status.Gateway = &v1alpha1.Attempt{Number: 1, Job: job, CreationTime: now}, system+"/rote-gateway"
	run.Status.Runner = &v1alpha1.RunnerStatus{Pod: job, PodUID: string(run.UID), NonceDigest: digest, Source: digest, ClaimTime: now, Deadline: now, Done: true}
	plan.Conclude(run, protocol.Result{Output: []byte(`{"total":41.5}`), Files: []v1alpha1.File{{Name: "invoice.pdf", Size: 18211, SHA256: digest}}}, bucket.URL, now.Time)
}
