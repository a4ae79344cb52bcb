package script

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rote.dev/rote/api/v1alpha1"
)

// matches reports whether a result is the wanted one. A want that starts with ! is a part of an error.
func matches(got string, err error, want string) bool {
	if message, fails := strings.CutPrefix(want, "!"); fails {
		return err != nil && strings.Contains(err.Error(), message)
	}
	return err == nil && got == want
}

func TestExpandURL(t *testing.T) {
	for _, c := range []struct{ template, value, want string }{
		{"https://a.test/x/{{ v }}?q={{ v }}#{{ v }}", "a b/&#?", "https://a.test/x/a%20b%2F%26%23%3F?q=a%20b%2F%26%23%3F#a%20b%2F%26%23%3F"},
		{"https://a.test/x/{{ v }}/delete", "..", "!only dots"},
		{"https://a.test/x/.{{ v }}", ".", "!only dots"},
		{"https://a.test/x/{{ v }}/delete", "", "!is empty"},
		{"https://a.test/?q={{ v }}", "", "https://a.test/?q="},
		{"{{ v }}", "https://a.test/x?y=1", "https://a.test/x?y=1"},
		{"{{ v }}/login", "https://a.test/", "https://a.test/login"},
		{"{{ v }}/login", "https://a.test/?x=", "!cannot hold"},
		{"https://{{ v }}.a.test/", "shop-1", "https://shop-1.a.test/"},
		{"https://{{ v }}.a.test/", "b.test/", "!part of the host"},
		{"https://{{ v }}/x", "a.test:8080", "https://a.test:8080/x"},
		{"https://a.test:{{ v }}/x", "1@b.test", "!part of the host"},
		{"https://a.test{{ v }}", ".b.test", "!must start with /"},
		{"https://a.test{{ v }}/x", ".b.test", "!part of the host"},
		{"https://a.test{{ v }}", "/x y/z?", "https://a.test/x%20y/z%3F"},
		{"https://{{ password }}.a.test/", "", "!is a secret"},
	} {
		got, err := scopeOf(t, map[string]any{"v": c.value}).ExpandURL(c.template)
		if !matches(got.Value, err, c.want) {
			t.Errorf("%s with %q: got %q, %v; want %q", c.template, c.value, got.Value, err, c.want)
		}
	}
}

func TestASecretInAnAddressIsEscapedAndNotShown(t *testing.T) {
	got, err := scopeOf(t, map[string]any{"v": "a b"}).ExpandURL("https://a.test/?key={{password}}&v={{ v }}")
	if err != nil || got.Value != "https://a.test/?key=tulip%26Marble%20wick%2F7731&v=a%20b" || got.Shown != "https://a.test/?key={{ password }}&v=a%20b" {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestAValueKeepsToItsPartOfAnAddress(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := hostile().Draw(t, "value")
		got, err := scopeOf(t, map[string]any{"v": value}).ExpandURL("https://a.test/x/-{{ v }}/y?q={{ v }}&r=1#{{ v }}")
		if err != nil {
			t.Fatal(err)
		}
		u, err := url.Parse(got.Value)
		if err != nil || u.Host != "a.test" || u.Path != "/x/-"+value+"/y" || strings.Count(u.EscapedPath(), "/") != 3 ||
			len(u.Query()) != 2 || u.Query().Get("q") != value || u.Fragment != value {
			t.Fatalf("got %s, %v", got.Value, err)
		}
	})
}

