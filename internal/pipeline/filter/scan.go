package filter

import "strings"

// The functions here and in tokens.go check JSON and find a field of it in one pass. gjson needs a second pass to
// check, and takes the first of two fields with one name, where jq takes the last.
//
// Each takes the index at which something starts, and returns the index after it, or giveUp.

// giveUp is for JSON that is broken, or that gojq has to look at.
const giveUp = -1

// deepest is the nesting past which a text is left to encoding/json, which has a limit of its own.
const deepest = 100

// find returns the text at a path of field names in a JSON text, which is nil for null. It is not ok if it gives up.
func find(data []byte, path []string) (found []byte, ok bool) {
	start, _ := nextByte(data, 0)
	found, end := walk(data, start, path, 0)
	return found, endsAt(data, end)
}

// walk passes one value, and returns the text at the path in it, which is nil if there is none.
func walk(data []byte, at int, path []string, depth int) (found []byte, end int) {
	switch c := byteAt(data, at); {
	case c == 'n':
		return nil, skipWord(data, at, "null")
	case len(path) > 0 && c == '{':
		return walkObject(data, at, path, depth)
	case len(path) > 0: // jq fails on the field of anything else.
		return nil, giveUp
	}
	end = skipValue(data, at, depth)
	if end == giveUp {
		return nil, giveUp
	}
	return data[at:end], end
}

func skipValue(data []byte, at, depth int) int {
	switch byteAt(data, at) {
	case '"':
		return skipString(data, at)
	case '{':
		_, end := walkObject(data, at, nil, depth)
		return end
	case '[':
		return skipArray(data, at, depth)
	case 't':
		return skipWord(data, at, "true")
	case 'f':
		return skipWord(data, at, "false")
	case 'n':
		return skipWord(data, at, "null")
	default:
		return skipNumber(data, at)
	}
}

// walkObject only skips if the path is empty.
func walkObject(data []byte, at int, path []string, depth int) (found []byte, end int) {
	at, next := nextByte(data, at+1)
	if next == '}' {
		return nil, at + 1
	}
	for next == '"' && depth < deepest {
		end = skipString(data, at)
		wanted := len(path) > 0 && end != giveUp && isName(data[at:end], path[0])
		at, next = nextByte(data, end)
		if next != ':' {
			break
		}
		at, _ = nextByte(data, at+1)
		if wanted {
			found, end = walk(data, at, path[1:], depth+1)
		} else {
			end = skipValue(data, at, depth+1)
		}
		at, next = nextByte(data, end)
		if next == '}' {
			return found, at + 1
		}
		if next != ',' {
			break
		}
		at, next = nextByte(data, at+1)
	}
	return nil, giveUp
}

// isName compares a JSON string with a name for which isPlainName holds. Escapes only make a string longer.
func isName(quoted []byte, name string) bool {
	inner := quoted[1 : len(quoted)-1]
	if len(inner) <= len(name) {
		return string(inner) == name
	}
	return (inner[0] == name[0] || inner[0] == '\\') && string(unquote(quoted)) == name
}

// isPlainName is false for a name that a JSON string may spell without meaning it, or mean with fewer bytes.
func isPlainName(name string) bool { return name != "" && !strings.ContainsAny(name, "\\\uFFFD") }

func skipArray(data []byte, at, depth int) int {
	at, next := nextByte(data, at+1)
	if next == ']' {
		return at + 1
	}
	for depth < deepest {
		at, next = nextByte(data, skipValue(data, at, depth+1))
		if next == ']' {
			return at + 1
		}
		if next != ',' {
			break
		}
		at, _ = nextByte(data, at+1)
	}
	return giveUp
}
