package script

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"rote.dev/rote/api/v1alpha1"
)

// Digest returns "sha256:" and the hash of the canonical spec: compact JSON with sorted keys and no empty fields.
// So neither the way that a Script is written nor the order of the Go fields changes it.
func Digest(spec *v1alpha1.ScriptSpec) string {
	// A spec holds only strings, numbers and booleans, which always encode.
	encoded, _ := json.Marshal(spec)
	var tree any
	_ = json.Unmarshal(encoded, &tree)
	canonical, _ := json.Marshal(tree)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(canonical))
}
