// Package pdf reads the text of a PDF, line by line as it is laid out.
//
// A file comes from a site, so no size or offset in it is believed: objects are found by
// scanning, and all work is charged to one budget. Libraries that allocate what a file
// asks for can end the process in a way that Go cannot recover from.
package pdf

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// The limits of one file.
const (
	MaxSize = 64 << 20
	// maxDecoded counts the bytes of streams, each time that one is used.
	maxDecoded = 128 << 20
	// maxKept counts objects, the entries of fonts' tables, and the runs of text on a page.
	maxKept  = 2_000_000
	maxDepth = 32
)

var (
	// ErrTooLarge is the cause of every error for a file that is past a limit.
	ErrTooLarge = errors.New("it is too large")
	errDamaged  = errors.New("it is a damaged PDF")
	errNoText   = errors.New("it is a PDF with no text, such as a scan")
)

// abort carries an error out of the parser's recursion, to Text.
type abort struct{ error }

func damaged(what string) { panic(abort{fmt.Errorf("%w: %s", errDamaged, what)}) }

// budget is what a file may still use.
type budget struct {
	ctx                 context.Context
	decoded, kept, text int
	steps               int
}

func (b *budget) spend(left *int, amount int, what string) {
	if *left -= amount; *left < 0 {
		panic(abort{fmt.Errorf("%w: it has too much %s", ErrTooLarge, what)})
	}
	b.step()
}

func (b *budget) keep() { b.spend(&b.kept, 1, "structure") }

func (b *budget) step() {
	if b.steps++; b.steps%256 == 0 && b.ctx.Err() != nil {
		panic(abort{context.Cause(b.ctx)})
	}
}

// Text returns a PDF's text, of at most maxText bytes. A character that its font does not name is U+FFFD.
func Text(ctx context.Context, file []byte, maxText int) (text string, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abort:
			err = cause.error
		default:
			err = fmt.Errorf("it is a PDF that cannot be read: %v", cause)
		}
	}()
	return read(ctx, file, maxText)
}

func read(ctx context.Context, file []byte, maxText int) (string, error) {
	d := open(&budget{ctx: ctx, decoded: maxDecoded, kept: maxKept, text: maxText}, file)
	var out strings.Builder
	d.eachPage(d.dict(d.trailer["Root"])["Pages"], nil, 0, func(page, resources dict) {
		layOut(&out, d.runsOf(page, resources))
	})
	if strings.Trim(out.String(), " \n\ufffd") == "" {
		return "", errNoText
	}
	return out.String(), nil
}

func (d *document) eachPage(node any, resources dict, depth int, visit func(page, resources dict)) {
	page := d.dict(node)
	if d.keep(); page == nil || depth > maxDepth {
		damaged("a page is missing")
	}
	if own := d.dict(page["Resources"]); own != nil {
		resources = own
	}
	if page["Kids"] == nil {
		visit(page, resources)
	}
	for _, kid := range d.list(page["Kids"]) {
		d.eachPage(kid, resources, depth+1, visit)
	}
}
