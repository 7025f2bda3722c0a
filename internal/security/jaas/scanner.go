package jaas

import (
	"errors"
	"strings"
)

// The kinds of tokens, beside the punctuation marks, which are their own.
const end, word = 0, 'w'

const punctuation, spaces = "{}=;", " \t\r\n\f"

type token struct {
	kind byte
	text string
}

// scanner yields only the end once it has failed.
type scanner struct {
	text string
	at   int
	err  error
}

func (s *scanner) fail(problem string) {
	if s.err == nil {
		s.err = errors.New(problem)
	}
}

func (s *scanner) next() token {
	for s.err == nil && s.at < len(s.text) {
		switch rest := s.text[s.at:]; {
		case strings.IndexByte(spaces, rest[0]) >= 0:
			s.at++
		case strings.HasPrefix(rest, "//"):
			s.skipPast("\n")
		case strings.HasPrefix(rest, "/*"):
			s.skipPast("*/")
		case strings.IndexByte(punctuation, rest[0]) >= 0:
			s.at++
			return token{kind: rest[0]}
		case rest[0] == '"' || rest[0] == '\'':
			return s.quoted(rest[0])
		default:
			length := strings.IndexAny(rest, punctuation+spaces)
			if length < 0 {
				length = len(rest)
			}
			s.at += length
			return token{word, rest[:length]}
		}
	}
	return token{kind: end}
}

func (s *scanner) skipPast(closing string) {
	_, rest, _ := strings.Cut(s.text[s.at+2:], closing)
	s.at = len(s.text) - len(rest)
}

func (s *scanner) quoted(quote byte) token {
	var text []byte
	for s.at++; s.at < len(s.text) && s.text[s.at] != '\n'; s.at++ {
		c := s.text[s.at]
		if c == quote {
			s.at++
			return token{word, string(text)}
		}
		if c == '\\' && s.at+1 < len(s.text) {
			s.at++
			c = s.text[s.at]
			if escape := strings.IndexByte("abfnrtv", c); escape >= 0 {
				c = "\a\b\f\n\r\t\v"[escape]
			}
		}
		text = append(text, c)
	}
	s.fail("a quotation mark is not closed")
	return token{kind: end}
}
