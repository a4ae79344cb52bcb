package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"rote.dev/rote/api/v1alpha1"
)

func instant(text string) time.Time { return parse[metav1.Time](`"` + text + `:00Z"`).UTC() }

func hourly(more string) *v1alpha1.Automation {
	return parse[*v1alpha1.Automation](`{metadata: {name: a, uid: u, generation: 1, creationTimestamp: "2027-06-01T09:30:00Z"}, spec: {scriptRef: {name: s}, schedule: "@hourly", ` + more + `}}`)
}

func TestKnownSlots(t *testing.T) {
	for _, c := range [][4]string{
		{"30 2 * * *", "Europe/Berlin", "2027-03-27T12:00", "2027-03-28T01:00 2027-03-29T00:30"},
		{"30 2 * * *", "Europe/Berlin", "2027-10-30T12:00", "2027-10-31T00:30 2027-11-01T01:30"},
		{"30 * * * *", "Europe/Berlin", "2027-10-31T00:00", "2027-10-31T00:30 2027-10-31T01:30"},
		{"@daily", "America/Havana", "2027-03-13T12:00", "2027-03-14T05:00 2027-03-15T04:00"},
		{"@monthly", "Asia/Kolkata", "2027-01-04T12:00", "2027-01-31T18:30"},
		{"*/20 8-9 * jan MON-fri", "", "2027-01-08T09:30", "2027-01-08T09:40 2027-01-11T08:00"},
		{"0 0 29 2 *", "Europe/Berlin", "2096-03-01T00:00", "2104-02-28T23:00"},
	} {
		table, err := newTimetable(c[0], c[1])
		if err != nil {
			t.Fatal(err)
		}
		at := instant(c[2])
		for want := range strings.FieldsSeq(c[3]) {
			if at = table.next(at); !at.Equal(instant(want)) {
				t.Errorf("%v: got %v, want %s", c, at, want)
			}
		}
	}
}

func TestBadSchedules(t *testing.T) {
	for fields, want := range map[string]string{
		`schedule: "TZ=UTC"`: "set spec.timeZone", `schedule: "CRON_TZ=Asia/Tokyo 0 6 * * *"`: "set spec.timeZone",
		`schedule: "0 6 30 2 *"`: "no day has that date", `schedule: "@every 1h"`: "five fields", `schedule: "0 0 6 * * *"`: "five fields",
		`schedule: "60 * * * *"`: "above maximum", `schedule: ", * * * *"`: "five fields",
		`timeZone: Local`: "IANA", `timeZone: Mars/Olympus`: "IANA", `concurrencyPolicy: Queue`: "Forbid",
		`startingDeadlineSeconds: -1`: "negative", `successfulJobsHistoryLimit: -1`: "negative", `failedJobsHistoryLimit: -1`: "negative",
	} {
		got := Describe(ValidateAutomation(parse[*v1alpha1.Automation](`{metadata: {name: a}, spec: {scriptRef: {name: s}, ` + fields + `}}`)))
		if name, _, _ := strings.Cut(fields, ":"); !strings.Contains(got, want) || !strings.Contains(got, "spec."+name) {
			t.Errorf("%s: %q", fields, got)
		}
	}
}

func FuzzSchedule(f *testing.F) {
	for _, seed := range []string{"* * * * *", "@weekly", "TZ=", "0 0 31 4,6 *", "1-5/2 ? * dec sun", "* * , * *"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		now := instant("2027-10-31T00:45")
		if table, err := newTimetable(expression, "Europe/Berlin"); err == nil && !table.next(now).After(now) {
			t.Errorf("%q is accepted, and its next slot is %v", expression, table.next(now))
		}
	})
}

