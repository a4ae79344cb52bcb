package plan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
)

// The oracle shares no code with the scheduler. It writes expressions instead of parsing them,
// and finds slots by reading a clock once a minute.

// changes are days on which a zone's clock does something.
var changes = []struct{ zone, day string }{
	{"UTC", "2028-02-29"}, {"Asia/Kathmandu", "2027-12-31"},
	{"Europe/Berlin", "2027-03-28"}, {"Europe/Berlin", "2027-10-31"},
	{"America/New_York", "2027-03-14"}, {"America/New_York", "2027-11-07"},
	{"America/New_York", "2040-12-31"}, {"Australia/Sydney", "2028-12-31"}, // the end of a leap year
	{"Australia/Lord_Howe", "2027-04-04"}, {"Australia/Lord_Howe", "2027-10-03"}, // by half an hour
	{"America/Santiago", "2027-04-04"}, {"America/Santiago", "2027-09-05"}, // at midnight
	{"America/Havana", "2027-03-14"}, {"America/Havana", "2027-11-07"}, // midnight never, and twice
	{"Antarctica/Troll", "2027-03-28"}, {"Antarctica/Troll", "2027-10-31"}, // by two hours
	{"Pacific/Chatham", "2027-04-04"}, {"Pacific/Chatham", "2027-09-26"}, // at a quarter to
	{"Pacific/Apia", "2011-12-30"}, // a day that never was
}

// column is one field of an expression. nil is *.
type column []int

func (c column) has(n int) bool { return c == nil || slices.Contains(c, n) }

func (c column) String() string {
	if c == nil {
		return "*"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(c)), "[]"), " ", ",")
}

type oracle struct {
	minute, hour, day, weekday column
	zone                       *time.Location
}

func (o oracle) String() string {
	return fmt.Sprintf("%v %v %v * %v", o.minute, o.hour, o.day, o.weekday)
}

func oneOf[T any](r *rand.Rand, all ...T) T { return all[r.IntN(len(all))] }

func drawOracle(r *rand.Rand, zone string, day time.Time) oracle {
	location, err := time.LoadLocation(zone)
	if err != nil {
		panic(err)
	}
	return oracle{
		minute:  oneOf(r, nil, column{0}, column{30}, column{0, 15, 30, 45}, column{r.IntN(60)}),
		hour:    oneOf(r, nil, column{0}, column{1}, column{2}, column{23}, column{1, 2, 3}, column{r.IntN(24)}),
		day:     oneOf(r, nil, nil, nil, column{day.Day()}),
		weekday: oneOf(r, nil, nil, nil, column{int(day.Weekday())}, column{1, 2, 3, 4, 5}),
		zone:    location,
	}
}

func (o oracle) names(face time.Time) bool {
	day := o.day.has(face.Day()) && o.weekday.has(int(face.Weekday()))
	if o.day != nil && o.weekday != nil {
		day = o.day.has(face.Day()) || o.weekday.has(int(face.Weekday()))
	}
	return day && o.hour.has(face.Hour()) && o.minute.has(face.Minute())
}

func (o oracle) slots(from, to time.Time) (slots []time.Time) {
	var furthest time.Time
	for at := from; at.Before(to); at = at.Add(time.Minute) {
		local := at.In(o.zone)
		face := time.Date(local.Year(), local.Month(), local.Day(), local.Hour(), local.Minute(), 0, 0, time.UTC)
		if furthest.IsZero() {
			furthest = face
		}
		due := o.hour == nil && o.names(face)
		for furthest.Before(face) {
			furthest = furthest.Add(time.Minute)
			due = due || o.hour != nil && o.names(furthest)
		}
		if due {
			slots = append(slots, at)
		}
	}
	return slots
}

