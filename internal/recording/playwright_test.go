package recording

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

// lowered gives a recording's steps, one to a line, without quotes and without the usual rule for matching.
func lowered(t *testing.T, file, text string) string {
	t.Helper()
	flow, err := ParsePlaywright(file, text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	var lines []string
	for _, step := range flow.Steps {
		encoded, _ := json.Marshal(step.Step)
		lines = append(lines, strings.NewReplacer(`,"match":"contains"`, "", `"action":`, "", `\"`, "'", `"`, "", `\u003e`, ">").Replace(string(encoded)))
	}
	return strings.Join(lines, "\n")
}

var playwrightForms = []struct{ python, javaScript, want string }{
	{`page.click("text=Sign in")`, `await page.click('text=Sign in')`, `{click,target:{text:Sign in}}`},
	{`page.fill('input[name="q"]', "a\tb\u00e9")`, `await page.fill('input[name="q"]', 'a\tb\u{e9}');`, `{fill,target:{css:input[name='q']},value:a\tbé}`},
	{`page.click('tr:has-text("May") td.file >> "PDF" >> nth=1')`, "await page.locator('tr', { hasText: 'May' })\n  .locator('td.file')\n  .getByText('PDF', { exact: true }).nth(1).click()",
		`{click,target:{text:PDF,nth:1,match:exact,within:[{css:tr,hasText:May},{css:td.file}]}}`},
	{`page.click(":nth-match(button:has-text('Go'), 2)")`, `page.locator("button").filter({hasText: "Go"}).nth(1).click()`, `{click,target:{css:button,hasText:Go,nth:1}}`},
	{`page.frame_locator("#f").get_by_label(re.compile(r"^a\d", re.IGNORECASE)).last.check()`, `await page.locator('#f').contentFrame().getByLabel(/^a\d/i).last().check();`,
		`{check,target:{label:(?i)^a\\d,nth:-1,match:regex,within:[{css:#f}]}}`},
	{`page.get_by_role("row", name="A").filter(has_text=re.compile("b$")).hover()`, `await page.getByRole('row', { name: 'A' }).filter({ hasText: /b$/ }).hover();`,
		`{hover,target:{xpath:self::*,hasText:b$,match:regex,within:[{role:row,name:A}]}}`},
	{`page.locator("//a").click(button="right", modifiers=["Alt"], position={"x":3,"y":4})`, `await page.click('xpath=//a', {button: 'right', modifiers: ['Alt'], position: {x: 3, y: 4},});`,
		`{click,target:{xpath://a},button:right,modifiers:[Alt],position:{left:3,top:4}}`},
	{"with page.expect_navigation():\n  with page.expect_popup() as info:\n    page.click('a')\ntab = info.value\ntab.keyboard.press('Tab')\ntab.close()",
		"const [tab] = await Promise.all([page.waitForEvent('popup'), page.waitForNavigation(/*{ url: 'x' }*/), page.click('a')]);\nawait tab.keyboard.press('Tab')\nawait tab.close()",
		"{click,target:{css:a},opensTab:tab2}\n{press,value:Tab,tab:tab2}\n{closeTab,tab:tab2}"},
	{"with page.expect_download() as d:\n  with page.expect_popup() as p:\n    page.click('a')\n  page1 = p.value\nfile = d.value\nfile.save_as('x/' + file.suggested_filename)\npage1.close()",
		"const page1Promise = page.waitForEvent('popup');\nconst downloadPromise = page.waitForEvent('download');\nawait page.click('a');\nconst page1 = await page1Promise;\nconst d = await downloadPromise;\nawait page1.close();",
		"{download,target:{css:a}}"},
	{"with page.expect_popup() as opening: page.click('a')\nopening.value.click('b')", "const opening = page.waitForEvent('popup');\nawait page.click('a');\nconst tab = await opening;\nawait tab.click('b');",
		"{click,target:{css:a},opensTab:tab2}\n{click,target:{css:b},tab:tab2}"},
	{"page.once('dialog', lambda d: d.accept('Yes'))\npage.click('a')\npage.click('b')", "page.once('dialog', async (d: Dialog) => { console.log(`${d.message()}`); await d.accept('Yes') });\npage.click('a')\npage.click('b')",
		"{click,target:{css:a},dialog:{accept:true,text:Yes}}\n{click,target:{css:b}}"},
	{"HOME: str = 'https://a.test/' 'x'\npage.pause(); time.sleep(2)\npage1.goto(HOME)", "const HOME: string = `https://a.test/x`;\nawait page.screenshot({path: name()});\nawait page1.goto(HOME);",
		"{newTab,value:https://a.test/x,opensTab:tab2}"},
	{"page.click('#f')\npage.set_input_files('#f', ['a.pdf', 'b.pdf'])", "await page.setInputFiles('#f', ['a.pdf', 'b.pdf']);", "{upload,target:{css:#f},values:[a.pdf,b.pdf]}"},
	{`expect(page.get_by_test_id("x")).not_to_be_checked(timeout=60000)`, `await expect(page.getByTestId('x')).not.toBeChecked({timeout: 60_000});`, "{assert,target:{testId:x},expect:{checked:false},timeout:1m0s}"},
	{`expect(page.locator("ul")).to_match_aria_snapshot("- list:\n  - listitem")`, "// await expect(page.locator('ul')).toMatchAriaSnapshot(`\n//   - list:\n//     - listitem\n//   `);\n// A remark",
		`{assert,target:{css:ul},expect:{aria:- list:\n  - listitem}}`},
}

func TestBothLanguagesGiveTheSameSteps(t *testing.T) {
	for _, c := range playwrightForms {
		for file, text := range map[string]string{"a.py": c.python, "a.ts": c.javaScript} {
			for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n"} {
				if got := lowered(t, file, strings.TrimPrefix(saved, "\ufeff")); got != c.want {
					t.Errorf("%s\ngives\n%s\nwant\n%s", saved, got, c.want)
				}
			}
		}
	}
}

