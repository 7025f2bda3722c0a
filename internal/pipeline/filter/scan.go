package filter

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// The functions of this file check JSON and find a field of it in one pass. gjson needs a second pass to check, and
// takes the first of two fields with one name, where jq takes the last.
//
// Each takes the index at which something starts, and returns the index after it, or giveUp.

// giveUp is for JSON that is broken, or that gojq has to look at.
const giveUp = -1

// deepest is the nesting past which a text is left to encoding/json, which has a limit of its own.
const deepest = 100

// lookUp returns what is at a path of field names in a JSON text.
func lookUp(data []byte, path []string) value {
	found, end := walk(data, skipSpace(data, 0), path, 0)
	if end == giveUp || skipSpace(data, end) < len(data) {
		return value{}
	}
	return jsonValue(found)
}

// walk passes one value, and returns the text at the path in it, which is nil if there is none.
func walk(data []byte, at int, path []string, depth int) (found []byte, end int) {
	switch c := byteAt(data, at); {
	case depth > deepest:
		return nil, giveUp
	case c == '{':
		found, end = walkObject(data, at, path, depth)
	case c == 'n':
		return nil, skipWord(data, at, "null")
	case len(path) > 0: // jq fails on the field of anything else.
		return nil, giveUp
	case c == '"':
		end = skipString(data, at)
	case c == '[':
		end = skipArray(data, at, depth)
	case c == 't':
		end = skipWord(data, at, "true")
	case c == 'f':
		end = skipWord(data, at, "false")
	default:
		end = skipNumber(data, at)
	}
	if len(path) == 0 && end != giveUp {
		found = data[at:end]
	}
	return found, end
}

func walkObject(data []byte, at int, path []string, depth int) (found []byte, end int) {
	at = skipSpace(data, at+1)
	if byteAt(data, at) == '}' {
		return nil, at + 1
	}
	for byteAt(data, at) == '"' {
		end = skipString(data, at)
		if end == giveUp {
			break
		}
		wanted := len(path) > 0 && string(unquote(data[at:end])) == path[0]
		at = skipSpace(data, end)
		if byteAt(data, at) != ':' {
			break
		}
		at = skipSpace(data, at+1)
		if wanted {
			found, end = walk(data, at, path[1:], depth+1)
		} else {
			_, end = walk(data, at, nil, depth+1)
		}
		if end == giveUp {
			break
		}
		at = skipSpace(data, end)
		if byteAt(data, at) == '}' {
			return found, at + 1
		}
		if byteAt(data, at) != ',' {
			break
		}
		at = skipSpace(data, at+1)
	}
	return nil, giveUp
}

func skipArray(data []byte, at, depth int) int {
	at = skipSpace(data, at+1)
	if byteAt(data, at) == ']' {
		return at + 1
	}
	for {
		_, end := walk(data, at, nil, depth+1)
		if end == giveUp {
			return giveUp
		}
		at = skipSpace(data, end)
		if byteAt(data, at) == ']' {
			return at + 1
		}
		if byteAt(data, at) != ',' {
			return giveUp
		}
		at = skipSpace(data, at+1)
	}
}

func skipString(data []byte, at int) int {
	for at++; at < len(data); at++ {
		switch c := data[at]; {
		case c > '\\' || c > '"' && c < '\\':
		case c == '"':
			return at + 1
		case c < ' ':
			return giveUp
		case c == '\\':
			at++
			if !isEscape(data[at:]) {
				return giveUp
			}
		}
	}
	return giveUp
}

func isEscape(rest []byte) bool {
	if len(rest) > 4 && rest[0] == 'u' {
		return len(bytes.TrimLeft(rest[1:5], "0123456789abcdefABCDEF")) == 0
	}
	return len(rest) > 0 && strings.IndexByte(`"\/bfnrt`, rest[0]) >= 0
}

func skipNumber(data []byte, at int) int {
	if byteAt(data, at) == '-' {
		at++
	}
	if byteAt(data, at) == '0' {
		at++
	} else {
		at = skipDigits(data, at)
	}
	if byteAt(data, at) == '.' {
		at = skipDigits(data, at+1)
	}
	if c := byteAt(data, at); c != 'e' && c != 'E' {
		return at
	}
	if c := byteAt(data, at+1); c == '+' || c == '-' {
		at++
	}
	return skipDigits(data, at+1)
}

// skipDigits wants at least one.
func skipDigits(data []byte, at int) int {
	end := at
	for byteAt(data, end)-'0' <= 9 {
		end++
	}
	if end == at {
		return giveUp
	}
	return end
}

func skipWord(data []byte, at int, word string) int {
	if end := at + len(word); end <= len(data) && string(data[at:end]) == word {
		return end
	}
	return giveUp
}

func skipSpace(data []byte, at int) int {
	for ; at < len(data); at++ {
		if c := data[at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			break
		}
	}
	return at
}

// byteAt is 0 outside data.
func byteAt(data []byte, at int) byte {
	if uint(at) < uint(len(data)) {
		return data[at]
	}
	return 0
}

// isVerbatim reports whether the inside of a JSON string is its own text.
func isVerbatim(inner []byte) bool {
	for _, c := range inner {
		if c == '\\' || c >= utf8.RuneSelf {
			return bytes.IndexByte(inner, '\\') < 0 && utf8.Valid(inner)
		}
	}
	return true
}