func TestLiteralGotos(t *testing.T) {
	var spec v1alpha1.ScriptSpec
	for _, address := range []string{
		"https://a.test", "https://b.test/{{ v }}", "https://c.test?q={{ v }}",
		"https://d.test{{ v }}", "https://{{ v }}.e.test/", "https://f.test:{{ v }}/", "{{ v }}/x", "file:///x",
	} {
		spec.Steps = append(spec.Steps, v1alpha1.Step{Action: v1alpha1.ActionGoto, Value: &address})
	}
	spec.Steps = append(spec.Steps, v1alpha1.Step{Action: v1alpha1.ActionFill, Value: new("https://g.test/")})
	if got, want := LiteralGotos(&spec), []string{"https://a.test", "https://b.test/", "https://c.test?q="}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// expandLocator returns the one template of a locator, expanded as an enclosing level.
func expandLocator(t interface{ Fatal(...any) }, l v1alpha1.Locator, value string) (string, error) {
	target := &v1alpha1.Target{Locator: v1alpha1.Locator{Role: "link"}, Within: []v1alpha1.Locator{l}}
	got, _, _, err := scopeOf(t, map[string]any{"v": value}).ExpandTarget(target)
	if err != nil {
		return "", err
	}
	l = got.Within[0]
	return l.CSS + l.XPath + l.Text + l.HasText, nil
}

func TestExpandTarget(t *testing.T) {
	type locator = v1alpha1.Locator
	const regex = v1alpha1.MatchRegex
	for _, c := range []struct {
		locator     locator
		value, want string
	}{
		{locator{CSS: `[data-id="{{ v }}"]`}, `1"], a`, `[data-id="1\22 ], a"]`},
		{locator{CSS: `#{{ v }} a`}, `1-2, b`, `#\31 -2\2c \20 b a`},
		{locator{CSS: `li:nth-child({{ v }})`}, "12", "li:nth-child(12)"},
		{locator{CSS: `li:nth-child({{ v }})`}, "odd", "!whole number"},
		{locator{CSS: `#a\{{ v }}`}, "x", "!backslash"},
		{locator{CSS: `[href*="{{ v }}"]`}, "", "!is empty"},
		{locator{XPath: `//a[.='No. {{ v }}']`}, `O'Neil`, `//a[.="No. O'Neil"]`},
		{locator{XPath: `//a[.="{{ v }}"]`}, `a'b"c`, `//a[.=concat('a', "'", 'b"c')]`},
		{locator{XPath: `//a[@id={{ v }}]`}, "1 or 1", `//a[@id='1 or 1']`},
		{locator{XPath: `//tr[{{ v }}]`}, "3", `//tr[3]`},
		{locator{XPath: `//tr[{{ v }}]`}, "x", "!whole number"},
		{locator{Text: `^{{ v }}?$`, Match: regex}, "$1.5", `^(?:\$1\.5)?$`},
		{locator{Text: `[{{ v }}]`, Match: regex}, "^a-z]", `[\^a\-z\]]`},
		{locator{Text: `\d{1,{{ v }}}`, Match: regex}, "3", `\d{1,3}`},
		{locator{Text: "{{ v }}"}, " ", "!is empty"},
		{locator{Text: "Item{{ v }}"}, "", "Item"},
		{locator{Text: "Order {{ v }}", Match: v1alpha1.MatchContains}, "", "!is empty"},
		{locator{Role: "row", HasText: "Order {{ v }}"}, "", "!is empty"},
	} {
		if got, err := expandLocator(t, c.locator, c.value); !matches(got, err, c.want) {
			t.Errorf("with %q: got %s, %v; want %s", c.value, got, err, c.want)
		}
	}
}

func TestATargetShowsNoSecretAndStaysATemplate(t *testing.T) {
	target := &v1alpha1.Target{Locator: v1alpha1.Locator{Role: "link", Name: "{{password}}", HasText: "{{ month }}"}}
	expanded, shown, secrets, err := scopeOf(t, sampleInputs).ExpandTarget(target)
	if err != nil || expanded.Name != password || shown.Name != "{{ password }}" || shown.HasText != "2026-11" || len(secrets) != 1 || target.HasText != "{{ month }}" {
		t.Errorf("got %+v, %+v, %v, %v", expanded, shown, secrets, err)
	}
}

func TestAValueKeepsToItsPlaceInASelector(t *testing.T) {
	cssEscape := regexp.MustCompile(`\\[0-9a-f]+ `)
	cssShape := regexp.MustCompile(`^#((?:[\pL\p{Nd}_-]|\\[0-9a-f]+ )+)\[a='((?:[^'\\\n]|\\[0-9a-f]+ )+)'\]$`)
	unescape := func(text string) string {
		return cssEscape.ReplaceAllStringFunc(text, func(escape string) string {
			code, _ := strconv.ParseInt(escape[1:len(escape)-1], 16, 32)
			return string(rune(code))
		})
	}
	xpathLiteral := regexp.MustCompile(`'[^']*'|"[^"]*"`)
	xpathShape := regexp.MustCompile(`^//a\[\.=(S|concat\(S(, S)+\))\]$`)

	rapid.Check(t, func(t *rapid.T) {
		value := hostile().Draw(t, "value") + "x"
		css, err := expandLocator(t, v1alpha1.Locator{CSS: "#{{ v }}[a='{{ v }}']"}, value)
		if m := cssShape.FindStringSubmatch(css); m == nil || unescape(m[1]) != value || unescape(m[2]) != value {
			t.Fatalf("css %s, %v", css, err)
		}

		xpath, err := expandLocator(t, v1alpha1.Locator{XPath: "//a[.='{{ v }}']"}, value)
		joined := ""
		shape := xpathLiteral.ReplaceAllStringFunc(xpath, func(literal string) string {
			joined += literal[1 : len(literal)-1]
			return "S"
		})
		if !xpathShape.MatchString(shape) || joined != value {
			t.Fatalf("xpath %s, %v", xpath, err)
		}

		pattern, err := expandLocator(t, v1alpha1.Locator{Text: "^{{ v }}{2}$", Match: v1alpha1.MatchRegex}, value)
		if re := regexp.MustCompile(pattern); err != nil || !re.MatchString(value+value) || re.MatchString(value) {
			t.Fatalf("regex %s, %v", pattern, err)
		}
	})
}
