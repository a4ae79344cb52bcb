package browser

import (
	"context"
	"errors"

	"rote.dev/rote/api/v1alpha1"
)

// Sample is a value as a model has read it off the page.
type Sample struct {
	Text string `json:"text"`
	// Number says that the page may write it with other separators.
	Number bool `json:"number,omitempty"`
	// End, if set, is the last words of a text that Text begins.
	End string `json:"end,omitempty"`
	// Link says that the value is the address of the link with this text.
	Link bool `json:"link,omitempty"`
}

// Spot is a place that shows a Sample. Its texts are not redacted.
type Spot struct {
	// Target is nil for the row itself.
	Target *v1alpha1.Target
	// Text is all that the place shows, Quote the part that is the Sample, and Near the text around the place.
	Text, Quote, Near string
}

// Rows is a list whose first items may be those that a model has read.
type Rows struct {
	Target *v1alpha1.Target
	// Columns holds the places that may show each column, relative to a row, the likeliest first.
	Columns [][]Spot
}

type spotted struct {
	Text  string `json:"text"`
	Quote string `json:"quote"`
	Near  string `json:"near"`
	Path  way    `json:"path"`
	Paths []way  `json:"paths"`
}

// FindRows returns the lists that may show the rows, in which a missing value is nil.
func (s *Snapshot) FindRows(ctx context.Context, rows [][]*Sample, bindings Bindings) (lists []Rows, err error) {
	for _, v := range s.views {
		var found []struct {
			Paths   []way       `json:"paths"`
			Columns [][]spotted `json:"columns"`
		}
		if err := v.world.call(ctx, &found, "waysToRows", rows); err != nil && !errors.Is(err, errGone) {
			return nil, v.world.frame.tab.diagnose(ctx, err)
		}
		for _, one := range found {
			list := Rows{Columns: make([][]Spot, len(one.Columns))}
			if list.Target, err = v.bestWay(ctx, one.Paths, bindings); err != nil {
				continue
			}
			for i, places := range one.Columns {
				for _, place := range places {
					if target, _, ok := place.Path.spell(bindings); ok {
						list.Columns[i] = append(list.Columns[i], Spot{Target: target, Text: place.Text, Quote: place.Quote})
					}
				}
			}
			lists = append(lists, list)
		}
	}
	return lists, nil
}

// FindValue returns each place that shows a value, with a target that owes nothing to the value.
func (s *Snapshot) FindValue(ctx context.Context, sample Sample, bindings Bindings) (spots []Spot, err error) {
	for _, v := range s.views {
		var found []spotted
		if err := v.world.call(ctx, &found, "waysToValue", sample); err != nil && !errors.Is(err, errGone) {
			return nil, v.world.frame.tab.diagnose(ctx, err)
		}
		for _, one := range found {
			if target, err := v.bestWay(ctx, one.Paths, bindings); err == nil {
				spots = append(spots, Spot{target, one.Text, one.Quote, one.Near})
			}
		}
	}
	return spots, nil
}
