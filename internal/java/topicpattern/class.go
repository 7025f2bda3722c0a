package topicpattern

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// escapeSyntax is what may follow a backslash.
const escapeSyntax = `(?s)^(?:[pPx]\{[^}]*\}|[pPc].|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|0[0-3]?[0-7]{1,2}|k<\w+>|.)`

func (t *translator) nextRune() rune {
	c, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return c
}

// literal is a character in a form that means the same inside and outside brackets.
func literal(c rune) string { return fmt.Sprintf(`\u%04x`, min(c, 0xffff)) }

func anyBut(class string) string { return `(?:(?!` + class + `)[\s\S])` }

// class reads what follows a [. Java's unions and intersections, which .NET lacks, become alternatives and look-ahead.
func (t *translator) class() string {
	negated := t.skip("^")
	var operands string
	var members []string
	for first := true; first || !t.skip("]"); first = false {
		switch {
		case t.rest == "":
			t.fail("a [ is not closed")
			return ""
		case t.skip("["):
			members = append(members, t.nested(t.class))
		case t.skip("&&"):
			operands += lookAhead(members)
			members = nil
		default:
			members = append(members, t.classMember())
		}
	}
	if operands == "" && members == nil {
		t.fail("&& needs a class beside it")
	}
	class := `(?:` + operands + lookAhead(members) + `[\s\S])`
	if negated {
		return anyBut(class)
	}
	return class
}

func lookAhead(members []string) string {
	if members == nil {
		return ""
	}
	return "(?=" + strings.Join(members, "|") + ")"
}

// classMember reads a character, a range or a predefined class.
func (t *translator) classMember() string {
	low, isCharacter := t.classAtom()
	if !isCharacter || len(t.rest) < 2 || t.rest[0] != '-' || t.rest[1] == ']' || t.rest[1] == '[' {
		return low
	}
	t.skip("-")
	high, isCharacter := t.classAtom()
	if !isCharacter {
		t.fail("a range must end in a character")
	}
	return "[" + low + "-" + high + "]"
}

func (t *translator) classAtom() (translated string, isCharacter bool) {
	if !t.skip(`\`) {
		return literal(t.nextRune()), true
	}
	if strings.IndexAny(t.rest, "bBAGzZRXk123456789") == 0 {
		t.fail(`\` + t.rest[:1] + " cannot stand between [ and ]")
	}
	return t.escape()
}

// escape reads what follows a backslash.
func (t *translator) escape() (translated string, isCharacter bool) {
	parts := t.take(t.escapeStart)
	if parts == nil {
		t.fail("it ends in a backslash")
		return "", false
	}
	kind, size := utf8.DecodeRuneInString(parts[0])
	argument := strings.Trim(parts[0][size:], "{}<>")
	switch kind {
	case 'x', 'u':
		return t.codePoint(argument, 16), true
	case '0':
		return t.codePoint(argument, 8), true
	case 'p':
		return namedClass(argument), false
	case 'P':
		return anyBut(namedClass(argument)), false
	case 'k':
		if argument == "" || !slices.Contains(t.groups, argument) {
			t.fail(`\` + parts[0] + " names no group")
		}
		return fmt.Sprintf(`(?:\%d)`, slices.Index(t.groups, argument)+1), false
	case 'h':
		return `[ \t]`, false
	case 'v', 'R':
		return `[\n-\r]`, false
	case 'H':
		return `[^ \t]`, false
	case 'V', 'X':
		return `[^\n-\r]`, false
	}
	if isLetter(kind) || '1' <= kind && kind <= '9' {
		return `\` + parts[0], strings.ContainsRune("tnrfaec", kind)
	}
	return literal(kind), true
}

func (t *translator) codePoint(digits string, base int) string {
	number, err := strconv.ParseUint(digits, base, 21)
	if err != nil {
		t.fail("an escape lacks the digits of a character")
	}
	return literal(rune(number))
}

// namedClass translates the name in \p{...}. It leaves Unicode's categories and scripts to regexp2.
func namedClass(name string) string {
	name = strings.TrimPrefix(name, "Is")
	switch strings.ToLower(strings.TrimPrefix(name, "java")) {
	case "lower", "lowercase":
		return `[a-z]`
	case "upper", "uppercase":
		return `[A-Z]`
	case "alpha", "alphabetic", "letter":
		return `[a-zA-Z]`
	case "digit":
		return `[0-9]`
	case "alnum", "letterordigit":
		return `[a-zA-Z0-9]`
	case "xdigit", "hex_digit":
		return `[0-9a-fA-F]`
	case "punct":
		return "[!-/:-@\\x5b-`{-~]"
	case "punctuation":
		return `\p{P}`
	case "graph":
		return `[!-~]`
	case "print":
		return `[ -~]`
	case "blank":
		return `[ \t]`
	case "space", "whitespace", "white_space":
		return `\s`
	case "cntrl", "control":
		return `\p{Cc}`
	case "ascii", "inbasiclatin":
		return `[\x00-\x7f]`
	}
	return `\p{` + name + `}`
}
