// Package filter has the tests that pick records out: by key, by regular expression and by jq expression.
package filter

import (
	"bytes"
	"context"
	"encoding/json"
	"regexp"

	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// Tests are what a record must pass. Any may be nil.
type Tests struct {
	// Key is the whole key. Of a decoded key it is the JSON, or the text of a JSON string.
	Key []byte
	// Grep is looked for in the value.
	Grep *regexp.Regexp
	JQ   *JQ
}

// Attach sets the filters of stages whose decoders are set. The cheap tests come first, and before the decoding
// unless they need it.
func (t Tests) Attach(stages *pipeline.Stages) {
	decoded := stages.Decoded()
	add := func(test pipeline.Filter, needsDecoding bool) {
		if needsDecoding {
			stages.Filter = both(stages.Filter, test)
		} else {
			stages.Prefilter = both(stages.Prefilter, test)
		}
	}
	if t.Key != nil {
		add(hasKey(t.Key, decoded.Key), decoded.Key)
	}
	if t.Grep != nil {
		add(grep(t.Grep), decoded.Value)
	}
	if t.JQ != nil {
		add(t.JQ.filter(decoded), true)
	}
}

func both(first, second pipeline.Filter) pipeline.Filter {
	if first == nil {
		return second
	}
	return func(ctx context.Context, r *consume.Record) (bool, error) {
		if passed, err := first(ctx, r); !passed {
			return false, err
		}
		return second(ctx, r)
	}
}

func hasKey(key []byte, decoded bool) pipeline.Filter {
	return func(_ context.Context, r *consume.Record) (bool, error) {
		if r.Key == nil {
			return false, nil
		}
		isString := decoded && len(r.Key) > 0 && r.Key[0] == '"'
		return bytes.Equal(r.Key, key) || isString && bytes.Equal(unquote(r.Key), key), nil
	}
}

func grep(pattern *regexp.Regexp) pipeline.Filter {
	matches := pattern.Match
	if source := pattern.String(); regexp.QuoteMeta(source) == source {
		word := []byte(source)
		matches = func(value []byte) bool { return bytes.Contains(value, word) }
	}
	return func(_ context.Context, r *consume.Record) (bool, error) {
		return r.Value != nil && matches(r.Value), nil
	}
}

// unquote returns the text of a valid JSON string.
func unquote(quoted []byte) []byte {
	if inner := quoted[1 : len(quoted)-1]; isVerbatim(inner) {
		return inner
	}
	var text string
	_ = json.Unmarshal(quoted, &text)
	return []byte(text)
}
