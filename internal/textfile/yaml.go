package textfile

import (
	"bytes"
	"regexp"
	"unicode/utf8"
)

// YAMLSlip looks through a text that a YAML parser has refused for the usual causes, which the parser's words hide. The
// line is 0 if it finds none.
func YAMLSlip(text []byte) (line int, cause string) {
	lineAt := func(offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
	for _, slip := range []struct{ pattern, cause string }{
		{`(?m)^ *\t[ \t]*[^\s#]`, "the line is indented with a tab, and YAML allows only spaces"},
		{`(?m)^[^#\n]*: +\* *\r?$`, `a * needs quotes in YAML: "*"`},
		{`(?m)^(?:[ -]*|[^#\n"']*:)\x{A0}`, "the line has a no-break space, as web pages do; type a plain one"},
		{"(?m)^```", "``` is Markdown, and not YAML; remove the line"},
	} {
		if at := regexp.MustCompile(slip.pattern).FindIndex(text); at != nil {
			return lineAt(at[0]), slip.cause
		}
	}
	for offset, c := range string(text) {
		if c == 0 || c == utf8.RuneError {
			return lineAt(offset), "the text is not UTF-8; save it as that"
		}
	}
	return 0, ""
}
