package plan

import (
	"errors"
	"fmt"
	"sort"
	"strings"
	"time"
	_ "time/tzdata" // The manager's image holds no zone files.

	"github.com/robfig/cron/v3"
)

// timetable is a cron expression in a zone. The library parses it, and searches a calendar that has
// no clock changes. Those are handled here, since the library skips one and doubles the other.
type timetable struct {
	calendar *cron.SpecSchedule
	zone     *time.Location
}

// parseCron returns a timetable in UTC.
func parseCron(expression string) (timetable, error) {
	const advice = `give five fields such as "0 8 * * 1-5", or one of @hourly, @daily, @weekly, @monthly and @yearly`
	// The parser panics on a zone with nothing after it.
	if strings.Contains(expression, "TZ=") {
		return timetable{}, errors.New("it cannot name a time zone; set spec.timeZone")
	}
	parsed, err := cron.ParseStandard(expression)
	if err != nil {
		return timetable{}, fmt.Errorf("%s: %w", advice, err)
	}
	// @every counts from whenever it is asked, so its slots would move with each restart.
	calendar, ok := parsed.(*cron.SpecSchedule)
	if !ok || calendar.Minute == 0 || calendar.Hour == 0 {
		return timetable{}, errors.New(advice)
	}
	t := timetable{calendar, time.UTC}
	if t.next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return timetable{}, errors.New("no day has that date")
	}
	return t, nil
}

func newTimetable(expression, zone string) (timetable, error) {
	t, err := parseCron(expression)
	if err == nil {
		t.zone, err = time.LoadLocation(zone)
	}
	return t, err
}

// next returns the first slot after a time, or zero if there is none.
//
// An expression for every hour follows real time. Any other names times of day, and each is due
// when the clock first reaches or passes it: at the jump over it, or the first time that it shows.
func (t timetable) next(after time.Time) time.Time {
	const everyHour = 1<<24 - 1
	fixed := t.calendar.Hour&everyHour != everyHour
	at := after.In(t.zone)
	shown := wallClock(at)
	if start, _ := at.ZoneBounds(); fixed && !start.IsZero() {
		shown = later(shown, wallClock(start.Add(-time.Second)))
	}
	for {
		wanted := t.nextOnCalendar(shown)
		if wanted.IsZero() {
			return wanted
		}
		slot, change := later(at, at.Add(wanted.Sub(wallClock(at)))), nextChange(at)
		if change.IsZero() || slot.Before(change) {
			return slot.UTC()
		}
		if at = change; !fixed {
			shown = wallClock(at).Add(-time.Second)
		}
	}
}

func (t timetable) nextOnCalendar(after time.Time) time.Time {
	if next := t.calendar.Next(after); !next.IsZero() {
		return next
	}
	// The library looks five years ahead, and leap days can be eight apart.
	return t.calendar.Next(after.AddDate(4, 0, 0))
}

// latest returns the last slot from first to now, given that first is one. It bisects, so years of downtime cost no more than a day.
func (t timetable) latest(first, now time.Time) time.Time {
	minute := func(n int) time.Time { return first.Add(time.Duration(n) * time.Minute) }
	return minute(sort.Search(int(now.Sub(first)/time.Minute), func(n int) bool { return t.next(minute(n)).After(now) }))
}

// wallClock returns what a clock in the time's zone shows, as a time in UTC.
func wallClock(at time.Time) time.Time {
	_, offset := at.Zone()
	return at.UTC().Add(time.Duration(offset) * time.Second)
}

// nextChange returns a later time up to which the zone's offset holds, or zero if it holds for good.
func nextChange(at time.Time) time.Time {
	_, end := at.ZoneBounds()
	// On the last day of a leap year, a zone that follows a rule gives an end that has passed.
	if !end.IsZero() && !end.After(at) {
		return at.Add(time.Hour)
	}
	return end
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
