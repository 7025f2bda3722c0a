package plain

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Kind is one of JSON's types.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// Value is parsed JSON.
type Value struct {
	Kind Kind
	// Key is the value's name in the object that holds it.
	Key string
	// Text is a string without its quotes and escapes, or any other scalar as it was written.
	Text string
	// Items are the members of an array or an object, in their order.
	Items []Value
}

// Check says what keeps text from being one JSON value.
func Check(text []byte) error {
	if !utf8.Valid(text) {
		return ErrNotUTF8
	}
	if !json.Valid(text) {
		return fmt.Errorf("it is not JSON: %w", json.Unmarshal(text, new(json.RawMessage)))
	}
	return nil
}

// Parse reads one JSON value.
func Parse(text []byte) (Value, error) {
	if err := Check(text); err != nil {
		return Value{}, err
	}
	p := parser{rest: string(text)}
	return p.value(), nil
}

// parser splits JSON that is known to be valid, and so to be within encoding/json's limit of depth.
type parser struct {
	rest string
	// open holds the members of all containers that have not ended, so that each gets one slice of the right size.
	open []Value
}

func (p *parser) peek() byte {
	for p.rest[0] <= ' ' || p.rest[0] == ',' || p.rest[0] == ':' {
		p.rest = p.rest[1:]
	}
	return p.rest[0]
}

func (p *parser) value() Value {
	kind := Number
	switch p.peek() {
	case '{':
		return p.container(Object, '}')
	case '[':
		return p.container(Array, ']')
	case '"':
		return Value{Kind: String, Text: p.string()}
	case 't', 'f':
		kind = Bool
	case 'n':
		kind = Null
	}
	end := strings.IndexAny(p.rest, ",]} \t\r\n")
	if end < 0 {
		end = len(p.rest)
	}
	text := p.rest[:end]
	p.rest = p.rest[end:]
	return Value{Kind: kind, Text: text}
}

func (p *parser) container(kind Kind, bracket byte) Value {
	p.rest = p.rest[1:]
	first := len(p.open)
	for p.peek() != bracket {
		var key string
		if kind == Object {
			key = p.string()
		}
		item := p.value()
		item.Key = key
		p.open = append(p.open, item)
	}
	p.rest = p.rest[1:]
	items := append([]Value(nil), p.open[first:]...)
	p.open = p.open[:first]
	return Value{Kind: kind, Items: items}
}

func (p *parser) string() string {
	end := 1
	for ; p.rest[end] != '"'; end++ {
		if p.rest[end] == '\\' {
			end++
		}
	}
	quoted := p.rest[:end+1]
	p.rest = p.rest[end+1:]
	if !strings.Contains(quoted, `\`) {
		return quoted[1:end]
	}
	var text string
	_ = json.Unmarshal([]byte(quoted), &text) // It is valid.
	return text
}

// Get returns an object's member, or null.
func (v Value) Get(key string) Value {
	for _, item := range v.Items {
		if item.Key == key {
			return item
		}
	}
	return Value{}
}

// Misfit is the error for a value that is not what the schema wants.
func (v Value) Misfit(wanted string) error {
	found := fmt.Sprintf("%.60s", v.Text)
	switch v.Kind {
	case String:
		found = fmt.Sprintf("%.60q", v.Text)
	case Array:
		found = "an array"
	case Object:
		found = "an object"
	}
	return fmt.Errorf("%s is not %s", found, wanted)
}

// Int reads a whole number of that many bits. It may be written as 1.0 or 1e3.
func (v Value) Int(bits int) (int64, error) {
	n, err := strconv.ParseInt(v.wholeNumber(), 10, bits)
	if err != nil {
		return 0, v.Misfit(fmt.Sprintf("a whole number of %d bits", bits))
	}
	return n, nil
}

// Uint is [Value.Int] for a number without a sign.
func (v Value) Uint(bits int) (uint64, error) {
	n, err := strconv.ParseUint(v.wholeNumber(), 10, bits)
	if err != nil {
		return 0, v.Misfit(fmt.Sprintf("a whole number of %d bits, 0 or more", bits))
	}
	return n, nil
}

// LooksWhole is true for a number that is written without a point or an exponent.
func (v Value) LooksWhole() bool { return v.Kind == Number && !strings.ContainsAny(v.Text, ".eE") }

// wholeNumber is empty for any other value.
func (v Value) wholeNumber() string {
	if v.LooksWhole() {
		return v.Text
	}
	d, err := v.Decimal()
	d, whole := d.Rescale(0)
	switch {
	case err != nil || !whole:
		return ""
	case d.Negative:
		return "-0" + d.Digits
	}
	return "0" + d.Digits
}

// Float reads a number of that many bits, or one of the strings that [AppendFloat] writes.
func (v Value) Float(bits int) (float64, error) {
	if v.Kind == String && v.Text == "NaN" {
		return math.Float64frombits(0x7ff8 << 48), nil // Java's, and Python's
	}
	if v.Kind == Number || v.Kind == String && strings.TrimPrefix(v.Text, "-") == "Infinity" {
		if x, err := strconv.ParseFloat(v.Text, bits); err == nil {
			return x, nil
		}
	}
	return 0, v.Misfit(fmt.Sprintf("a floating-point number of %d bits", bits))
}

// Unquoted makes a number of a string that holds one, and leaves any other value as it is.
func (v Value) Unquoted() Value {
	if v.Kind == String && strings.Trim(v.Text, "+-.0123456789eE") == "" && json.Valid([]byte(v.Text)) {
		v.Kind = Number
	}
	return v
}
