package groups

import (
	"errors"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
)

func (o *options) parseAssertions(texts []string) error {
	for _, text := range texts {
		assertion, err := cli.ParseAssertion(text)
		switch {
		case err != nil:
			return err
		case assertion.Name == "age" && !assertion.IsTime && assertion.Limit != 0:
			return cli.Misusef("--assert %s: age needs a unit, as in 'age<30s'", text)
		case assertion.Name == "age":
			o.assertsAge = true
		case assertion.Name != "lag" && assertion.Name != "members":
			return cli.Misusef("--assert %s: the figure must be one of lag, members, age", text)
		case assertion.IsTime:
			return cli.Misusef("--assert %s: %s is a plain number", text, assertion.Name)
		}
		o.assertions = append(o.assertions, assertion)
	}
	return nil
}

// Misses implements cli.Checked.
func (d description) Misses() (misses []string) {
	for _, group := range d.groups {
		for _, assertion := range d.options.assertions {
			value, text, err := group.figure(assertion.Name)
			if err != nil {
				misses = append(misses,
					fmt.Sprintf("%v, but the %s of group %q cannot be told: %v", assertion, assertion.Name, group.ID, err))
			} else if !assertion.Holds(value) {
				misses = append(misses, fmt.Sprintf("%v, but group %q has %s=%s", assertion, group.ID, assertion.Name, text))
			}
		}
	}
	return misses
}

func (g progress) figure(name string) (value float64, text string, err error) {
	switch name {
	case "lag":
		backlog, err := g.Backlog()
		return float64(backlog), output.Number(backlog), err
	case "age":
		age, err := g.oldest()
		return age.Seconds(), output.Duration(age), err
	default:
		return float64(len(g.Members)), output.Number(len(g.Members)), g.Err
	}
}

// oldest is the age of the oldest unread record in any of the group's partitions.
func (g progress) oldest() (oldest time.Duration, err error) {
	if _, err := g.Backlog(); err != nil {
		return 0, err
	}
	if g.ages == nil {
		return 0, errors.New("it was not read")
	}
	for _, p := range g.Partitions {
		age := g.ages[p.TopicPartition]
		if age.Err != nil {
			return 0, age.Err
		}
		oldest = max(oldest, age.Duration)
	}
	return oldest, nil
}
