package filter

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
)

// kind is the type of a value, in jq's order of types.
type kind int8

const (
	undecided kind = iota
	null
	isFalse
	isTrue
	integer
	float
	text
	array
	object
)

// value is one of jq's values, without the insides of arrays and objects. The zero value leaves the record to gojq.
type value struct {
	kind kind
	bits int64 // of an integer or a float
	text []byte
}

func truth(holds bool) value {
	if holds {
		return value{kind: isTrue}
	}
	return value{kind: isFalse}
}

func integerValue(n int64) value { return value{kind: integer, bits: n} }

func textValue(data []byte) value {
	if data == nil {
		return value{kind: null}
	}
	return value{kind: text, text: data}
}

// jsonValue reads valid JSON, or nothing for null.
func jsonValue(data []byte) value {
	switch byteAt(data, 0) {
	case 0:
		return value{kind: null}
	case 't', 'f':
		return truth(data[0] == 't')
	case '"':
		return value{kind: text, text: unquote(data)}
	case '[':
		return value{kind: array}
	case '{':
		return value{kind: object}
	default:
		return numberValue(data)
	}
}

// numberValue leaves to gojq what does not fit in 64 bits.
func numberValue(digits []byte) value {
	if !bytes.ContainsAny(digits, ".eE") {
		if n, err := strconv.ParseInt(string(digits), 10, 64); err == nil {
			return integerValue(n)
		}
	} else if x, err := strconv.ParseFloat(string(digits), 64); err == nil {
		return value{kind: float, bits: int64(math.Float64bits(x))}
	}
	return value{}
}

func (v value) isTrue() bool { return v.kind > isFalse }

func (v value) isNumber() bool { return v.kind == integer || v.kind == float }

func (v value) float() float64 {
	if v.kind == integer {
		return float64(v.bits)
	}
	return math.Float64frombits(uint64(v.bits))
}

// compare orders two values as jq does, if it can.
func compare(a, b value) (order int, decided bool) {
	switch {
	case a.kind == undecided || b.kind == undecided:
		return 0, false
	case a.kind == integer && b.kind == integer:
		return cmp.Compare(a.bits, b.bits), true
	case a.isNumber() && b.isNumber():
		return cmp.Compare(a.float(), b.float()), true
	case a.kind != b.kind:
		return cmp.Compare(a.kind, b.kind), true
	default:
		return bytes.Compare(a.text, b.text), a.kind <= text
	}
}
