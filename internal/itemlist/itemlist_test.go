package itemlist

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	utf "golang.org/x/text/encoding/unicode"
)

const plain = "account,Billing City\n00123,Köln\n7,\"a\nb\"\n"

func fields(list *List) string {
	var lines []string
	for _, item := range list.Items {
		text, _ := json.Marshal(item.Fields)
		lines = append(lines, item.Name+"="+string(text))
	}
	return strings.Join(lines, " ")
}

func TestEverySpellingOfASheetGivesTheSameItems(t *testing.T) {
	const want = `00123={"account":"00123","billing_city":"Köln"} 7={"account":"7","billing_city":"a\nb"}`
	wide := func(order utf.Endianness, mark utf.BOMPolicy) string {
		text, _ := utf.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(plain, ",", "\t"))
		return text
	}
	for name, text := range map[string]string{
		"plain": plain, "BOM": "\ufeff" + plain, "no last break": strings.TrimSpace(plain),
		"CRLF": strings.ReplaceAll(plain, "\n", "\r\n"), "CR": strings.ReplaceAll(plain, "\n", "\r"),
		"semicolons": strings.ReplaceAll(plain, ",", ";"), "spaces": strings.ReplaceAll(plain, ",", " , "),
		"sep":    "\ufeffsep=:\r\n" + strings.ReplaceAll(plain, ",", ":"),
		"UTF-16": wide(utf.LittleEndian, utf.UseBOM), "UTF-16BE": wide(utf.BigEndian, utf.UseBOM), "UTF-16 unmarked": wide(utf.LittleEndian, utf.IgnoreBOM),
		"Windows": strings.ReplaceAll(plain, "ö", "\xf6"),
		"headers": strings.Replace(plain, "account,Billing City", " ACCOUNT ,\"billing\n  city\"", 1),
		"empties": "\n,,\naccount,billing_city,\n00123,Köln,\n,,\n \n7,\"a\nb\"\n,\n",
		"as text": strings.Replace(plain, "00123", `="00123"`, 1),
		"JSON":    `[{"account": "00123", "billing_city": "Köln"}, {"account": "7", "billing_city": "a\nb"}]`,
		"lines":   `{"account": "00123", "billing_city": "Köln"}` + "\r\n\r\n" + `{"account": "7", "billing_city": "a\nb"}`,
	} {
		if list, err := Parse([]byte(text), "Account"); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := fields(list); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestLongNumbersKeepTheirDigits(t *testing.T) {
	list, err := Parse([]byte(`[{"name": 12345678901234567890123, "n": 2.50, "deep": [{"id": 9007199254740993}]}, 42]`), "")
	const want = `12345678901234567890123={"deep":[{"id":"9007199254740993"}],"n":2.50,"name":"12345678901234567890123"} 42={"name":42}`
	if err != nil || fields(list) != want {
		t.Fatalf("got %v, %v", list, err)
	}
}

func TestFaultsArePlaced(t *testing.T) {
	many := []string{"name"}
	for i := range MaxItems + 1 {
		many = append(many, fmt.Sprint(i))
	}
	if list, err := Parse([]byte(strings.Join(many[:MaxItems+1], "\n")), ""); err != nil || len(list.Items) != MaxItems {
		t.Errorf("a full list: %v", err)
	}
	for text, want := range map[string]string{
		"x,Name\n\"1\n2\",a\n\n3,a\n":      `row 4, column B (Name): "a" is also the name of row 2`,
		"name\nK\u00f6ln\nKo\u0308ln":      "is also the name of row 2",
		"name,x\n,1\n":                     "row 2, column A (name): the item has no name",
		"name,x\na,1,2\n":                  "row 2, column C: the column has no header",
		"name,x\na,1\nb,\"2\nc,3\n":        "row 3, column B: a quotation mark",
		"id,x\n1,2\n":                      `row 1 has no column "name"`,
		"name,Due date,due_date\n":         `row 1, column C: "due_date" is also the header of column B`,
		"name,x\na,1\nTotal:,1":            "row 3, column A (name): \"Total:\" looks like a sum",
		"name\n1.23457E+15\n":              "a spreadsheet has rounded",
		"name\n":                           "no items",
		"[]":                               "no items",
		"PK\x03\x04":                       "workbook",
		"[{\"name\": \"a\"},\n {\"x\" 1}]": "line 2, column 7",
		`[{"name": "a"}, {"id": 1}]`:       `item 2 has no field "name"`,
		`[{"name": ["a"]}]`:                `item 1, field "name": the item has no name`,
		strings.Join(many, "\n"):           "more than 10000 items",
	} {
		if _, err := Parse([]byte(text), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"name,x\na,\"1\n2\"\n", "sep=;\nname;x\n=\"01\";2", `[{"name": 1e999}, "b"]`, "\xff\xfen\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		list, err := Parse(data, "")
		if err != nil {
			return
		}
		for i := range list.Items {
			item := &list.Items[i]
			if _, err := json.Marshal(item.Fields); err != nil || item.Name == "" || list.Find(item.Name) != item {
				t.Fatalf("%+v: %v", item, err)
			}
		}
	})
}
