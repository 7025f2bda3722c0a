package filter

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/internal/suggest"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// JQ is a jq expression over a record. A record matches if any of the results is neither false nor null.
type JQ struct {
	query *gojq.Query
	code  *gojq.Code
}

func recordFields() []string {
	return []string{".key", ".value", ".headers", ".topic", ".partition", ".offset", ".timestamp"}
}

// ParseJQ also refuses the slips that jq would take, and that would then match all records or none.
func ParseJQ(expression string) (*JQ, error) {
	query, err := gojq.Parse(expression)
	if err != nil {
		return nil, err
	}
	if err := checkSense(query); err != nil {
		return nil, err
	}
	code, err := gojq.Compile(query)
	if err != nil {
		return nil, err
	}
	return &JQ{query: query, code: code}, nil
}

// String is the expression with its spaces in a standard form.
func (j *JQ) String() string { return j.query.String() }

// checkSense looks at the parts of a query whose input is the record itself.
func checkSense(query *gojq.Query) error {
	term := query.Term
	switch {
	case query.Op == gojq.OpAssign:
		return fmt.Errorf("%s assigns, and would match every record; compare with ==", query)
	case query.Op == gojq.OpPipe && query.Left.Op == gojq.OpAssign:
		return nil
	case query.Op == gojq.OpPipe, query.Op == gojq.OpModify:
		return checkSense(query.Left)
	case query.Left != nil:
		if err := checkSense(query.Left); err != nil {
			return err
		}
		return checkSense(query.Right)
	case term == nil:
		return nil
	case term.Type == gojq.TermTypeQuery:
		return checkSense(term.Query)
	case isCall(term, "select", 1):
		return checkSense(term.Func.Args[0])
	case term.Type != gojq.TermTypeIndex || term.Index.Name == "":
		return nil
	}
	field := "." + term.Index.Name
	if slices.Contains(recordFields(), field) {
		return nil
	}
	hint := suggest.Hint(field, recordFields())
	if hint == "" {
		hint = "; did you mean .value" + field + "?"
	}
	return fmt.Errorf("a record has no %s, only %s%s", field, strings.Join(recordFields(), ", "), hint)
}

// filter leaves to gojq only what the shortcut cannot decide.
func (j *JQ) filter(decoded pipeline.Parts) pipeline.Filter {
	quick := shortcuts{decoded: decoded}.query(condition(j.query))
	in := newInput(j.query, decoded)
	return func(ctx context.Context, r *consume.Record) (bool, error) {
		if quick != nil {
			if result := quick(r); result.kind != undecided {
				return result.isTrue(), nil
			}
		}
		return j.run(ctx, in.of(r))
	}
}

func (j *JQ) run(ctx context.Context, record map[string]any) (bool, error) {
	results := j.code.RunWithContext(ctx, record)
	for {
		result, more := results.Next()
		if err, failed := result.(error); failed {
			return false, err
		}
		if !more || result != nil && result != false {
			return more, nil
		}
	}
}

// condition takes the select off a whole filter, since select(f) matches what f does.
func condition(query *gojq.Query) *gojq.Query {
	if term := plainTerm(query); term != nil && isCall(term, "select", 1) {
		return term.Func.Args[0]
	}
	return query
}
