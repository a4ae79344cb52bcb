package pdf

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Distances, as parts of the font's size.
const (
	// wordGap is the least that parts two words.
	wordGap = 0.18
	// overlap is the most that kerning pulls a glyph back.
	overlap = 0.35
	// lineGap is the most that baselines differ within a line.
	lineGap = 0.45
)

// run is glyphs that follow each other with no gap. Its coordinates are turned so that it reads from left to right.
type run struct {
	// angle is in degrees.
	angle                int
	left, right, y, size float64
	text                 []byte
}

func (r *run) joins(next *run) bool {
	gap, size := next.left-r.right, max(r.size, next.size)
	// A raised or lowered glyph stands apart, so that a footnote's mark does not become a digit.
	return r.angle == next.angle && math.Abs(r.y-next.y) < size*0.15 && gap < size*wordGap && gap > -size*overlap
}

type runs struct{ list []run }

// add places a glyph of a width, and reports whether it starts a run.
func (rs *runs) add(text string, at matrix, width, size float64) bool {
	along := math.Hypot(at[0], at[1])
	cos, sin := at[0]/along, at[1]/along
	r := run{
		angle: (int(math.Round(math.Atan2(sin, cos)*180/math.Pi)) + 360) % 360,
		left:  at[4]*cos + at[5]*sin, y: at[5]*cos - at[4]*sin, size: math.Abs(size) * math.Hypot(at[2], at[3]),
	}
	r.right = r.left + width*along
	if n := len(rs.list); n > 0 && rs.list[n-1].joins(&r) {
		last := &rs.list[n-1]
		last.right, last.text = r.right, append(last.text, text...)
		return false
	}
	if strings.TrimSpace(text) == "" {
		return false
	}
	r.text = []byte(text)
	rs.list = append(rs.list, r)
	return true
}

// layOut writes a page's runs in the order that they stand in, whatever order they were drawn in.
func layOut(out *strings.Builder, list []run) {
	slices.SortStableFunc(list, func(a, b run) int { return cmp.Or(a.angle-b.angle, cmp.Compare(b.y, a.y)) })
	for len(list) > 0 {
		top, count := list[0], 1
		for count < len(list) && list[count].angle == top.angle && top.y-list[count].y < lineGap*min(top.size, list[count].size) {
			count++
		}
		out.WriteString(lineOf(list[:count]) + "\n")
		list = list[count:]
	}
}

func lineOf(list []run) string {
	slices.SortStableFunc(list, func(a, b run) int { return cmp.Compare(a.left, b.left) })
	var line strings.Builder
	for i, r := range list {
		if i > 0 && r.left-list[i-1].left < r.size*0.1 && slices.Equal(r.text, list[i-1].text) {
			// Bold type and shadows are faked by drawing twice.
			continue
		}
		if i > 0 && !list[i-1].joins(&r) {
			line.WriteByte(' ')
		}
		for _, c := range string(r.text) {
			switch {
			case c >= 'ﬀ' && c <= 'ﬆ':
				line.WriteString(norm.NFKC.String(string(c)))
			case unicode.IsControl(c) && !unicode.IsSpace(c):
				line.WriteString(unnamed)
			default:
				line.WriteRune(c)
			}
		}
	}
	return norm.NFC.String(strings.Join(strings.Fields(line.String()), " "))
}
