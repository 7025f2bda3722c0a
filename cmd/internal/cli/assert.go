package cli

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/units"
)

// Assert gives a command --assert. Its results then implement [Checked].
type Assert struct {
	// Help is that of the flag.
	Help string
	// Parse gets the flag's values, which may be none, and keeps what the results need of them.
	Parse func(texts []string) error
	// Wait adds --wait, which repeats the action until the assertions hold.
	Wait bool
	// Also names the command's other flags that ask for a check, and that --wait serves too.
	Also []string
}

func (a *Assert) checks() []string { return append([]string{"assert"}, a.Also...) }

func (a *Assert) check(rules *Rules, texts []string) {
	if a.Wait {
		rules.Needs("wait", a.checks()...)
	}
	rules.Refuse("", a.Parse(texts))
}

// Checked is a result that can fail a check. The exit code is then 3, unless the command failed too.
type Checked interface {
	// Misses says of each check that does not hold why not. A figure that is not known does not pass.
	Misses() []string
}

func missesOf(result output.Result) []string {
	if checked, ok := result.(Checked); ok {
		return checked.Misses()
	}
	return nil
}

// Assertion is one value of --assert, such as lag<=100 or p99<20ms.
type Assertion struct {
	Name     string
	operator string
	// Limit is in seconds if IsTime.
	Limit  float64
	IsTime bool
	text   string
}

// ParseAssertions reads comparisons of the named figures with plain numbers.
func ParseAssertions(texts []string, names ...string) (assertions []Assertion, err error) {
	for _, text := range texts {
		assertion, err := ParseAssertion(text)
		switch {
		case err != nil:
			return nil, err
		case !slices.Contains(names, assertion.Name):
			return nil, Misusef("--assert %s: the figure must be one of %s", text, strings.Join(names, ", "))
		case assertion.IsTime:
			return nil, Misusef("--assert %s: %s is a plain number", text, assertion.Name)
		}
		assertions = append(assertions, assertion)
	}
	return assertions, nil
}

// ParseAssertion reads a comparison of any figure with a number or a duration.
func ParseAssertion(text string) (Assertion, error) {
	compact := strings.ToLower(strings.Join(strings.Fields(text), ""))
	if parts := regexp.MustCompile(`^([^<>=!]+)(<=|>=|==|!=|<|>|=)([\d.].*)$`).FindStringSubmatch(compact); parts != nil {
		assertion := Assertion{Name: parts[1], operator: parts[2], text: compact}
		if number, err := strconv.ParseFloat(parts[3], 64); err == nil {
			assertion.Limit = number
			return assertion, nil
		}
		if duration, err := units.ParseDuration(parts[3]); err == nil {
			assertion.Limit = duration.Seconds()
			assertion.IsTime = true
			return assertion, nil
		}
	}
	return Assertion{}, Misusef("%q is not a comparison such as 'lag<=100'; the shell needs the quotes", text)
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
