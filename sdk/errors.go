package sdk

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/internal/manifest"
	"rote.dev/rote/internal/protocol"
)

// InputError is a fault in the manifests, the inputs or the settings. Nothing was run.
// Its message has one line for each fault, with the cause and the cure.
type InputError struct{ err error }

func (e *InputError) Error() string { return e.err.Error() }

func (e *InputError) Unwrap() error { return e.err }

func asInputError(err error) error {
	if err == nil {
		return nil
	}
	return &InputError{err}
}

func inputErrorf(format string, args ...any) error { return &InputError{fmt.Errorf(format, args...)} }

// located gives each of an object's field errors its file and line.
func located(m *Manifests, object manifest.Object, errs field.ErrorList) error {
	const most = 20
	var lines []error
	for _, err := range errs[:min(len(errs), most)] {
		message := err.ErrorBody()
		if _, omitted := err.BadValue.(field.OmitValueType); err.Detail != "" && (omitted || err.BadValue == "") {
			message = err.Detail
		}
		lines = append(lines, fmt.Errorf("%s: %s", m.Locate(object, err.Field), message))
	}
	if len(errs) > most {
		lines = append(lines, fmt.Errorf("%s: and %d more faults", m.Locate(object, ""), len(errs)-most))
	}
	return asInputError(errors.Join(lines...))
}

// refused places plan's refusal at the object that it is about. Any other error came from the state folder.
func refused(m *Manifests, object manifest.Object, err error) error {
	if _, ok := errors.AsType[*protocol.Failure](err); ok {
		return asInputError(fmt.Errorf("%s: %w", m.Locate(object, ""), err))
	}
	return err
}
