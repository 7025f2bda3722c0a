// Package topicpattern selects topics as Kafka's tools do.
package topicpattern

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/dlclark/regexp2/syntax"
)

// matchTimeout stops a pattern that backtracks without end.
const matchTimeout = time.Second

// Pattern is a regular expression in Java's syntax, for whole topic names. That has look-around, which Go's regexp
// lacks and scripts use to leave topics out.
type Pattern struct {
	source   string
	compiled *regexp2.Regexp
}

// Compile reads a --topic value: commas part alternatives, and spaces and outer quotes are dropped.
func Compile(text string) (*Pattern, error) {
	return Exact(strings.Trim(strings.NewReplacer(",", "|", " ", "").Replace(strings.TrimSpace(text)), `"'`))
}

// Exact reads a pattern as it stands, like the consumers' --include.
func Exact(source string) (*Pattern, error) {
	translated, err := translate(source)
	if err != nil {
		return nil, fmt.Errorf("%s is an invalid regex: %w", source, err)
	}
	compiled, err := regexp2.Compile(`\A(?:`+translated+`)\z`, regexp2.None)
	if invalid, ok := errors.AsType[*syntax.Error](err); ok {
		invalid.Expr = source // The user has not seen the translation.
	}
	if err != nil {
		return nil, fmt.Errorf("%s is an invalid regex: %w", source, err)
	}
	compiled.MatchTimeout = matchTimeout
	return &Pattern{source: source, compiled: compiled}, nil
}

// Match reports whether the pattern covers all of topic.
func (p *Pattern) Match(topic string) (bool, error) {
	matched, err := p.compiled.MatchString(topic)
	if err != nil {
		return false, fmt.Errorf("the pattern %s takes more than %v on topic %q", p.source, matchTimeout, topic)
	}
	return matched, nil
}

// Matcher is Match for a caller that takes no error. That goes to abort.
func (p *Pattern) Matcher(abort func(error)) func(topic string) bool {
	return func(topic string) bool {
		matched, err := p.Match(topic)
		if err != nil {
			abort(err)
		}
		return matched
	}
}

// Names returns the topics that the pattern spells out, if it is only a list of legal names. Read as a regular
// expression it may match more, if a name has a dot.
func (p *Pattern) Names() (names []string, plain bool) {
	names = strings.Split(p.source, "|")
	for _, name := range names {
		if Check(name) != nil {
			return nil, false
		}
	}
	return names, true
}

// Check says why name is not a legal topic name.
func Check(name string) error {
	const maxLength = 249
	illegal := func(c rune) bool {
		return !isLetter(c) && (c < '0' || c > '9') && c != '.' && c != '_' && c != '-'
	}
	switch {
	case name == "" || len(name) > maxLength:
		return fmt.Errorf("a topic's name must have 1 to %d characters", maxLength)
	case name == "." || name == "..":
		return fmt.Errorf("a topic cannot be named %q", name)
	case strings.ContainsFunc(name, illegal):
		return fmt.Errorf("%q has characters other than ASCII letters, digits, '.', '_' and '-'", name)
	}
	return nil
}

func isLetter(c rune) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
