package recording

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

// itself is a level that only narrows the one before it.
const itself = "self::*"

// maxLevels is a target and the four that may enclose it.
const maxLevels = 5

func byText(field func(*v1alpha1.Locator) *string) callHandler {
	return func(c *invocation) object {
		var level v1alpha1.Locator
		*field(&level), level.Match = c.matching(c.argument("text", aText, aPattern))
		return c.below(c.on, level)
	}
}

// locatorCalls are those that name an element.
var locatorCalls = map[string]callHandler{
	"getbyrole":        (*invocation).byRole,
	"getbytext":        byText(func(l *v1alpha1.Locator) *string { return &l.Text }),
	"getbylabel":       byText(func(l *v1alpha1.Locator) *string { return &l.Label }),
	"getbyplaceholder": byText(func(l *v1alpha1.Locator) *string { return &l.Placeholder }),
	"getbyalttext":     byText(func(l *v1alpha1.Locator) *string { return &l.AltText }),
	"getbytitle":       byText(func(l *v1alpha1.Locator) *string { return &l.Title }),
	"getbytestid":      byText(func(l *v1alpha1.Locator) *string { return &l.TestID }),
	"locator":          func(c *invocation) object { return c.filter(c.selector(c.on, c.text("selector"))) },
	"framelocator":     func(c *invocation) object { return c.selector(c.on, c.text("selector")) },
	"frame":            (*invocation).frame,
	"contentframe":     func(c *invocation) object { return c.on },
	"filter":           func(c *invocation) object { return c.filter(c.on) },
	"first":            func(c *invocation) object { return c.nth(c.on, 0) },
	"last":             func(c *invocation) object { return c.nth(c.on, -1) },
	"nth":              func(c *invocation) object { return c.nth(c.on, int32(c.argument("index", aNumber).number)) },
	"describe":         func(c *invocation) object { c.text("description"); return c.on },
}

func (c *invocation) matching(text object) (string, v1alpha1.Match) {
	exact := c.option("exact", aBoolean).yes
	switch {
	case text.kind == aText && strings.TrimSpace(text.text) == "":
		c.refuse(c.line, "%s() has no text to go by; name the element another way", c.name)
	case text.kind == aPattern:
		return text.text, v1alpha1.MatchRegex
	case exact:
		return text.text, v1alpha1.MatchExact
	}
	return text.text, v1alpha1.MatchContains
}

func (c *invocation) below(on object, level v1alpha1.Locator) object {
	if on.kind == aRefusal {
		return on
	} else if len(on.levels) == maxLevels {
		return c.refuse(c.line, "this locator has more than %d levels; keep those that tell the element apart", maxLevels)
	}
	return object{kind: aLocator, tab: on.tab, levels: append(slices.Clone(on.levels), level)}
}

func (c *invocation) byRole() object {
	level := v1alpha1.Locator{Role: c.text("role")}
	name := c.option("name", aText, aPattern)
	if name.text == "" {
		name = object{}
	}
	level.Name, level.Match = c.matching(name)
	found := c.below(c.on, level)
	if rank := c.option("level", aNumber); rank.kind == aNumber {
		return c.below(found, v1alpha1.Locator{XPath: fmt.Sprintf("self::*[@aria-level=%[1]d or self::h%[1]d and not(@aria-level)]", int(rank.number)), Match: v1alpha1.MatchContains})
	}
	return found
}

var cssQuotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\a `)

func (c *invocation) frame() object {
	return c.below(c.on, v1alpha1.Locator{CSS: `:is(iframe, frame)[name="` + cssQuotes.Replace(c.text("name")) + `"]`, Match: v1alpha1.MatchContains})
}

// narrow changes the last level if that is free, and else one that is added for it.
func (c *invocation) narrow(on object, free func(v1alpha1.Locator) bool, change func(*v1alpha1.Locator)) object {
	if on.kind == aPage {
		return c.refuse(c.line, "%s() needs a locator before it; add one", c.name)
	}
	if len(on.levels) == 0 || !free(on.levels[len(on.levels)-1]) {
		on = c.below(on, v1alpha1.Locator{XPath: itself, Match: v1alpha1.MatchContains})
	}
	if on.kind != aRefusal {
		on.levels = slices.Clone(on.levels)
		change(&on.levels[len(on.levels)-1])
	}
	return on
}

func (c *invocation) nth(on object, n int32) object {
	return c.narrow(on, func(l v1alpha1.Locator) bool { return l.Nth == nil }, func(l *v1alpha1.Locator) { l.Nth = &n })
}

func (c *invocation) filter(on object) object {
	if text := c.option("hastext", aText, aPattern); text.text != "" {
		on = c.withText(on, text)
	}
	if visible := c.option("visible", aBoolean); visible.yes {
		return c.visible(on)
	} else if visible.kind == aBoolean {
		return c.refuse(c.line, "a step cannot act on a hidden element; remove it")
	}
	return on
}

// visible adds a level under Rote's own rules, where nth counts only what shows.
func (c *invocation) visible(on object) object { return c.below(on, v1alpha1.Locator{XPath: itself}) }

// withText adds hasText. A level has one rule for all its texts, so a pattern shares it only with no other.
func (c *invocation) withText(on, text object) object {
	return c.narrow(on, func(l v1alpha1.Locator) bool {
		worded := l.Name+l.Label+l.Text+l.Placeholder+l.AltText+l.Title+l.TestID != ""
		return l.Nth == nil && l.HasText == "" && l.Match != "" && (!worded || (text.kind == aPattern) == (l.Match == v1alpha1.MatchRegex))
	}, func(l *v1alpha1.Locator) {
		if l.HasText = text.text; text.kind == aPattern {
			l.Match = v1alpha1.MatchRegex
		}
	})
}

func wholeText(text string) object {
	return object{kind: aPattern, text: `^\s*` + strings.Join(strings.Fields(regexp.QuoteMeta(text)), `\s+`) + `\s*$`}
}

func (c *invocation) target(on object) *v1alpha1.Target {
	levels := on.levels
	if n := len(levels); n > 1 && levels[n-1] == (v1alpha1.Locator{XPath: itself}) {
		levels = levels[:n-1]
	}
	if len(levels) == 0 {
		return nil
	}
	target := &v1alpha1.Target{Locator: levels[len(levels)-1]}
	target.Within = append(target.Within, levels[:len(levels)-1]...)
	return target.DeepCopy()
}
