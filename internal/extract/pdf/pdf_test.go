package pdf

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

const invoice = "Invoice INV-007\nDue 4 March 2026\nOffice coffee 2 × €17.25\nGröße Überweisung 1 × €1,200.00\nTotal €1,234.50\n"

func sample(t testing.TB, name string) []byte {
	t.Helper()
	file, err := os.ReadFile("testdata/" + name + ".pdf")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestFilesOfRealWriters(t *testing.T) {
	for _, name := range []string{"chrome", "cairo", "reportlab", "rc4-40", "rc4-128", "aes-128", "aes-256"} {
		want := invoice
		if name == "reportlab" {
			// Its total is the value of a form's field.
			want = strings.Replace(want, "Total €", "Total ", 1)
		}
		if got, err := Text(t.Context(), sample(t, name), 1000); got != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

// drawing is a file of one page. Its content is also the form /X.
func drawing(header, content string) []byte {
	return fmt.Appendf(nil, `%%PDF-1.4
1 0 obj <</Pages 2 0 R>> endobj
2 0 obj <</Kids [3 0 R] /Resources <</XObject <</X 4 0 R>> /Font <</F <</BaseFont/Helvetica /Encoding <</Differences [1/Euro/eacute/fi/uni0416/g7]>>>>>>>>>> endobj
3 0 obj <</Contents 4 0 R>> endobj
4 0 obj <</Subtype/Form %s>> stream
%s
endstream endobj
trailer <</Root 1 0 R /Size 99999999999>>`, header, content)
}

func showing(operators string) []byte { return drawing("", "BT /F 10 Tf "+operators+" ET") }

func TestLayout(t *testing.T) {
	for operators, want := range map[string]string{
		`[(T) 80 (otal) -300 (12)] TJ`:                         "Total 12\n",
		`(12) Tj 3 Ts (1) Tj`:                                  "12 1\n",
		`(Sum) Tj 0.3 0 Td (Sum) Tj`:                           "Sum\n",
		`12 TL (a\(\051) Tj (b) ' 1 0 <63> "`:                  "a()\nb\nc\n",
		`(\1\2\3\4\5) Tj`:                                      "€éfiЖ\ufffd\n",
		`/Span <</ActualText (one)>> BDC (xy) Tj EMC (!) Tj`:   "one!\n",
		"BI /W 1 ID \xff(\x00 EI\x80\x81 EI (after this) Tj  ": "after this\n",
	} {
		if got, err := Text(t.Context(), showing(operators), 1000); got != want {
			t.Errorf("%q: got %q, %v; want %q", operators, got, err, want)
		}
	}
	updated := append(showing("(old) Tj"), "\n4 0 obj <<>> stream\nBT /F 10 Tf (new) Tj ET\nendstream endobj"...)
	if got, err := Text(t.Context(), updated, 1000); got != "new\n" {
		t.Errorf("an updated file: got %q, %v", got, err)
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	var bomb bytes.Buffer
	packer, _ := zlib.NewWriterLevel(&bomb, zlib.BestSpeed)
	_, _ = packer.Write(make([]byte, maxStream+1))
	_ = packer.Close()
	for want, file := range map[string][]byte{
		"with a password":  sample(t, "password"),
		"cut short":        sample(t, "chrome")[:5000],
		"no text":          showing(""),
		"draws itself":     showing("/X Do"),
		"nest too deeply":  showing(strings.Repeat("[", 100_000)),
		"page is missing":  bytes.Replace(showing("(a) Tj"), []byte("[3 0 R]"), []byte("[2 0 R]"), 1),
		"cannot be decode": drawing("/Filter/FlateDecode", "x\x9c\xff\xff"),
		`"LZWDecode"`:      drawing("/Filter/LZWDecode", "x"),
		"too much content": drawing("/Filter/FlateDecode", bomb.String()),
		"too much text":    showing("(" + strings.Repeat("a", 1001) + ") Tj"),
	} {
		if got, err := Text(t.Context(), file, 1000); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.40q, %v; want an error with %q", got, err, want)
		}
	}
}

func TestReadingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Text(ctx, sample(t, "chrome"), 1000); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(showing(`[(T) 80 <6f>] TJ /Span <</ActualText (one)>> BDC (\1) ' EMC BI ID x EI q 1 0 0 1 2 2 cm Q`))
	f.Add(drawing("/Type/ObjStm /N 1 /First 4", "3 0 <</Contents 4 0 R>>"))
	f.Add(bytes.Replace(showing("1 beginbfrange <00> <09> <0041> endbfrange <0001> Tj"), []byte("/BaseFont"),
		[]byte("/ToUnicode 4 0 R /DescendantFonts [<</W [1 [5] 2 4 6]>>] /BaseFont"), 1))
	f.Fuzz(func(t *testing.T, file []byte) {
		defer func() {
			if cause := recover(); cause != nil {
				if _, meant := cause.(abort); !meant {
					panic(cause)
				}
			}
		}()
		_, _ = read(t.Context(), file, 1000)
	})
}
