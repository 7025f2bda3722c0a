// Package reset has the flags that say where a group's offsets are moved to, which the tools of all kinds of groups
// share.
package reset

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/java/javatime"
	"github.com/kgo-cli/kgo/internal/ops/offsetfile"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Target is the flags that name the new offsets.
type Target struct {
	// Mode is the flag that was given. The command's rules set it, from [Modes].
	Mode string

	offset, shift            int64
	datetime, duration, file string

	forAll admin.OffsetTarget
	plan   offsetfile.Plan
}

// Modes returns the names of the flags.
func Modes() []string {
	return []string{
		"to-earliest", "to-latest", "to-current", "to-offset", "shift-by", "to-datetime", "by-duration", "from-file",
	}
}

// AddFlags defines the flags of all [Modes].
func (t *Target) AddFlags(flags *pflag.FlagSet) {
	flags.Bool("to-earliest", false, "reset to the oldest record")
	flags.Bool("to-latest", false, "reset to the end")
	flags.Bool("to-current", false, "reset to the present commits")
	flags.Int64Var(&t.offset, "to-offset", 0, "reset to this `offset`")
	flags.Int64Var(&t.shift, "shift-by", 0, "move the commits by this `number`, which may be negative")
	flags.StringVar(&t.datetime, "to-datetime", "",
		"reset to this `time`, such as 2026-01-31T12:00:00; UTC unless it has a zone")
	flags.StringVar(&t.duration, "by-duration", "", "reset to this `duration` ago, such as PT30M")
	flags.StringVar(&t.file, "from-file", "", "reset to the offsets in this CSV `file`")
}

// Load reads the flag's value. A file needs no column for the group if soleGroup names one.
func (t *Target) Load(now time.Time, soleGroup string) (err error) {
	switch t.Mode {
	case "from-file":
		t.plan, err = offsetfile.Read(t.file, soleGroup)
		return err
	case "to-earliest":
		t.forAll = admin.ToEarliest()
	case "to-latest":
		t.forAll = admin.ToLatest()
	case "to-current":
		t.forAll = admin.ToCurrent()
	case "to-offset":
		t.forAll = admin.ToOffset(t.offset)
	case "shift-by":
		t.forAll = admin.ShiftBy(t.shift)
	case "to-datetime":
		at, err := javatime.ParseDateTime(t.datetime)
		if err != nil {
			return cli.Misusef("--to-datetime: %w", err)
		}
		t.forAll = admin.ToTime(at)
	case "by-duration":
		ago, err := javatime.ParseDuration(t.duration)
		if err != nil {
			return cli.Misusef("--by-duration: %w", err)
		}
		t.forAll = admin.ToTime(now.Add(-ago))
	}
	return nil
}

// For returns a group's target, once loaded. There is none if the file has no row for the group.
func (t *Target) For(group string) (target admin.OffsetTarget, planned bool) {
	if t.Mode != "from-file" {
		return t.forAll, true
	}
	return admin.ToPlan(t.plan[group]), t.plan[group] != nil
}

// otherGroups returns the groups that the file has rows for, beside those given.
func (t *Target) otherGroups(given []string) []string {
	others := maps.Clone(t.plan)
	for _, group := range given {
		delete(others, group)
	}
	return slices.Sorted(maps.Keys(others))
}

// ByTime is true if the offsets are looked up by a time.
func (t *Target) ByTime() bool {
	return slices.Contains([]string{"to-datetime", "by-duration"}, t.Mode)
}

// ParseSelection reads a flag's values such as orders and orders:0,2.
func ParseSelection(flag string, values []string) (selection admin.Selection, err error) {
	for _, value := range values {
		topic, list, some := strings.Cut(value, ":")
		topic = strings.TrimSpace(topic)
		if !some {
			selection.Topics = append(selection.Topics, topic)
			continue
		}
		for word := range strings.SplitSeq(list, ",") {
			id, err := strconv.ParseUint(strings.TrimSpace(word), 10, 31)
			if err != nil {
				return selection, cli.Misusef("--%s %s: %q is not a partition's number", flag, value, word)
			}
			selection.Partitions = append(selection.Partitions, client.TopicPartition{Topic: topic, Partition: int32(id)})
		}
	}
	return selection, nil
}
