// Package javatext reads bytes as text the way Java does.
package javatext

import "unicode/utf8"

// Append adds data to out as new String(data, UTF_8) has it. Java puts one U+FFFD for a character that was begun and
// not finished, where Go puts one for each byte or for a whole run.
func Append(out, data []byte) []byte {
	if utf8.Valid(data) {
		return append(out, data...)
	}
	for len(data) > 0 {
		c, size := utf8.DecodeRune(data)
		if c == utf8.RuneError && size == 1 {
			size = malformedLength(data)
		}
		out = utf8.AppendRune(out, c)
		data = data[size:]
	}
	return out
}

// malformedLength is how many bytes at the start of data could still have become a character.
func malformedLength(data []byte) int {
	const surrogateLead = 0xED
	isContinuation := func(at int) bool { return at < len(data) && !utf8.RuneStart(data[at]) }
	if data[0] == surrogateLead && isContinuation(1) { // Java notices a surrogate only when it is whole.
		if isContinuation(2) {
			return 3
		}
		return 2
	}
	length := 1
	for length < len(data) && !utf8.FullRune(data[:length+1]) {
		length++
	}
	return length
}
