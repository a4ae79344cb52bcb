package sdk

import (
	"errors"
	"fmt"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/export"
)

// WriteBundle exports a Script into a folder as a contract, a skill and a standalone test, and returns the names of the files.
// The Automation may be nil. If a step cannot be exported faithfully, nothing is written.
func WriteBundle(dir string, s *v1alpha1.Script, automation *v1alpha1.Automation) ([]string, error) {
	bundle, err := export.New(s, automation)
	if err == nil {
		err = bundle.Write(dir)
	}
	return bundle.Names(), asInputError(err)
}

// verified refuses manifests that hold a contract which has changed since its export.
func verified(m *Manifests, err error) (*Manifests, error) {
	if err != nil {
		return m, asInputError(err)
	}
	for _, s := range m.Scripts {
		if changed := export.Verify(s); changed != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", m.Locate(s, ""), changed))
		}
	}
	return m, asInputError(err)
}