func TestSlotNamesFit(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{"a", strings.Repeat("a", 54), strings.Repeat("a", 55), strings.Repeat("a.", 126) + "b", strings.Repeat("a.", 126) + "c", "b" + strings.Repeat("a.", 100) + "c"} {
		for _, slot := range []string{"2027-01-01T00:00", "2027-01-01T00:01"} {
			got := SlotRunName(name, instant(slot))
			if seen[got] || len(got) > maxLabel || len(validation.IsDNS1123Subdomain(got)) > 0 {
				t.Errorf("%s at %s: %s", name, slot, got)
			}
			seen[got] = true
		}
	}
}

func TestYearsOfDowntimeOweOneRun(t *testing.T) {
	a := hourly(``)
	a.Spec.Schedule = "* * * * *"
	now := instant("2047-06-01T09:30")
	if slot, told := DueSlot(a, "", now.Add(time.Second)); slot == nil || !slot.Time.Equal(now) || len(told) != 1 || told[0].Reason != v1alpha1.ReasonSlotMissed {
		t.Errorf("%v, %v", slot, told)
	}
}

func TestRepairingASpecFiresNothing(t *testing.T) {
	a := hourly(``)
	if slot, told := DueSlot(a, "spec.prompt is wrong", instant("2027-06-01T10:00")); slot != nil || len(told) != 1 || told[0].Reason != v1alpha1.ReasonSlotSkipped {
		t.Errorf("%v, %v", slot, told)
	}
	if slot, _ := DueSlot(a, "", instant("2027-06-01T10:20")); slot != nil {
		t.Errorf("%v fired", slot)
	}
}

