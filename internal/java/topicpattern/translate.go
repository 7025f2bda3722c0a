package topicpattern

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// maxNesting bounds groups and character classes, which are translated by recursion.
const maxNesting = 100

// translator rewrites java.util.regex's syntax as regexp2's, which is that of .NET. The result means the same for ASCII
// text, which is all that a topic's name can hold.
type translator struct {
	rest   string
	depth  int
	groups []string // the name of each capturing group so far, or ""
	err    error

	quantifier, groupStart, escapeStart *regexp.Regexp
}

func translate(source string) (string, error) {
	t := &translator{
		rest:        expandQuotes(source),
		quantifier:  regexp.MustCompile(`^([*+?]|\{\d+(?:,\d*)?\})([+?]?)`),
		groupStart:  regexp.MustCompile(`^\?(?:<([a-zA-Z]\w*)>|([a-zA-Z-]*)([:)])|<?[=!]|>)`),
		escapeStart: regexp.MustCompile(escapeSyntax),
	}
	translated := t.sequence()
	if t.rest != "" {
		t.fail("a ) closes no group")
	}
	return translated, t.err
}

// expandQuotes writes each character between \Q and \E as an escape of its own.
func expandQuotes(source string) string {
	return regexp.MustCompile(`(?s)\\Q.*?(?:\\E|$)|\\.`).ReplaceAllStringFunc(source, func(escape string) string {
		quoted, isQuote := strings.CutPrefix(escape, `\Q`)
		if !isQuote {
			return escape
		}
		var out strings.Builder
		for _, c := range strings.TrimSuffix(quoted, `\E`) {
			fmt.Fprintf(&out, `\x{%x}`, c)
		}
		return out.String()
	})
}

// fail keeps the first problem, and ends the translation.
func (t *translator) fail(problem string) {
	if t.err == nil {
		t.err = errors.New(problem)
	}
	t.rest = ""
}

func (t *translator) skip(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

// take returns the submatches of a pattern that the rest begins with, or nil.
func (t *translator) take(pattern *regexp.Regexp) []string {
	parts := pattern.FindStringSubmatch(t.rest)
	if parts != nil {
		t.rest = t.rest[len(parts[0]):]
	}
	return parts
}

func (t *translator) nested(translate func() string) string {
	if t.depth == maxNesting {
		t.fail(fmt.Sprintf("brackets are nested more than %d deep", maxNesting))
		return ""
	}
	t.depth++
	translated := translate()
	t.depth--
	return translated
}

// sequence reads up to the end of the pattern or of its group.
func (t *translator) sequence() string {
	var out strings.Builder
	for t.rest != "" && t.rest[0] != ')' {
		atom := t.atom()
		switch quantifier := t.take(t.quantifier); {
		case quantifier == nil:
			out.WriteString(atom)
		case quantifier[2] == "+": // A possessive quantifier is an atomic group.
			out.WriteString("(?>" + atom + quantifier[1] + ")")
		default:
			out.WriteString(atom + quantifier[0])
		}
	}
	return out.String()
}

func (t *translator) atom() string {
	c := t.nextRune()
	switch c {
	case '(':
		return t.nested(t.group)
	case '[':
		return t.nested(t.class)
	case '\\':
		translated, _ := t.escape()
		return translated
	case '{':
		t.fail("a { must begin a count such as {2}; in --topic, a comma parts alternatives even there")
	case '*', '+', '?':
		t.fail(fmt.Sprintf("there is nothing for %c to repeat; any text is written .*", c))
	}
	return string(c)
}

func (t *translator) group() string {
	opening := "("
	switch start := t.take(t.groupStart); {
	case start == nil:
		t.groups = append(t.groups, "")
	case start[1] != "": // .NET would number a named group after all others.
		t.groups = append(t.groups, start[1])
	case start[3] == "":
		opening += start[0]
	default:
		// These flags concern line endings and Unicode, which no topic's name has.
		flags := strings.TrimSuffix(strings.NewReplacer("d", "", "u", "", "U", "").Replace(start[2]), "-")
		switch {
		case start[3] == ":":
			opening += "?" + flags + ":"
		case flags == "":
			return ""
		default:
			return "(?" + flags + ")"
		}
	}
	inside := t.sequence()
	if !t.skip(")") {
		t.fail("a ( is not closed")
	}
	return opening + inside + ")"
}
