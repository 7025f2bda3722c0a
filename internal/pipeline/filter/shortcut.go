package filter

import (
	"bytes"
	"regexp"

	"github.com/itchyny/gojq"

	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// shortcut works an expression out from a record's bytes, without building gojq's maps: see BenchmarkJQ.
// Wherever jq would fail it is undecided, so that the failure is gojq's own.
type shortcut func(*consume.Record) value

// shortcuts are made for the expressions that most searches consist of: paths of names, constants, comparisons, and,
// or, not, and tests of a text. Its methods return nil for any other.
type shortcuts struct{ decoded pipeline.Parts }

func (s shortcuts) query(query *gojq.Query) shortcut {
	if len(query.FuncDefs) > 0 || len(query.Patterns) > 0 {
		return nil
	}
	if query.Term != nil {
		return s.term(query.Term)
	}
	if query.Left == nil {
		return nil
	}
	left := s.query(query.Left)
	if left == nil {
		return nil
	}
	if query.Op == gojq.OpPipe {
		return piped(left, plainTerm(query.Right))
	}
	right := s.query(query.Right)
	switch {
	case right == nil:
		return nil
	case query.Op == gojq.OpAnd || query.Op == gojq.OpOr:
		return connected(left, right, query.Op == gojq.OpOr)
	default:
		return compared(left, right, query.Op)
	}
}

func (s shortcuts) term(term *gojq.Term) shortcut {
	if path, ok := pathOf(term); ok {
		return s.path(path[0], path[1:])
	}
	if term.Type == gojq.TermTypeQuery && len(term.SuffixList) == 0 {
		return s.query(term.Query)
	}
	if constant := constantOf(term); constant.kind != undecided {
		return func(*consume.Record) value { return constant }
	}
	return nil
}

// connected is "or" if a true left side decides it, and "and" if a false one does.
func connected(left, right shortcut, decisive bool) shortcut {
	return func(r *consume.Record) value {
		result := left(r)
		if result.kind != undecided && result.isTrue() != decisive {
			result = right(r)
		}
		if result.kind == undecided {
			return result
		}
		return truth(result.isTrue())
	}
}

func compared(left, right shortcut, operator gojq.Operator) shortcut {
	type orders [3]bool // less, equal, greater
	holds, known := map[gojq.Operator]orders{
		gojq.OpEq: {false, true, false}, gojq.OpNe: {true, false, true},
		gojq.OpLt: {true, false, false}, gojq.OpLe: {true, true, false},
		gojq.OpGt: {false, false, true}, gojq.OpGe: {false, true, true},
	}[operator]
	if !known {
		return nil
	}
	return func(r *consume.Record) value {
		order, decided := compare(left(r), right(r))
		if !decided {
			return value{}
		}
		return truth(holds[order+1])
	}
}

// piped gives the left side to a function.
func piped(left shortcut, function *gojq.Term) shortcut {
	if function == nil {
		return nil
	}
	if isCall(function, "not", 0) {
		return func(r *consume.Record) value {
			if input := left(r); input.kind != undecided {
				return truth(!input.isTrue())
			}
			return value{}
		}
	}
	test := textTest(function)
	if test == nil {
		return nil
	}
	return func(r *consume.Record) value {
		if input := left(r); input.kind == text {
			return truth(test(input.text))
		}
		return value{}
	}
}

func textTest(function *gojq.Term) func([]byte) bool {
	if function.Type != gojq.TermTypeFunc || len(function.Func.Args) != 1 {
		return nil
	}
	argument := constantOf(plainTerm(function.Func.Args[0]))
	if argument.kind != text {
		return nil
	}
	switch function.Func.Name {
	case "startswith":
		return func(input []byte) bool { return bytes.HasPrefix(input, argument.text) }
	case "endswith":
		return func(input []byte) bool { return bytes.HasSuffix(input, argument.text) }
	case "contains":
		return func(input []byte) bool { return bytes.Contains(input, argument.text) }
	case "test":
		if pattern, err := regexp.Compile(string(argument.text)); err == nil {
			return pattern.Match
		}
	}
	return nil
}

// plainTerm returns the term that is all of a query, if there is one and nothing follows it.
func plainTerm(query *gojq.Query) *gojq.Term {
	if query == nil || query.Term == nil || len(query.FuncDefs) > 0 || len(query.Term.SuffixList) > 0 {
		return nil
	}
	return query.Term
}

func isCall(term *gojq.Term, name string, arguments int) bool {
	return term.Type == gojq.TermTypeFunc && term.Func.Name == name && len(term.Func.Args) == arguments
}

// constantOf is undecided for a term that is none, or nil.
func constantOf(term *gojq.Term) value {
	if term == nil || len(term.SuffixList) > 0 {
		return value{}
	}
	switch term.Type {
	case gojq.TermTypeNull:
		return value{kind: null}
	case gojq.TermTypeTrue, gojq.TermTypeFalse:
		return truth(term.Type == gojq.TermTypeTrue)
	case gojq.TermTypeNumber, gojq.TermTypeUnary:
		return numberValue([]byte(term.String()))
	case gojq.TermTypeString:
		if len(term.Str.Queries) == 0 {
			return value{kind: text, text: []byte(term.Str.Str)}
		}
	}
	return value{}
}
