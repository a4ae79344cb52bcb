package heal

import (
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"slices"
	"strings"
)

// mark is one kind of evidence. Its letter is part of the stored format.
type mark byte

// The marks of any element.
const (
	markTag       mark = 't'
	markID        mark = 'i'
	markWeakID    mark = 'j' // one that is numbered, generated or says nothing
	markField     mark = 'n'
	markWeakField mark = 'm'
	markTestID    mark = 'q'
	markPurpose   mark = 'u'
	markHint      mark = 'd'
	markValue     mark = 'v'
	markAddress   mark = 'h'
	markRoute     mark = 'p' // the address without its query
	markLeaf      mark = 'l' // the last part of the address
	markDirection mark = 'e'
	markClasses   mark = 'c'
	markLabel     mark = 'b'
	markShape     mark = 'y' // which texts have digits
	markSection   mark = 's'
	markRow       mark = 'w'
	markColumn    mark = 'o'
	markAnchor    mark = 'a'
	markRegion    mark = 'r'
	markPath      mark = 'x'
	markZone      mark = 'z'
	markBeside    mark = 'k' // the words of its neighbours
	markFrame     mark = 'f'
	markHolder    mark = 'g'
)

// The marks that only a fingerprint has.
const (
	markOwnClasses mark = 'C' // those that no rival had
	markRivals     mark = 'R'
	markWitnesses  mark = 'W' // the rivals that were the page's own, and not the site's
	markApart      mark = 'A' // the marks that told it from its twins
	markFlags      mark = 'F'
	markPageRoute  mark = 'P'
	markTitle      mark = 'T'
	markHeading    mark = 'H'
)

// The flags.
const (
	flagAlone     = "alone"     // nothing else in its document had its name
	flagTwins     = "twins"     // something had
	flagFramed    = "framed"    // the tab had other documents
	flagValue     = "value"     // its text is data
	flagPlaced    = "placed"    // it is whatever stands in its place in a list
	flagCaptioned = "captioned" // the text before it is a caption, and not more data
	flagSeries    = "series"    // a rival's name was its own with another number
	flagPart      = "part"      // a list of parts of items
)

const (
	marksVersion = "1"
	// hashLength is 24 bits: enough to tell a page's words apart, and too few to say which text was hashed.
	hashLength = 4
)

// marks holds hashes by their kind.
type marks map[mark][]string

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:3])
}

func (m marks) add(kind mark, texts ...string) {
	for _, text := range texts {
		if h := hash(text); text != "" && !slices.Contains(m[kind], h) {
			m[kind] = append(m[kind], h)
		}
	}
}

func (m marks) has(kind mark, text string) bool {
	return len(m[kind]) > 0 && slices.Contains(m[kind], hash(text))
}

func (m marks) agree(other marks, kind mark) bool {
	return len(m[kind]) > 0 && overlap(m[kind], other[kind]) == 1
}

func (m marks) differ(other marks, kind mark) bool {
	return len(m[kind]) > 0 && len(other[kind]) > 0 && !m.agree(other, kind)
}

func (m marks) keep(kind mark, most int) {
	if len(m[kind]) > most {
		m[kind] = m[kind][:most]
	}
}

func (m marks) String() string {
	parts := []string{marksVersion}
	for _, kind := range slices.Sorted(maps.Keys(m)) {
		if len(m[kind]) > 0 {
			parts = append(parts, string(kind)+strings.Join(slices.Sorted(slices.Values(m[kind])), ""))
		}
	}
	return strings.Join(parts, " ")
}

// parseMarks returns none for a format that it does not know, so that the target alone is gone by.
func parseMarks(text string) marks {
	parts := strings.Fields(text)
	if len(parts) == 0 || parts[0] != marksVersion {
		return nil
	}
	m := marks{}
	for _, part := range parts[1:] {
		if len(part)%hashLength != 1 {
			return nil
		}
		for rest := part[1:]; rest != ""; rest = rest[hashLength:] {
			m[mark(part[0])] = append(m[mark(part[0])], rest[:hashLength])
		}
	}
	return m
}
