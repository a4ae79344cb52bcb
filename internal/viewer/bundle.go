package viewer

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

// The assets keep to these two forms of import and export, so that joining them needs no parser.
var (
	importLine = regexp.MustCompile(`(?m)^import (\{[^}]*\}) from "\./([a-z-]+\.js)";$`)
	exportWord = regexp.MustCompile(`(?m)^export ((?:async )?(?:function|const|class) (\w+))`)
	unjoinable = regexp.MustCompile(`(?mi)^(?:import|export)\b.*|</script|<!--`)
)

// bundle joins a module and those that it imports into one script, as a page at a file: address cannot import.
func bundle(files fs.FS, entry string) (string, error) {
	var script strings.Builder
	script.WriteString("\"use strict\";\nconst modules = {};\n")
	begun := map[string]bool{}
	var add func(name string) error
	add = func(name string) error {
		if begun[name] {
			return nil
		}
		begun[name] = true
		source, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		text := withUnixLines(source)
		for _, imported := range importLine.FindAllStringSubmatch(text, -1) {
			if err := add(imported[2]); err != nil {
				return err
			}
		}
		var names []string
		for _, exported := range exportWord.FindAllStringSubmatch(text, -1) {
			names = append(names, exported[2])
		}
		text = exportWord.ReplaceAllString(importLine.ReplaceAllString(text, `const $1 = modules["$2"];`), "$1")
		if left := unjoinable.FindString(text); left != "" {
			return fmt.Errorf("%s cannot go into one file: it has %q", name, left)
		}
		fmt.Fprintf(&script, "modules[%q] = (() => {\n%s\nreturn { %s };\n})();\n", name, text, strings.Join(names, ", "))
		return nil
	}
	err := add(entry)
	return script.String(), err
}

// withUnixLines undoes a checkout on Windows. A browser does the same before it checks a hash.
func withUnixLines(source []byte) string { return strings.ReplaceAll(string(source), "\r\n", "\n") }
