package filter

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/itchyny/gojq"

	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// input makes records into gojq's generic values. Parsing the value takes longer than most expressions do, so it
// parses only the fields that the expression can get at.
type input struct {
	decoded pipeline.Parts
	// fields are those of the value that are needed, if known is true.
	fields []string
	known  bool
}

func newInput(query *gojq.Query, decoded pipeline.Parts) *input {
	in := &input{decoded: decoded}
	in.known = in.noteFields(condition(query))
	return in
}

// noteFields reports whether a query of the record gets at the value only through fields that it names.
func (in *input) noteFields(query *gojq.Query) bool {
	term := query.Term
	switch op := query.Op; {
	case len(query.FuncDefs) > 0 || len(query.Patterns) > 0 || term == nil && query.Left == nil:
		return false
	case op == gojq.OpPipe: // The right side sees only what the left one gives.
		return in.noteFields(query.Left)
	case term == nil:
		return !isAssignment(op) && in.noteFields(query.Left) && in.noteFields(query.Right)
	case slices.ContainsFunc(term.SuffixList, func(suffix *gojq.Suffix) bool { return isComputed(suffix.Index) }):
		return false
	case term.Type == gojq.TermTypeQuery:
		return in.noteFields(term.Query)
	case term.Type != gojq.TermTypeIndex:
		return constantOf(term).kind != undecided
	}
	if field, ok := nameOf(term.Index); !ok || field != "value" || len(term.SuffixList) == 0 {
		return ok && field != "value"
	}
	field, ok := nameOf(term.SuffixList[0].Index)
	in.fields = append(in.fields, field)
	return ok && isPlainName(field)
}

func isAssignment(op gojq.Operator) bool { return op >= gojq.OpAssign }

// isComputed is true for an index that has a query of the record inside.
func isComputed(index *gojq.Index) bool {
	_, isName := nameOf(index)
	return index != nil && !isName && (index.IsSlice || constantOf(plainTerm(index.Start)).kind == undecided)
}

func (in *input) of(r *consume.Record) map[string]any {
	headers := make(map[string]any, len(r.Headers))
	for _, header := range r.Headers { // The last of a name wins.
		headers[header.Key] = generic(header.Value, false)
	}
	record := map[string]any{
		"key":       generic(r.Key, keyMayBeJSON(r.Key, in.decoded)),
		"value":     in.value(r.Value),
		"headers":   headers,
		"topic":     r.Topic,
		"partition": int(r.Partition),
		"offset":    int(r.Offset),
		"timestamp": nil,
	}
	if !r.Timestamp.IsZero() {
		record["timestamp"] = int(r.Timestamp.UnixMilli())
	}
	return record
}

func (in *input) value(data []byte) any {
	if !in.known {
		return generic(data, true)
	}
	fields := make(map[string]any, len(in.fields))
	for i, name := range in.fields {
		found, ok := find(data, in.fields[i:i+1])
		if !ok {
			return generic(data, true)
		}
		fields[name] = genericField(found)
	}
	return fields
}

// genericField is generic for valid JSON, which spares strings and numbers a decoder.
func genericField(valid []byte) any {
	switch first := byteAt(valid, 0); {
	case first == '"':
		return string(unquote(valid))
	case first == '-' || '0' <= first && first <= '9':
		return json.Number(valid)
	default:
		return generic(valid, true)
	}
}

// keyMayBeJSON keeps a key such as 4711 a text, as those of its neighbours are that happen to have a letter.
func keyMayBeJSON(key []byte, decoded pipeline.Parts) bool {
	return decoded.Key || len(key) > 0 && (key[0] == '{' || key[0] == '[')
}

// generic keeps numbers as they are written, so that none is rounded through a float.
func generic(data []byte, mayBeJSON bool) (parsed any) {
	if data == nil {
		return nil
	}
	if !mayBeJSON {
		return string(data)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(&parsed)
	if err != nil || !endsAt(data, int(decoder.InputOffset())) {
		return string(data)
	}
	return parsed
}
