package plain

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
)

// AppendString appends text in quotes, or fails if it is not UTF-8.
func AppendString(out, text []byte) ([]byte, error) {
	out = append(out, '"')
	copied := 0
	for i := 0; i < len(text); {
		if i+8 <= len(text) && allPlain(binary.LittleEndian.Uint64(text[i:])) {
			i += 8
			continue
		}
		switch c := text[i]; {
		case c >= utf8.RuneSelf:
			_, size := utf8.DecodeRune(text[i:])
			if size == 1 {
				return out, ErrNotUTF8
			}
			i += size
		case needsEscape(c):
			out = appendEscape(append(out, text[copied:i]...), c)
			i++
			copied = i
		default:
			i++
		}
	}
	return append(append(out, text[copied:]...), '"'), nil
}

// Quote is a name from a schema in quotes.
func Quote(name string) string {
	quoted, _ := AppendString(nil, []byte(string([]rune(name)))) // The detour through runes leaves only UTF-8.
	return string(quoted)
}

// allPlain tests eight bytes at once for being ASCII that needs no escape.
func allPlain(word uint64) bool {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	control := word - ones*' '
	quote := (word ^ ones*'"') - ones
	backslash := (word ^ ones*'\\') - ones
	return (word|control|quote|backslash)&highBits == 0
}

func needsEscape(c byte) bool { return c < ' ' || c == '"' || c == '\\' }

func appendEscape(out []byte, c byte) []byte {
	const escaped, letters, digits = "\"\\\b\f\n\r\t", `"\bfnrt`, "0123456789ABCDEF"
	for i := range len(escaped) {
		if escaped[i] == c {
			return append(out, '\\', letters[i])
		}
	}
	return append(out, '\\', 'u', '0', '0', digits[c>>4], digits[c&0xf])
}

// AppendLatin1 appends bytes as Avro's JSON has them, a character for each. With ascii, those that are not printable
// ASCII are escaped, since some of them would drive a terminal.
func AppendLatin1(out, data []byte, ascii bool) []byte {
	out = append(out, '"')
	for _, c := range data {
		if needsEscape(c) || ascii && c > '~' {
			out = appendEscape(out, c)
		} else {
			out = utf8.AppendRune(out, rune(c))
		}
	}
	return append(out, '"')
}

// AppendFloat appends the fewest digits that give x back, with a point or an exponent to tell it from an integer.
// What JSON has no number for is a string.
func AppendFloat(out []byte, x float64, bits int) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(out, `"NaN"`...)
	case math.IsInf(x, 1):
		return append(out, `"Infinity"`...)
	case math.IsInf(x, -1):
		return append(out, `"-Infinity"`...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(out, x, 'e', -1, bits)
	}
	start := len(out)
	out = strconv.AppendFloat(out, x, 'f', -1, bits)
	if !slices.Contains(out[start:], '.') {
		out = append(out, ".0"...)
	}
	return out
}

// Close ends an object or array whose members were each appended with a comma after them.
func Close(out []byte, bracket byte) []byte {
	if last := len(out) - 1; out[last] == ',' {
		out[last] = bracket
		return out
	}
	return append(out, bracket)
}

// AppendUUID appends an id in its usual form, without quotes.
func AppendUUID(out []byte, id [16]byte) []byte {
	out = hex.AppendEncode(out, id[:4])
	for _, part := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		out = hex.AppendEncode(append(out, '-'), part)
	}
	return out
}
