package records

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/java/javatime"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/internal/pipeline/filter"
	"github.com/kgo-cli/kgo/internal/units"
)

// Selection is the flags that pick records out, by their time and by what they hold.
type Selection struct {
	Env *cli.Env

	// From and Until are set by Check, and are zero without their flags. A partition starts at its first record from
	// From on, and stops before its first from Until on, as consume.AtTime finds them.
	From, Until time.Time
	// Tests is set by Check. Its Attach gives a pipeline its filters.
	filter.Tests

	from, until, key, grep, expression string
}

// FilterFlags returns the names of the flags that pass records over for what they hold.
func FilterFlags() []string { return []string{"filter", "key", "grep"} }

// AddFlags defines --from-time, --until-time, --filter, --key and --grep.
func (s *Selection) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.from, "from-time", "",
		"start at this `time`, such as -15m or 2026-01-31T12:00:00; UTC unless it has a zone")
	flags.StringVar(&s.until, "until-time", "",
		"stop each partition at its first record from this `time` on, or at its end")
	flags.StringVar(&s.expression, "filter", "",
		"take only records for which this jq `expression` holds, such as '.value.id == 7'")
	flags.StringVar(&s.key, "key", "", "take only records with this `text` as their key")
	flags.StringVar(&s.grep, "grep", "", "take only records whose value has a match of this `regex`")
}

// Check reads those flags.
func (s *Selection) Check(rules *cli.Rules) {
	var err error
	now := s.Env.Now()
	s.From, err = parseTime(s.from, now)
	rules.Refuse("--from-time", err)
	s.Until, err = parseTime(s.until, now)
	rules.Refuse("--until-time", err)
	if s.until != "" && (isRelative(s.from) || isRelative(s.until)) {
		rules.Check(!s.From.After(s.Until), "--from-time is later than --until-time")
	}

	if rules.Has("key") {
		s.Key = append([]byte{}, s.key...)
	}
	if rules.Has("grep") {
		s.Grep, err = regexp.Compile(s.grep)
		rules.Refuse("--grep", err)
	}
	if rules.Has("filter") {
		rules.Check(strings.TrimSpace(s.expression) != "", "--filter is empty")
		s.JQ, err = filter.ParseJQ(s.expression)
		rules.Refuse("--filter", err)
	}
}

// FilterText is the filters as flags, which is equal for equal filters, and empty without any.
func (s *Selection) FilterText() string {
	var words []string
	if s.Key != nil {
		words = append(words, fmt.Sprintf("--key %q", s.Key))
	}
	if s.Grep != nil {
		words = append(words, fmt.Sprintf("--grep %q", s.Grep))
	}
	if s.JQ != nil {
		words = append(words, fmt.Sprintf("--filter %q", s.JQ))
	}
	return strings.Join(words, " ")
}

func isRelative(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "-") || strings.EqualFold(text, "now")
}

func parseTime(text string, now time.Time) (time.Time, error) {
	ago := strings.TrimSpace(text)
	switch {
	case text == "":
		return time.Time{}, nil
	case strings.EqualFold(ago, "now"):
		return now, nil
	case isRelative(text):
		duration, err := units.ParseDuration(ago[1:])
		return now.Add(-duration.Abs()), err
	}
	at, err := javatime.ParseTime(text)
	if _, notDuration := units.ParseDuration(ago); err != nil && notDuration == nil {
		return at, fmt.Errorf("%q is no time; did you mean -%s, for that long ago?", text, ago)
	}
	if at.Unix() < 0 { // No record is older, and the zero time stands for none.
		at = time.Unix(0, 0)
	}
	return at, err
}

// ReportPassedOver says how many records a run could not judge, so that a search without a match can be trusted.
func ReportPassedOver(printer *output.Printer, counts pipeline.Counts) {
	if counts.Skipped > 0 {
		printer.LogWarning(fmt.Sprintf("skipped %d of %d records that were read", counts.Skipped, counts.Read))
	}
	if counts.FilterFailed > 0 {
		printer.LogWarning(fmt.Sprintf(
			"the filter failed on %d of %d records, which therefore did not match; the first was %s",
			counts.FilterFailed, counts.Read, output.Harmless(counts.FirstFilterFailure.Error())))
	}
}