func TestMakeWay(t *testing.T) {
	slot := instant("2027-06-01T10:00")
	for _, c := range []struct {
		spec, run string
		age       time.Duration
		want      string
	}{
		{`concurrencyPolicy: Allow`, `status: {phase: Running}`, 0, "start"},
		{``, `status: {phase: Running}`, 99 * time.Hour, "wait"},
		{``, `status: {phase: Waiting}`, time.Hour, "wait 15m0s"},
		{``, `status: {phase: Waiting}`, 75 * time.Minute, "RunStuck"},
		{`waitTimeout: 72h`, `status: {phase: Waiting}`, 24 * time.Hour, "wait 48h15m0s"},
		{``, `status: {phase: Pending, reason: Retrying}`, 2 * time.Hour, "RunStuck"},
		{``, `status: {}`, 2 * time.Hour, "RunStuck"},
		{``, `status: {phase: Waiting, runner: {approvals: 1}}`, 99 * time.Hour, "wait"},
		{`concurrencyPolicy: Replace`, `status: {phase: Running, runner: {committed: true}}`, 0, "RunReplaced"},
		{`concurrencyPolicy: Replace`, `spec: {cancel: true}`, 0, "wait"},
		{`concurrencyPolicy: Replace`, `status: {phase: Running, runner: {approvals: 1}}`, 0, "wait"},
		{`concurrencyPolicy: Replace`, `status: {phase: Running, runner: {verdict: "{}"}}`, 0, "wait"},
	} {
		run := parse[*v1alpha1.Run](c.run)
		run.CreationTimestamp.Time = slot.Add(-c.age)
		got := "wait"
		switch way := MakeWay(hourly(c.spec), slot, []*v1alpha1.Run{run}, slot); {
		case way.Clear:
			got = "start"
		case len(way.Cancel) > 0:
			got = string(way.Cancel[0].Reason)
		case !way.Wake.IsZero():
			got += " " + way.Wake.Sub(slot).String()
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestTheDeadlineOfASlotThatWaits(t *testing.T) {
	slot := instant("2027-06-01T10:00")
	for policy, last := range map[string]time.Duration{"Forbid": 10 * time.Second, "Replace": 10*time.Second + replaceGrace} {
		a := hourly(`startingDeadlineSeconds: 10, concurrencyPolicy: ` + policy)
		DueSlot(a, "", slot)
		MakeWay(a, slot, []*v1alpha1.Run{parse[*v1alpha1.Run](`status: {phase: Running}`)}, slot)
		if due, _ := DueSlot(a, "", slot.Add(last)); due == nil {
			t.Errorf("%s gave up early", policy)
		}
		wake := Wake(a, slot)
		if due, told := DueSlot(a, "", wake); wake.Sub(slot) != last+time.Second || due != nil || len(told) != 1 || told[0].Reason != v1alpha1.ReasonSlotSkipped {
			t.Errorf("%s at %v: %v, %v", policy, wake, due, told)
		}
	}
}

func TestSurplus(t *testing.T) {
	a := hourly(`successfulJobsHistoryLimit: 1, trigger: t`)
	var runs []v1alpha1.Run
	var want []string
	add := func(goes bool, status string, edit func(*v1alpha1.Run)) {
		slot, run := instant("2027-06-01T10:00").Add(-time.Duration(len(runs))*time.Hour), parse[v1alpha1.Run](`status: {`+status+`}`)
		run.ObjectMeta = metav1.ObjectMeta{
			Name: SlotRunName("a", slot), CreationTimestamp: metav1.NewTime(slot), Annotations: map[string]string{v1alpha1.AnnotationScheduledTime: slot.Format(time.RFC3339)},
			OwnerReferences: []metav1.OwnerReference{{UID: "u", Controller: new(true)}},
		}
		if edit != nil {
			edit(&run)
		}
		if runs = append(runs, run); goes {
			want = append(want, run.Name)
		}
	}
	triggered := func(value string) func(*v1alpha1.Run) {
		return func(run *v1alpha1.Run) {
			run.Name, run.Annotations = RunName("a", value), map[string]string{v1alpha1.AnnotationTrigger: value}
		}
	}
	add(false, `phase: Succeeded`, nil)
	add(false, `phase: Failed`, nil)
	add(false, `phase: Running`, nil)
	add(true, `phase: Succeeded`, nil)
	add(true, `phase: Cancelled`, nil)
	add(true, `phase: Failed, reason: OutcomeUnknown`, nil)
	add(false, `phase: Failed, reason: OutcomeUnknown, runner: {approvals: 1}`, nil)
	add(false, `phase: Succeeded`, func(run *v1alpha1.Run) {
		Announce(run, run.CreationTimestamp.Time)
		Deliveries(run)[0].State = v1alpha1.DeliveryFailed
	})
	add(false, fmt.Sprintf(`phase: Failed, webhook: {deliveries: [{state: %s}]}`, v1alpha1.DeliveryPending), nil)
	add(false, `phase: Failed`, func(run *v1alpha1.Run) { run.Name = "a-copy" })
	add(false, `phase: Failed`, func(run *v1alpha1.Run) { run.OwnerReferences = nil })
	add(true, `phase: Failed`, triggered("earlier"))
	add(false, `phase: Failed`, triggered("t")) // The status does not have it yet.
	var got []string
	for _, run := range Surplus(a, runs) {
		got = append(got, run.Name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARunThatClaimsAFarSlotIsNotRecalled(t *testing.T) {
	now := instant("2027-06-01T10:00")
	for slot, recalled := range map[time.Time]bool{now: true, now.Add(time.Hour): false} {
		a := hourly(`trigger: t`)
		Recall(a, []v1alpha1.Run{{ObjectMeta: metav1.ObjectMeta{
			Name: SlotRunName("a", slot), Annotations: map[string]string{v1alpha1.AnnotationScheduledTime: slot.Format(time.RFC3339)},
			OwnerReferences: []metav1.OwnerReference{{UID: "u", Controller: new(true)}},
		}}}, now)
		if last := a.Status.LastScheduleTime; (last != nil && last.Time.Equal(slot)) != recalled {
			t.Errorf("%s: the last slot is %v", slot, last)
		}
	}
}

func TestARunHasTheZoneOfItsSchedule(t *testing.T) {
	w := newWorld()
	spec(`{timeZone: Asia/Tokyo}`)(w)
	if work, err := w.work(); err != nil || work.Browser.TimeZone != "Asia/Tokyo" {
		t.Errorf("%q, %v", work.Browser.TimeZone, err)
	}
}
