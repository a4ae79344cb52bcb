package recording

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

var (
	// selectorName finds what a selector calls its element: an id, or an attribute that names it.
	selectorName = regexp.MustCompile(`#([\pL_][\pL\pN_-]*)|[\[@](?:name|id|placeholder|aria-label|data-[\w-]+|formcontrolname|autocomplete)\s*[*^$]?=\s*["']?([^"'\]]+)|type\s*=\s*["']?(password|email|search|tel|date)`)
	camelHump    = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	secretWords  = regexp.MustCompile(`passw|passcode|passphrase|secret|credential|apikey|kennwort|contrasena|mot de passe|wachtwoord|losenord|salasana|hasło|пароль|密码|密碼|パスワード|暗証|비밀번호|كلمة المرور|סיסמה|` +
		`\b(pass|pwd?|psw|pin|token|t?otp|mfa|2fa|cv[cv]2?|ssn|iban|senha|clave|heslo|parola|sifre|authorization|cookie|` +
		`(api|access|private|license|licence) key|(security|verification|recovery|backup|access|auth|authentication|one time) (code|answer)|card number|cardnumber|cc (number|csc)|social security)\b`)
	fillerWords = strings.Fields("a an the your please enter type here select choose input field txt required optional")
)

// labelsOf lists what a step's targets call their element, best first.
func labelsOf(step *v1alpha1.Step) []string {
	if step.Target == nil {
		return nil
	}
	var words, selectors []string
	for _, t := range append([]v1alpha1.Target{*step.Target}, step.Alternatives...) {
		words = append(words, t.Label, t.Name, t.Placeholder, t.Title, t.AltText, t.TestID, t.Text)
		for _, match := range slices.Backward(selectorName.FindAllStringSubmatch(t.CSS+" "+t.XPath, -1)) {
			selectors = append(selectors, match[1]+match[2]+match[3])
		}
		selectors = append(selectors, t.HasText)
	}
	if n := len(step.Target.Within); n > 0 {
		selectors = append(selectors, step.Target.Within[n-1].HasText)
	}
	return slices.DeleteFunc(append(words, selectors...), func(label string) bool { return label == "" })
}

// wordsOf splits a label into words in lower case, with no accents on Latin letters.
func wordsOf(label string) []string {
	var latin bool
	bare := strings.Map(func(r rune) rune {
		if latin && unicode.Is(unicode.Mn, r) {
			return -1
		}
		latin = unicode.Is(unicode.Latin, r)
		return unicode.ToLower(r)
	}, norm.NFD.String(camelHump.ReplaceAllString(label, "$1 $2")))
	return strings.FieldsFunc(strings.ReplaceAll(norm.NFC.String(bare), "ß", "ss"), func(r rune) bool { return !inWord(r) })
}

func looksSecret(labels ...string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return secretWords.MatchString(strings.Join(wordsOf(label), " ")) })
}

// giveName names an input after its field, in words that hold no input's value.
func (c *compiler) giveName(in *input) {
	base := in.fallback
	if in.secret && in.field != nil {
		base = "password"
	}
	for _, label := range in.labels {
		if name := nameFrom(c.withoutEchoes(label)); name != "" {
			base = name
			break
		}
	}
	if in.secret && strings.EqualFold(base, in.value) {
		base = "credential"
	}
	if in.asserted {
		base = "expected_" + base
	}
	if script.CheckName(base) != nil {
		base = base[:min(len(base), 50)] + "_value"
	}
	in.name = base
	// ROTE_INPUT_* tells names apart by their letters and digits alone.
	key := func() string { return strings.ReplaceAll(in.name, "_", "") }
	for n := 2; c.names[key()]; n++ {
		in.name = base + "_" + strconv.Itoa(n)
	}
	c.names[key()] = true
}

func nameFrom(label string) string {
	const mostWords, longestWord = 4, 20
	words := slices.DeleteFunc(wordsOf(label), func(word string) bool {
		return len(word) > longestWord || slices.Contains(fillerWords, word) || strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII })
	})
	for len(words) > 0 && unicode.IsDigit(rune(words[0][0])) {
		words = words[1:]
	}
	name := strings.ReplaceAll(strings.Join(words[:min(len(words), mostWords)], "_"), "e_mail", "email")
	if len(name) < 2 {
		return ""
	}
	return name[:min(len(name), 40)]
}

func (c *compiler) withoutEchoes(text string) string {
	for _, e := range slices.Backward(c.echoesIn(text, place{syntax: plainText})) {
		text = text[:e.start] + " " + text[e.end:]
	}
	return text
}