// A manager looks at an Automation at odd times, is down for hours, and loses status writes, while the spec is edited and the clock is set back.
func TestTheSchedulerAgreesWithTheOracle(t *testing.T) {
	fired := 0
	for seed := range uint64(600) {
		r := rand.New(rand.NewPCG(seed, 9))
		change := changes[seed%uint64(len(changes))]
		day, _ := time.Parse(time.DateOnly, change.day)
		from, to := day.Add(-60*time.Hour), day.Add(48*time.Hour)
		o := drawOracle(r, change.zone, day)
		slots := o.slots(from, to)
		now := day.Add(-time.Duration(20*3600+r.IntN(20*3600)) * time.Second)
		a := &v1alpha1.Automation{ObjectMeta: metav1.ObjectMeta{Name: "a", Generation: 1, CreationTimestamp: metav1.NewTime(now)}}
		a.Spec.Schedule, a.Spec.TimeZone = o.String(), change.zone
		a.Spec.StartingDeadlineSeconds = oneOf(r, nil, nil, new(int64(0)), new(int64(600)))

		// No slot up to settled is owed a Run.
		settled, last, seen := now, time.Time{}, fmt.Sprint(a.Spec.Schedule, a.Spec.TimeZone, false)
		for {
			step := time.Duration(oneOf(r, 1, r.IntN(3600), r.IntN(3600), r.IntN(9*3600), -r.IntN(600))) * time.Second
			if wake := Wake(a, now); r.IntN(3) > 0 && !wake.IsZero() && wake.Sub(now) < 9*time.Hour {
				step = wake.Sub(now)
			}
			if now = now.Add(step); !now.Before(to.Add(-time.Minute)) {
				break
			}
			if edit := r.IntN(60); edit < 4 || a.Spec.Suspend && edit < 20 {
				a.Generation++
				switch {
				case edit == 0:
					o = drawOracle(r, oneOf(r, change.zone, "Asia/Tokyo", "America/St_Johns"), day)
					a.Spec.Schedule, a.Spec.TimeZone, slots = o.String(), o.zone.String(), o.slots(from, to)
				case edit == 1 || a.Spec.Suspend:
					a.Spec.Suspend = !a.Spec.Suspend
				}
			}
			if is := fmt.Sprint(a.Spec.Schedule, a.Spec.TimeZone, a.Spec.Suspend); is != seen || a.Generation > 1 && a.Status.NextScheduleTime == nil {
				seen, settled = is, slices.MaxFunc([]time.Time{now, last}, time.Time.Compare)
			} else if a.Status.NextScheduleTime == nil && now.Before(settled) {
				settled = now
			}

			var want, wantNext time.Time
			owed := 0
			for _, slot := range slots {
				if !slot.After(settled) || a.Spec.Suspend {
					continue
				}
				if wantNext = slot; slot.After(now) {
					break
				}
				want, wantNext, settled = slot, time.Time{}, slot
				owed++
			}
			if deadline := a.Spec.StartingDeadlineSeconds; deadline != nil && now.Sub(want).Seconds() > float64(*deadline) {
				want = time.Time{}
			}
			if r.IntN(5) == 0 {
				DueSlot(a.DeepCopy(), "", now)
			}
			slot, told := DueSlot(a, "", now)
			var got time.Time
			if slot != nil {
				got = slot.Time
				if !got.After(last) {
					t.Fatalf("seed %d: %v fired after %v", seed, got, last)
				}
				Started(a, got)
				last, fired, owed = got, fired+1, owed-1
			}
			next := a.Status.NextScheduleTime
			rightNext := next == nil && a.Spec.Suspend || next != nil && (next.Time.Equal(wantNext) || wantNext.IsZero() && !next.Time.Before(to))
			if !got.Equal(want) || !rightNext || (owed > 0) != (len(told) > 0) {
				t.Fatalf("seed %d: %q in %s at %v: fired %v, want %v; next %v, want %v; %d given up, told %v", seed, o, o.zone, now, got, want, next, wantNext, owed, told)
			}
		}
	}
	if fired < 5000 {
		t.Errorf("only %d slots fired", fired)
	}
}

func TestEverySlotAroundAClockChange(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 9))
	for _, change := range changes {
		day, _ := time.Parse(time.DateOnly, change.day)
		for range 25 {
			o := drawOracle(r, change.zone, day)
			table, err := newTimetable(o.String(), change.zone)
			if err != nil {
				t.Fatal(err)
			}
			slots := o.slots(day.Add(-36*time.Hour), day.Add(48*time.Hour))
			for i := 1; i < len(slots); i++ {
				between := slots[i-1].Add(time.Duration(r.Int64N(int64(slots[i].Sub(slots[i-1])))))
				for _, after := range []time.Time{slots[i-1], between} {
					if got := table.next(after); !got.Equal(slots[i]) {
						t.Fatalf("%q in %s after %v: got %v, want %v", o, o.zone, after, got, slots[i])
					}
				}
			}
		}
	}
}
