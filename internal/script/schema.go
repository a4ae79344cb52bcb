package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	maxSchemaBytes = 256 << 10
	schemaAddress  = "rote:///schema"
)

// Schema is a compiled JSON Schema.
type Schema struct{ compiled *jsonschema.Schema }

// noLoader keeps a schema from reading files or the network.
type noLoader struct{}

func (noLoader) Load(string) (any, error) {
	return nil, errors.New("a schema can refer only to its own parts; move the definition into $defs")
}

// CompileSchema compiles a JSON Schema, of draft 2020-12 unless it names another.
func CompileSchema(raw []byte) (*Schema, error) {
	if len(raw) > maxSchemaBytes {
		return nil, fmt.Errorf("the schema is larger than %d KiB; shorten it", maxSchemaBytes>>10)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(raw))
	if err != nil {
		return nil, fmt.Errorf("the schema is not JSON: %w", err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(noLoader{})
	compiler.AssertFormat()
	if err := compiler.AddResource(schemaAddress, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(schemaAddress)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = violations(invalid.Err)
	}
	if err != nil {
		return nil, fmt.Errorf("not a JSON Schema: %w", err)
	}
	return &Schema{compiled}, nil
}

// Check reports how a value breaks the schema. The message may quote the value.
func (s *Schema) Check(value json.RawMessage) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
	if err != nil {
		return fmt.Errorf("the value is not JSON: %w", err)
	}
	return violations(s.compiled.Validate(document))
}

// violations puts the first few causes of a validation error on one line.
func violations(err error) error {
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	const most = 3
	var causes []string
	var collect func(*jsonschema.ValidationError)
	collect = func(e *jsonschema.ValidationError) {
		if len(e.Causes) == 0 && len(causes) < most {
			causes = append(causes, fmt.Sprintf("%.300s", strings.TrimPrefix(e.Error(), "at '': ")))
		}
		for _, cause := range e.Causes {
			collect(cause)
		}
	}
	collect(invalid)
	return errors.New(strings.Join(causes, "; "))
}