func TestAllThatCannotBeKeptIsRefusedAtOnce(t *testing.T) {
	for file, lines := range map[string][][2]string{
		"a.py": {
			{"def test_a(page):", ""}, {"\tfor n in range(3):", "a loop"}, {"\t\tpage.click('a', force=True)", "option force"}, {"\tif page.url: pass", "a branch"},
			{"\tpage.fill('a', f'{n} hush')", "has to be run"}, {"\tpage.fill('a', os.environ['hush'])", "os has no value"}, {"\tpage.evaluate('hush')", "evaluate() has no step"},
			{"\tpage.click('a:near(b)')", "this selector"}, {"\tpage.type('a', 'hush')", "use fill()"}, {"\tprint(page.click('a'))", "print() has no step"},
			{"\tpage.goto('a', 'hush')", "an argument that would be lost"}, {"\tassert 'hush' in page.url", "state any check with expect"},
			{"def test_b(page):", "second test"}, {"\texpect(page.locator('a')).not_to_have_text('hush')", "is false"}, {"def helper(): pass", "nothing calls helper"},
		},
		"a.js": {
			{"test.use({...devices['iPhone 13'],", "phone"}, {"  storageState: 'hush.json'});", "option storageState"}, {"test('a', async ({page}) => {", ""},
			{"  while (true) {", "a loop"}, {"    await page.fill('a', `hush${n}`) }", "has to be run"}, {"  await page.fill('a', 'hush' + 1);", "has to be run"},
			{"  await page.locator('a').filter({has: page.locator('b')}).click();", "option has"}, {"  await page.selectOption('a', {index: 1});", "option index"},
			{"  page.on('dialog', d => { page.click('a'); d.accept() });", "only accept or dismiss"}, {"});", ""}, {"test('b', () => {});", "second test"},
		},
	} {
		text := ""
		for _, line := range lines {
			text += line[0] + "\n"
		}
		_, err := ParsePlaywright(file, text)
		refused, ok := errors.AsType[*RefusedError](err)
		if !ok || strings.Contains(err.Error(), "hush") {
			t.Fatalf("%s: got %v", file, err)
		}
		said := map[int]string{}
		for _, note := range refused.Notes {
			said[note.Line] += note.Text
		}
		for i, line := range lines {
			if !strings.Contains(said[i+1], line[1]) || line[1] == "" && said[i+1] != "" {
				t.Errorf("%s:%d: got %q, want %q", file, i+1, said[i+1], line[1])
			}
		}
	}
}

func TestBrokenAndDeepFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"\npage.click('a'":                   ":2: this ( is never closed",
		"page.click('a)\n":                   ":1: this text has no closing quote",
		strings.Repeat("(", 1<<20):           "nests more than 50 deep",
		"page" + strings.Repeat(".a", 1<<19): "has to be run",
		strings.Repeat("lambda: ", 1<<16):    ":1: ",
		"":                                   "no steps",
	} {
		for _, file := range []string{"a.py", "a.js"} {
			if _, err := ParsePlaywright(file, text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s with %.20q: got %v, want %s", file, text, err, want)
			}
		}
	}
}

func FuzzPlaywright(f *testing.F) {
	for _, c := range playwrightForms {
		f.Add(c.python)
		f.Add(c.javaScript)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"a.py", "a.js"} {
			flow, err := ParsePlaywright(file, text)
			if err == nil {
				_, err = Compile(flow, Options{SuccessText: "Done"})
			}
			if _, refused := errors.AsType[*RefusedError](err); err != nil && !refused {
				t.Errorf("%s: %v", file, err)
			}
		}
	})
}
