package groups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/java/javatime"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

type resetOptions struct {
	mode                     string // the flag that names the target
	offset, shift            int64
	datetime, duration, file string
	execute, dryRun, export  bool
}

func resetModes() []string {
	return []string{"to-earliest", "to-latest", "to-current", "to-offset", "shift-by", "to-datetime", "by-duration", "from-file"}
}

func (r *resetOptions) addFlags(flags *pflag.FlagSet) {
	flags.Bool("all-topics", false, "reset every partition that the group has committed")
	flags.Bool("to-earliest", false, "reset to the oldest record")
	flags.Bool("to-latest", false, "reset to the end")
	flags.Bool("to-current", false, "reset to the present commits")
	flags.Int64Var(&r.offset, "to-offset", 0, "reset to this `offset`")
	flags.Int64Var(&r.shift, "shift-by", 0, "move the commits by this `number`, which may be negative")
	flags.StringVar(&r.datetime, "to-datetime", "", "reset to this `time`, such as 2026-01-31T12:00:00; UTC unless it has a zone")
	flags.StringVar(&r.duration, "by-duration", "", "reset to this `duration` ago, such as PT30M")
	flags.StringVar(&r.file, "from-file", "", "reset to the offsets in this CSV `file`")
	flags.BoolVar(&r.dryRun, "dry-run", false, "only show the new offsets")
	flags.BoolVar(&r.execute, "execute", false, "commit the new offsets")
	flags.BoolVar(&r.export, "export", false, "print the new offsets as CSV, for --from-file")
}

func (r *resetOptions) check(rules *cli.Rules) {
	for _, flag := range append(resetModes(), "all-topics", "dry-run", "execute", "export") {
		rules.Needs(flag, "reset-offsets")
	}
	if rules.Has("reset-offsets") {
		r.mode = rules.ExactlyOne(resetModes()...)
		rules.AtMostOne("dry-run", "execute")
		rules.AtMostOne("topic", "all-topics")
		rules.Needs("reset-offsets", "topic", "all-topics", "from-file")
	}
}

func (o *options) resetOffsets(ctx context.Context) error {
	selection, err := parseSelection(o.topics)
	if err != nil {
		return err
	}
	targetOf, err := o.targets()
	if err != nil {
		return err
	}
	if !o.reset.execute && !o.reset.dryRun {
		o.env.Notice("WARN: No action will be performed as the --execute option is missing.")
	}

	ids, listErr := o.selected(ctx)
	failure := o.fail(listErr)
	var resets []admin.OffsetReset
	for _, id := range ids {
		if target, planned := targetOf(id); planned {
			resets = append(resets, admin.OffsetReset{Group: id, Selection: selection, To: target, DryRun: !o.reset.execute})
		} else if !o.allGroups {
			failure = o.refuse(fmt.Errorf("No reset plan for group %s found.", id)) //nolint:staticcheck,revive // Java's words
		}
	}
	results := o.admin.ResetOffsets(ctx, resets...)
	for _, group := range results {
		failure = cmp.Or(o.reportReset(group), failure)
	}
	o.printResets(results)
	return failure
}

// targets returns what finds each group's target.
func (o *options) targets() (func(group string) (admin.OffsetTarget, bool), error) {
	r, target := &o.reset, admin.ToCurrent()
	switch r.mode {
	case "from-file":
		plan, err := readPlan(r.file, o.soleGroup())
		return func(group string) (admin.OffsetTarget, bool) { return admin.ToOffsets(plan[group]), plan[group] != nil }, err
	case "to-earliest":
		target = admin.ToEarliest()
	case "to-latest":
		target = admin.ToLatest()
	case "to-offset":
		target = admin.ToOffset(r.offset)
	case "shift-by":
		target = admin.ShiftBy(r.shift)
	case "to-datetime":
		at, err := javatime.ParseTime(r.datetime)
		if err != nil {
			return nil, cli.Usage(fmt.Errorf("--to-datetime: %w", err))
		}
		target = admin.ToTime(at)
	case "by-duration":
		ago, err := javatime.ParseDuration(r.duration)
		if err != nil {
			return nil, cli.Usage(fmt.Errorf("--by-duration: %w", err))
		}
		target = admin.ToTime(o.env.Now().Add(-ago))
	}
	return func(string) (admin.OffsetTarget, bool) { return target, true }, nil
}

// soleGroup is empty unless the command names one group, whose CSV then needs no column for it.
func (o *options) soleGroup() string {
	if len(o.groups) == 1 && !o.allGroups {
		return o.groups[0]
	}
	return ""
}

// parseSelection reads values such as orders and orders:0,2.
func parseSelection(values []string) (selection admin.Selection, err error) {
	for _, value := range values {
		topic, list, some := strings.Cut(value, ":")
		if topic = strings.TrimSpace(topic); !some {
			selection.Topics = append(selection.Topics, topic)
			continue
		}
		for word := range strings.SplitSeq(list, ",") {
			id, err := strconv.ParseUint(strings.TrimSpace(word), 10, 31)
			if err != nil {
				return selection, cli.Usage(fmt.Errorf("--topic %s: %q is not a partition's number", value, word))
			}
			selection.Partitions = append(selection.Partitions, client.TopicPartition{Topic: topic, Partition: int32(id)})
		}
	}
	return selection, nil
}

func (o *options) reportReset(group admin.ResetGroup) (failure error) {
	if errors.Is(group.Err, kafka.NonEmptyGroup) {
		return o.refuse(group.Err)
	}
	failure = o.fail(group.Err)
	byTime := o.reset.mode == "to-datetime" || o.reset.mode == "by-duration"
	for _, p := range group.Partitions {
		switch {
		case p.Err != nil:
			failure = o.fail(fmt.Errorf("group %q: %w", group.Group, p.Err))
		case p.Wanted == p.To || o.reset.mode == "to-current":
		case !byTime:
			o.env.Notice(fmt.Sprintf("WARN: %v has no offset %d, so it gets %d.", p.TopicPartition, p.Wanted, p.To))
		case o.output == cli.Java && !o.reset.export: // In a CSV file it would be a bad row.
			o.env.Println(fmt.Sprintf("\nWarn: Partition %d from topic %s is empty. Falling back to latest known offset.", p.Partition, p.Topic))
		}
	}
	return failure
}
