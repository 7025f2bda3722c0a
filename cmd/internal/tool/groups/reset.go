package groups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/reset"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type resetOptions struct {
	target          reset.Target
	execute, export bool
}

func (r *resetOptions) addFlags(flags *pflag.FlagSet) {
	flags.Bool("all-topics", false, "reset every partition that the group has committed")
	r.target.AddFlags(flags)
	flags.BoolVar(&r.execute, "execute", false, "commit the new offsets")
	flags.BoolVar(&r.export, "export", false, "print the new offsets as CSV, for --from-file")
}

func (r *resetOptions) check(rules *cli.Rules) {
	rules.Only("reset-offsets", append(reset.Modes(), "all-topics", "execute", "export")...)
	if !rules.Has("reset-offsets") {
		return
	}
	r.target.Mode = rules.ExactlyOne(reset.Modes()...)
	rules.AtMostOne("dry-run", "execute")
	rules.AtMostOne("topic", "all-topics")
	rules.Needs("reset-offsets", "topic", "all-topics", "from-file")
	if r.export {
		const message = "--export cannot be used with --output"
		rules.Check(!rules.Has("output"), message)
		rules.AsJava(message)
	}
}

func (o *options) loadReset(ctx context.Context) error {
	if err := o.loadSelection(ctx); err != nil {
		return err
	}
	return cli.Shown(o.reset.target.Load(o.env.Now(), o.soleGroup()))
}

func (o *options) resetOffsets(ctx context.Context, a *admin.Admin) (output.Result, error) {
	if !o.reset.execute && !o.env.DryRun {
		o.env.Notice("WARN: No action will be performed as the --execute option is missing.")
	}
	result := resets{Executed: o.reset.execute, export: o.reset.export, withGroup: o.soleGroup() == ""}
	ids, err := o.selected(ctx, a)
	result.fail(err)

	var wanted []admin.OffsetReset
	for _, id := range ids {
		target, planned := o.reset.target.For(id)
		if planned {
			wanted = append(wanted, admin.OffsetReset{Group: id, Selection: o.selection, To: target, DryRun: !o.reset.execute})
		} else if !o.allGroups {
			result.fail(refusal{fmt.Errorf("No reset plan for group %s found.", id)}) //nolint:staticcheck,revive // Java's words
		}
	}
	if err := o.confirmResets(ctx, wanted); err != nil {
		return nil, err
	}
	groups := a.ResetOffsets(ctx, wanted...)
	for _, group := range groups {
		o.review(&result, group)
	}
	result.Groups = output.Map(groups, resetGroupFrom)
	return result, cli.Shown(result.failures.Err())
}

func (o *options) confirmResets(ctx context.Context, wanted []admin.OffsetReset) error {
	if !o.reset.execute || len(wanted) == 0 {
		return nil
	}
	where := cmp.Or(strings.Join(o.topics, ", "), "all its topics")
	groups := output.Map(wanted, func(reset admin.OffsetReset) string { return reset.Group + ", in " + where })
	what := fmt.Sprintf("reset the offsets of %s by --%s", output.Count(len(wanted), "group"), o.reset.target.Mode)
	return o.cluster.Confirm(ctx, what, groups...)
}

// review notes where a group did not get the offsets that were asked for.
func (o *options) review(result *resets, group admin.ResetGroup) {
	if errors.Is(group.Err, kafka.NonEmptyGroup) {
		result.fail(refusal{group.Err})
		return
	}
	result.fail(group.Err)
	for _, p := range group.Partitions {
		switch {
		case p.Err != nil:
			result.fail(fmt.Errorf("group %q: %w", group.Group, p.Err))
		case p.Wanted == p.To || o.reset.target.Mode == "to-current":
		case o.reset.target.ByTime():
			result.remarks = append(result.remarks, fmt.Sprintf(
				"\nWarn: Partition %d from topic %s is empty. Falling back to latest known offset.", p.Partition, p.Topic))
		default:
			o.env.Notice(fmt.Sprintf("WARN: %v has no offset %d, so it gets %d.", p.TopicPartition, p.Wanted, p.To))
		}
	}
}
