package act

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode"
)

// maxNameBytes leaves room for a counter within the 255 bytes that file systems allow.
const maxNameBytes = 200

var windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// safeName makes one name that is valid, and names nothing else, in a bucket and on any file system.
func safeName(name string) string {
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:*?"<>|`, r) || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, strings.ToValidUTF8(name, "_"))
	name = strings.Trim(name, ". ")
	if len(name) > maxNameBytes {
		extension := path.Ext(name)
		if len(extension) > 16 {
			extension = ""
		}
		name = strings.TrimRight(strings.ToValidUTF8(name[:maxNameBytes-len(extension)], ""), ". ") + extension
	}
	if name == "" {
		return "download"
	}
	if windowsDevice.MatchString(name) {
		return "_" + name
	}
	return name
}

// uniqueName numbers a name that is taken, in any letter case, and takes it.
func uniqueName(name string, taken map[string]bool) string {
	extension := path.Ext(name)
	unique := name
	for n := 2; taken[strings.ToLower(unique)]; n++ {
		unique = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), n, extension)
	}
	taken[strings.ToLower(unique)] = true
	return unique
}
