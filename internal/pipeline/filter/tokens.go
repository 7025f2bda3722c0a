package filter

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"
)

func skipString(data []byte, at int) int {
	for at++; at < len(data); at++ {
		if at+8 <= len(data) {
			plain := plainBytes(binary.LittleEndian.Uint64(data[at:]))
			at += min(plain, 7)
		}
		switch c := data[at]; {
		case c == '"':
			return at + 1
		case c < ' ' || c == '\\' && !isEscape(data[at+1:]):
			return giveUp
		case c == '\\':
			at++
		}
	}
	return giveUp
}

// plainBytes counts the first of eight bytes that are no quote, backslash or control character. Subtracting n from
// each byte sets the top bit of the first that is below n, and xor makes a given byte 0.
func plainBytes(word uint64) int {
	const each = 0x0101010101010101
	special := (word - ' '*each) | ((word ^ '"'*each) - each) | ((word ^ '\\'*each) - each)
	return bits.TrailingZeros64(special&^word&(0x80*each)) / 8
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

// nextByte passes spaces, and returns the next index with its byte. That is 0 at the end, and after giveUp.
func nextByte(data []byte, at int) (int, byte) {
	for ; uint(at) < uint(len(data)); at++ {
		if c := data[at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return at, c
		}
	}
	return at, 0
}

// endsAt reports whether only spaces follow.
func endsAt(data []byte, at int) bool {
	at, _ = nextByte(data, at)
	return at == len(data)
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
