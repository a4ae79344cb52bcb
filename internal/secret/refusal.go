package secret

import (
	"cmp"
	"fmt"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
)

// Refusal says why the value may not go to an address, or is "" if it may.
func (v Value) Refusal(address string) string {
	if v.Origins.Allows(address) {
		return ""
	}
	return fmt.Sprintf("the secret %s may go only to %s, and this step would give it to %s. If that is right, add the origin to the Secret's annotation %s",
		v.Name, v.Origins, cmp.Or(origin.Of(address), "a page with no origin"), v1alpha1.AnnotationOrigins)
}
