package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	kjson "sigs.k8s.io/json"
)

// maxValues is the most values that a list or a result may hold, nested ones included.
const maxValues = 1_000_000

var errTooManyValues = fmt.Errorf("it makes more than %d values; give it less data", maxValues)

// decodeJSON keeps whole numbers as int64.
func decodeJSON(raw []byte) (value any, err error) {
	err = kjson.UnmarshalCaseSensitivePreserveInts(raw, &value)
	return value, err
}

// toJSON turns a result into nil, a bool, string, int64 or float64, or a list or map of those.
func toJSON(result ref.Val) (any, error) {
	left := maxValues
	return convert(result, &left)
}

func convert(value ref.Val, left *int) (any, error) {
	if *left--; *left < 0 {
		return nil, errTooManyValues
	}
	switch v := value.(type) {
	case types.Null:
		return nil, nil
	case types.Bool, types.String, types.Int:
		return v.Value(), nil
	case types.Uint, types.Double:
		exact, ok := toDecimal(v)
		if !ok {
			return nil, errors.New("the result is not a finite number")
		}
		return fromDecimal(exact).Value(), nil
	case types.Timestamp:
		return v.Format(time.RFC3339), nil
	case types.Duration:
		return v.String(), nil
	case *types.Optional:
		if !v.HasValue() {
			return nil, nil
		}
		return convert(v.GetValue(), left)
	case traits.Mapper:
		return convertMap(v, left)
	case traits.Lister:
		list := []any{}
		for it := v.Iterator(); it.HasNext() == types.True; {
			element, err := convert(it.Next(), left)
			if err != nil {
				return nil, err
			}
			list = append(list, element)
		}
		return list, nil
	}
	return nil, fmt.Errorf("the result is of type %s, which JSON cannot hold; convert it with string(…)", value.Type().TypeName())
}

func convertMap(m traits.Mapper, left *int) (any, error) {
	object := map[string]any{}
	for it := m.Iterator(); it.HasNext() == types.True; {
		key := it.Next()
		member, err := convert(m.Get(key), left)
		if err != nil {
			return nil, err
		}
		object[fmt.Sprint(key.Value())] = member
	}
	return object, nil
}

// toText writes a value as a template shows it.
func toText(value any) (string, error) {
	switch v := value.(type) {
	case nil:
		return "", errors.New("it has no value (null); give it one, or use ? : for a default")
	case string:
		return v, nil
	case float64:
		if !math.IsInf(v, 0) && !math.IsNaN(v) {
			return strconv.FormatFloat(v, 'f', -1, 64), nil
		}
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n"), err
}
