package props

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const spaces = " \t\f"

// Parse reads the format of java.util.Properties, in UTF-8. Bytes that are not UTF-8 are kept as they are. Errors quote
// nothing, since any line may hold a password.
func Parse(text []byte) (map[string]string, error) {
	values := map[string]string{}
	var entry strings.Builder
	lineNumber := 0
	// The empty line at the end completes an entry whose last line has a continuation.
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)) + "\n\n") {
		lineNumber++
		line = strings.TrimLeft(strings.TrimSuffix(line, "\n"), spaces)
		if entry.Len() == 0 && (line == "" || line[0] == '#' || line[0] == '!') {
			continue
		}
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 1 {
			entry.WriteString(line[:len(line)-1])
			continue
		}
		entry.WriteString(line)
		if err := addEntry(values, entry.String()); err != nil {
			return nil, fmt.Errorf("line %d: %w", lineNumber, err)
		}
		entry.Reset()
	}
	return values, nil
}

func addEntry(values map[string]string, entry string) error {
	end := 0
	for end < len(entry) && strings.IndexByte("=:"+spaces, entry[end]) < 0 {
		if entry[end] == '\\' {
			end++
		}
		end++
	}
	rest := strings.TrimLeft(entry[end:], spaces)
	if rest != "" && (rest[0] == '=' || rest[0] == ':') {
		rest = strings.TrimLeft(rest[1:], spaces)
	}
	key, err := unescape(entry[:end])
	if err != nil {
		return err
	}
	values[key], err = unescape(rest)
	return err
}

// unescape needs text in which a character follows each backslash.
func unescape(text string) (string, error) {
	var out []byte
	for {
		before, escape, found := strings.Cut(text, `\`)
		out = append(out, before...)
		if !found {
			return string(out), nil
		}
		if escape[0] != 'u' {
			c := escape[0]
			if at := strings.IndexByte("tnrf", c); at >= 0 {
				c = "\t\n\r\f"[at]
			}
			out = append(out, c)
			text = escape[1:]
			continue
		}
		c, rest, ok := cutCodePoint(text[len(before):])
		if !ok {
			return "", errors.New(`\u must be followed by four hex digits; write a backslash itself as \\`)
		}
		out = appendCodePoint(out, c)
		text = rest
	}
}

// cutCodePoint reads one \u escape, or two that are a surrogate pair.
func cutCodePoint(text string) (c rune, rest string, ok bool) {
	first, rest, ok := cutCodeUnit(text)
	second, afterSecond, _ := cutCodeUnit(rest)
	if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
		return pair, afterSecond, true
	}
	return first, rest, ok
}

func cutCodeUnit(text string) (unit rune, rest string, ok bool) {
	const length = len(`\u0000`)
	if len(text) < length || !strings.HasPrefix(text, `\u`) {
		return 0, "", false
	}
	number, err := strconv.ParseUint(text[2:length], 16, 16)
	return rune(number), text[length:], err == nil
}

// appendCodePoint writes half of a surrogate pair as bytes that [CheckUTF8] refuses, where Go would replace it.
func appendCodePoint(out []byte, c rune) []byte {
	if utf16.IsSurrogate(c) {
		return append(out, 0xe0|byte(c>>12), 0x80|byte(c>>6)&0x3f, 0x80|byte(c)&0x3f)
	}
	return utf8.AppendRune(out, c)
}

// CheckUTF8 names a property whose value is not UTF-8. It does not quote the value, which may be a secret.
func CheckUTF8(key, value string) error {
	for at, c := range value {
		if c == utf8.RuneError && !strings.HasPrefix(value[at:], string(utf8.RuneError)) {
			const remedy = `save the file as UTF-8, or write the character as an escape such as \u00e9`
			return fmt.Errorf("property %s: byte %d of its value is not UTF-8; %s", key, at+1, remedy)
		}
	}
	return nil
}
