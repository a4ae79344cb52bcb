package protocol

import (
	"fmt"
	"io/fs"
	"strings"
	"unicode"
)

// maxArtifactName leaves room for a Run's prefix within the 1,024 bytes of an S3 key.
const maxArtifactName = 400

// CheckArtifactName refuses a name that could reach outside a Run's prefix.
func CheckArtifactName(name string) error {
	if name == "." || len(name) > maxArtifactName || !fs.ValidPath(name) || strings.Contains(name, `\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%.100q cannot name an artifact; use a relative path of at most %d bytes", name, maxArtifactName)
	}
	return nil
}

// MaxListedFiles is how many downloads a Run's status lists. The rest are only in the store.
const MaxListedFiles = 200
