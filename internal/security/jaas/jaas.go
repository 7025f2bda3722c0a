// Package jaas reads Java's login configuration. Its errors quote nothing, since any word may be part of a password.
package jaas

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Login is one login module with its options.
type Login struct {
	Module  string
	Options map[string]string
}

// String is the form of sasl.jaas.config.
func (l Login) String() string {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	text := `"` + quote.Replace(l.Module) + `" required`
	for key, value := range l.Options {
		text += ` "` + quote.Replace(key) + `"="` + quote.Replace(value) + `"`
	}
	return text + ";"
}

var errCutShort = errors.New("it ends before its closing semicolon; " +
	"in a properties file, a space after a line's last backslash cuts it short")

// ParseInline reads a value of sasl.jaas.config.
func ParseInline(text string) (Login, error) {
	s := &scanner{text: text}
	login := s.login(s.next())
	after := s.next()
	if after.kind != end {
		s.fail("there is more after the login module's semicolon")
	}
	return login, s.err
}

// ParseFile returns the first login module of a file's KafkaClient section.
func ParseFile(text string) (Login, error) {
	s := &scanner{text: text}
	var logins []Login
	for name := s.next(); name.kind != end; name = s.next() {
		if name.kind == ';' {
			continue
		}
		opening := s.next()
		if name.kind != word || opening.kind != '{' {
			s.fail("a section must begin with its name and {")
		}
		for first := s.next(); first.kind != '}' && s.err == nil; first = s.next() {
			login := s.login(first)
			if name.text == "KafkaClient" {
				logins = append(logins, login)
			}
		}
	}
	switch {
	case s.err != nil:
		return Login{}, fmt.Errorf("line %d: %w", 1+strings.Count(text[:s.at], "\n"), s.err)
	case len(logins) == 0:
		return Login{}, errors.New("it has no KafkaClient section with a login module")
	default:
		return logins[0], nil
	}
}

func (s *scanner) login(module token) Login {
	login := Login{Module: module.text, Options: map[string]string{}}
	s.expect(module, word, "a login module's class must come first")
	flag := s.next()
	s.expect(flag, word, "the word required is missing")
	if !slices.Contains([]string{"required", "requisite", "sufficient", "optional"}, strings.ToLower(flag.text)) {
		s.fail("the login module's class must be followed by the word required")
	}
	for key := s.next(); key.kind != ';' && s.err == nil; key = s.next() {
		problem := fmt.Sprintf(`option %d is not name="value"`, len(login.Options)+1)
		s.expect(key, word, problem)
		s.expect(s.next(), '=', problem)
		value := s.next()
		s.expect(value, word, problem)
		login.Options[key.text] = value.text
	}
	return login
}

func (s *scanner) expect(t token, kind byte, problem string) {
	if t.kind == end && s.err == nil {
		s.err = errCutShort
	} else if t.kind != kind {
		s.fail(problem)
	}
}
