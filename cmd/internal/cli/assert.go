package cli

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kgo-cli/kgo/internal/request/backoff"
)

// Assertion is one value of --assert, such as lag<=100 or p99<20ms.
type Assertion struct {
	Name     string
	operator string
	// Limit is in seconds if IsTime.
	Limit  float64
	IsTime bool
	text   string
}

// ParseAssertions reads comparisons of the named figures.
func ParseAssertions(texts []string, names ...string) (assertions []Assertion, err error) {
	for _, text := range texts {
		assertion, err := ParseAssertion(text)
		if err == nil && !slices.Contains(names, assertion.Name) {
			err = Usage(fmt.Errorf("--assert %s: the figure must be one of %s", text, strings.Join(names, ", ")))
		} else if err == nil && assertion.IsTime {
			err = Usage(fmt.Errorf("--assert %s: %s is a plain number", text, assertion.Name))
		}
		if err != nil {
			return nil, err
		}
		assertions = append(assertions, assertion)
	}
	return assertions, nil
}

// ParseAssertion reads a comparison of any figure with a number or a duration.
func ParseAssertion(text string) (Assertion, error) {
	compact := strings.ToLower(strings.Join(strings.Fields(text), ""))
	if parts := regexp.MustCompile(`^([^<>=!]+)(<=|>=|==|!=|<|>|=)([\d.].*)$`).FindStringSubmatch(compact); parts != nil {
		if number, err := strconv.ParseFloat(parts[3], 64); err == nil {
			return Assertion{parts[1], parts[2], number, false, compact}, nil
		}
		if duration, err := time.ParseDuration(parts[3]); err == nil {
			return Assertion{parts[1], parts[2], duration.Seconds(), true, compact}, nil
		}
	}
	return Assertion{}, Usage(fmt.Errorf("%q is not a comparison such as 'lag<=100'; the shell needs the quotes", text))
}

// Holds compares value with the limit.
func (a Assertion) Holds(value float64) bool {
	switch a.operator {
	case "<":
		return value < a.Limit
	case "<=":
		return value <= a.Limit
	case ">":
		return value > a.Limit
	case ">=":
		return value >= a.Limit
	case "!=":
		return value != a.Limit
	default:
		return value == a.Limit
	}
}

func (a Assertion) String() string { return a.text }

// Await calls holds until it is true or the wait is over, and at least once.
func Await(ctx context.Context, wait time.Duration, holds func() bool) {
	deadline := time.Now().Add(wait)
	for polls := 1; !holds() && time.Now().Before(deadline); polls++ {
		if !backoff.Sleep(ctx, min(backoff.Delay(50*time.Millisecond, time.Second, polls), time.Until(deadline))) {
			return
		}
	}
}

// Missed reports the checks that failed, and returns [CheckFailed] if there are any.
func (e *Env) Missed(misses []string) error {
	for _, miss := range misses {
		e.Notice("ASSERTION FAILED: " + miss)
	}
	if len(misses) > 0 {
		return CheckFailed
	}
	return nil
}
