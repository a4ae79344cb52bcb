package act

import (
	"bytes"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
)

const zipStart = "PK"

// signatures are how files of each extension start.
var signatures = map[string][]string{
	".zip": {zipStart}, ".docx": {zipStart}, ".xlsx": {zipStart, "\xd0\xcf"}, ".pptx": {zipStart}, ".odt": {zipStart}, ".ods": {zipStart},
	".png": {"\x89PNG"}, ".jpg": {"\xff\xd8"}, ".jpeg": {"\xff\xd8"}, ".gif": {"GIF8"}, ".gz": {"\x1f\x8b"},
}

// contentProblem says how a file is not what its name says, or returns "".
func contentProblem(file io.ReaderAt, size int64, name string, namedByStep bool) string {
	if size == 0 {
		return "is empty"
	}
	part := func(from, length int64) []byte {
		buffer := make([]byte, length)
		n, _ := file.ReadAt(buffer, max(from, 0)) // A short file gives what it has.
		return buffer[:n]
	}
	head, extension := part(0, 1024), strings.ToLower(path.Ext(name))
	isPage := strings.HasPrefix(http.DetectContentType(bytes.TrimPrefix(head, []byte("\ufeff"))), "text/html")
	// Old systems export a spreadsheet or a letter as HTML, which office programs open.
	office := (extension == ".xls" || extension == ".doc") && bytes.Contains(bytes.ToLower(part(0, 64<<10)), []byte("<table")) &&
		!bytes.Contains(bytes.ToLower(part(0, 64<<10)), []byte("<form"))
	markup := extension == ".html" || extension == ".htm" || (extension == ".xml" || extension == ".svg" || extension == ".md") && !isDocument(head)
	starts, known := signatures[extension]
	switch {
	case isPage && !office && !markup:
		return "is a web page, not the file; the site may want a sign-in, or may have shown an error"
	case extension == ".pdf" && !bytes.Contains(head, []byte("%PDF-")):
		return "is not a PDF" + renameHint(namedByStep)
	case extension == ".pdf" && !bytes.Contains(part(size-64<<10, 64<<10), []byte("%%EOF")):
		return "is a PDF that is cut short"
	case known && !slices.ContainsFunc(starts, func(start string) bool { return bytes.HasPrefix(head, []byte(start)) }):
		return "is not a " + extension + " file" + renameHint(namedByStep)
	}
	return ""
}

func isDocument(head []byte) bool {
	head = bytes.ToLower(head)
	return bytes.Contains(head, []byte("<!doctype html")) || bytes.Contains(head, []byte("<html"))
}

func renameHint(namedByStep bool) string {
	if namedByStep {
		return "; check the extension in fileName"
	}
	return "; the site may have sent an error in its place"
}
