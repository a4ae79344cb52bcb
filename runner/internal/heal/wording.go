package heal

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// wording is a name in the forms in which names are compared.
type wording struct {
	// plain is its words, with no case, punctuation or count.
	plain string
	// meant is its words with no filler, each synonym as the first of its line, sorted.
	meant []string
}

var (
	// count is a number that says how many there are today, as in "Inbox (3)".
	count  = regexp.MustCompile(`\(\d+\+?\)`)
	number = regexp.MustCompile(`\d+`)
	// dotted are the marks that do not part a word, as in "U.S." and "don't".
	dotted = strings.NewReplacer(".", "", "'", "", "’", "")
)

func wordsOf(text string) []string {
	text = strings.ToLower(text)
	if strings.Contains(text, "(") {
		text = count.ReplaceAllString(text, " ")
	}
	words := strings.FieldsFunc(dotted.Replace(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	if len(words) == 0 {
		return strings.Fields(text) // An arrow or a cross is a name too.
	}
	return words
}

func read(text string) wording {
	words, v := wordsOf(text), known()
	w := wording{plain: strings.Join(words, " ")}
	for rest := words; len(rest) > 0; {
		word, length := rest[0], 1
		if len(word) > 3 && !strings.HasSuffix(word, "ss") {
			word = strings.TrimSuffix(word, "s")
		}
		for n := min(longestPhrase, len(rest)); n > 0; n-- {
			if meaning, ok := v.meaning[strings.Join(rest[:n], " ")]; ok {
				word, length = meaning, n
				break
			}
		}
		// "Change" is a verb where it leads, and "To" is the other end of "From".
		if leads := len(rest) == len(words); leads && word == "to" {
			w.meant = append(w.meant, "until")
		} else if length > 1 || !v.filler[rest[0]] || leads && word == "edit" || len(words) == 1 {
			w.meant = append(w.meant, word)
		}
		rest = rest[length:]
	}
	slices.Sort(w.meant)
	w.meant = slices.Compact(w.meant)
	return w
}

func (w wording) empty() bool { return w.plain == "" }

// same reports names with the same words. Spacing parts digits only.
func (w wording) same(other wording) bool {
	return !w.empty() && (w.plain == other.plain ||
		len(w.plain) != len(other.plain) && strings.ReplaceAll(w.plain, " ", "") == strings.ReplaceAll(other.plain, " ", "") && slices.Equal(w.numbers(), other.numbers()))
}

// alike reports names that differ in synonyms, filler and the order of their words at most.
func (w wording) alike(other wording) bool {
	// "Savings to checking" is not "Checking to savings".
	ordered := strings.Contains(w.plain, " to ") && strings.Contains(other.plain, " to ") && !strings.HasPrefix(other.plain, strings.Fields(w.plain)[0]) && len(w.meant) > 1 &&
		slices.Contains(strings.Fields(other.plain), strings.Fields(w.plain)[0])
	return w.same(other) || len(w.meant) > 0 && slices.Equal(w.meant, other.meant) && !ordered && slices.Equal(w.numbers(), other.numbers())
}

// holds reports a name that has lost words at its end, or gained some that take no side.
func (w wording) holds(now wording) bool {
	return len(w.meant) > 0 && len(now.meant) > 0 && (len(without(w.meant, now.meant)) == 0 && !w.narrowed(now) || strings.HasPrefix(w.plain, now.plain+" "))
}

// narrowed reports a name that has come to take a side, as "Street" has in "Old street".
func (w wording) narrowed(now wording) bool {
	return slices.ContainsFunc(without(now.meant, w.meant), func(word string) bool { return len(known().sides[word]) > 0 })
}

func (w wording) numbers() []string {
	if !strings.ContainsAny(w.plain, "0123456789") {
		return nil
	}
	return number.FindAllString(w.plain, -1)
}

// opposes reports a negation, an opposite, or a word that makes another thing of a name.
func (w wording) opposes(other wording) bool {
	v, lost, gained := known(), without(w.meant, other.meant), without(other.meant, w.meant)
	if slices.ContainsFunc(slices.Concat(lost, gained), func(word string) bool {
		return word == "not" || v.qualifier[word] && len(lost) < len(w.meant)
	}) {
		return true
	}
	for _, old := range lost {
		if slices.ContainsFunc(gained, func(word string) bool { return opposite(old, word) }) {
			return true
		}
	}
	// "Save" is not "Save and publish".
	return len(lost) == 0 && slices.ContainsFunc(gained, func(word string) bool {
		return isVerb(word) && slices.ContainsFunc(w.meant, isVerb)
	})
}

// isVerb reports a word of the first choice, which is that between actions.
func isVerb(word string) bool {
	return slices.ContainsFunc(known().sides[word], func(s side) bool { return s.choice == 0 })
}

// isKnown reports a word of the vocabulary, which is no one's name.
func isKnown(word string) bool { return known().meaning[word] != "" || len(known().sides[word]) > 0 }

func opposite(a, b string) bool {
	for _, prefix := range []string{"un", "de", "dis", "non", "in"} {
		if a == prefix+b || b == prefix+a {
			return true
		}
	}
	sides := known().sides
	return slices.ContainsFunc(sides[a], func(one side) bool {
		return slices.ContainsFunc(sides[b], func(other side) bool { return one.choice == other.choice && one.side != other.side })
	})
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(one string) bool { return slices.Contains(some, one) })
}

// overlap is the share of two sets that they have in common, from 0 to 1.
func overlap(a, b []string) float64 {
	if len(a) == 0 || len(b) == 0 {
		return 0
	}
	return 2 * float64(shared(a, b)) / float64(len(a)+len(b))
}

func shared(a, b []string) (n int) {
	for _, one := range a {
		if slices.Contains(b, one) {
			n++
		}
	}
	return n
}
