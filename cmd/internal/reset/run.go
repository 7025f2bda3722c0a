package reset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/anygroup"
	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// Options is the flags of --reset-offsets, other than those that name groups and topics.
type Options struct {
	Target
	// Kind is needed only for streams groups, whose tool calls --all-topics --all-input-topics.
	Kind anygroup.Kind

	execute, export bool
}

// AddFlags defines those of the [Target], --all-topics, --execute and --export.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	if o.Kind == anygroup.Streams {
		flags.Bool(o.allFlag(), false, "every partition of the input topics that the group has committed")
	} else {
		flags.Bool(o.allFlag(), false, "reset every partition that the group has committed")
	}
	o.Target.AddFlags(flags)
	flags.BoolVar(&o.execute, "execute", false, "commit the new offsets")
	flags.BoolVar(&o.export, "export", false, "print the new offsets as CSV, for --from-file")
}

func (o *Options) allFlag() string {
	if o.Kind == anygroup.Streams {
		return "all-input-topics"
	}
	return "all-topics"
}

// Check adds their rules. topicFlag is the command's flag that names topics.
func (o *Options) Check(rules *cli.Rules, topicFlag string) {
	rules.Only("reset-offsets", append(Modes(), "execute", "export")...)
	if o.Kind != anygroup.Streams { // There it also serves --delete-offsets.
		rules.Only("reset-offsets", o.allFlag())
	}
	if !rules.Has("reset-offsets") {
		return
	}
	o.Mode = rules.ExactlyOne(Modes()...)
	rules.AtMostOne("dry-run", "execute")
	rules.AtMostOne(topicFlag, o.allFlag())
	rules.Needs("reset-offsets", topicFlag, o.allFlag(), "from-file")
	if o.export {
		const message = "--export cannot be used with --output"
		rules.Check(!rules.Has("output"), message)
		rules.AsJava(message)
	}
}

// Scope is what a reset is for.
type Scope struct {
	Groups []string
	// AllGroups is true if the Groups were listed, and ListErr says why some may be missing.
	AllGroups bool
	ListErr   error
	// Topics are as they were typed, and Selection is what they stand for.
	Topics    []string
	Selection admin.Selection
}

// Run confirms a reset whose Target is loaded, and has apply carry it out.
func (o *Options) Run(
	ctx context.Context, tool *anygroup.Tool, scope Scope,
	apply func(context.Context, ...admin.OffsetReset) []admin.ResetGroup,
) (output.Result, error) {
	if !o.execute && !tool.Env.DryRun {
		tool.Env.Remark("WARN: No action will be performed as the --execute option is missing.")
	}
	result := resets{Executed: o.execute, kind: tool.Kind, export: o.export}
	result.withGroup = scope.AllGroups || len(scope.Groups) != 1
	result.fail(scope.ListErr)

	var wanted []admin.OffsetReset
	for _, id := range scope.Groups {
		target, planned := o.For(id)
		if planned {
			wanted = append(wanted,
				admin.OffsetReset{Group: id, Selection: scope.Selection, To: target, DryRun: !o.execute})
		} else if !scope.AllGroups {
			err := fmt.Errorf("No reset plan for group %s found.", id) //nolint:staticcheck,revive // Java's words
			result.fail(anygroup.Refusal{Err: err})
		}
	}
	o.warnOfOtherGroups(tool.Env, scope.Groups)
	if err := o.confirm(ctx, tool, wanted, scope.Topics); err != nil {
		return nil, err
	}
	groups := apply(ctx, wanted...)
	for _, group := range groups {
		o.review(tool.Env, &result, group)
	}
	result.Groups = output.Map(groups, resetGroupFrom)
	return result, cli.Shown(result.failures.Err())
}

func (o *Options) confirm(ctx context.Context, tool *anygroup.Tool, wanted []admin.OffsetReset, topics []string) error {
	if !o.execute || len(wanted) == 0 {
		return nil
	}
	where := cmp.Or(strings.Join(topics, ", "), "all its topics")
	groups := output.Map(wanted, func(reset admin.OffsetReset) string { return reset.Group + ", in " + where })
	what := fmt.Sprintf("reset the offsets of %s by --%s", output.Count(len(wanted), "group"), o.Mode)
	return tool.Cluster.Confirm(ctx, what, groups...)
}

// review notes where a group did not get the offsets that were asked for.
func (o *Options) review(env *cli.Env, result *resets, group admin.ResetGroup) {
	if errors.Is(group.Err, kafka.NonEmptyGroup) {
		result.fail(anygroup.Refusal{Err: group.Err})
		return
	}
	result.fail(group.Err)
	for _, p := range group.Partitions {
		switch {
		case p.Err != nil:
			result.fail(fmt.Errorf("group %q: %w", group.Group, p.Err))
		case p.Wanted == p.To || o.Mode == "to-current":
		case o.ByTime():
			const remark = "\nWarn: Partition %d from topic %s is empty. Falling back to latest known offset."
			result.remarks = append(result.remarks, fmt.Sprintf(remark, p.Partition, p.Topic))
		default:
			env.Remark(fmt.Sprintf("WARN: %v has no offset %d, so it gets %d.", p.TopicPartition, p.Wanted, p.To))
		}
	}
}

// warnOfOtherGroups tells of a file's rows that go unused, since a mistyped group would leave a reset half done.
func (o *Options) warnOfOtherGroups(env *cli.Env, groups []string) {
	switch others := o.otherGroups(groups); len(others) {
	case 0:
	case 1:
		env.LogWarning(fmt.Sprintf("%s has rows for 1 group that is not reset: %q", o.file, others[0]))
	default:
		env.LogWarning(fmt.Sprintf("%s has rows for %d groups that are not reset, such as %q", o.file, len(others),
			others[0]))
	}
}
