// Package state is kgo export, diff and apply, which keep topics, ACLs and quotas in files.
package state

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/apply"
	"github.com/kgo-cli/kgo/internal/ops/declared"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/pkg/admin"
)

const defaultThrottle = 50_000_000

// options are those of diff and apply, which make the same plan of them.
type options struct {
	env           *cli.Env
	cluster       connect.Cluster
	files, scopes []string

	planning apply.Options
	state    declared.State
}

func newOptions(env *cli.Env) *options {
	return &options{env: env, cluster: connect.Cluster{Env: env}, planning: apply.Options{Throttle: defaultThrottle}}
}

// NewDiff returns kgo diff.
func NewDiff(env *cli.Env) *cobra.Command {
	o := newOptions(env)
	return cli.Command{
		Use:   "diff --file PATH",
		Short: "Show how the cluster differs from declared topics, ACLs and quotas; exit 3 if it does",
		Example: `  kgo diff -f orders.yaml
  kgo diff -f kafka/ --prune 'topics=orders\..*' --output json`,
		Action:          cli.Action{ReadOnly: true, Load: o.load, Admin: o.diff},
		Flags:           o.addFlags,
		Rules:           o.check,
		Cluster:         &o.cluster,
		FailureDocument: true,
	}.Build(env)
}

// NewApply returns kgo apply.
func NewApply(env *cli.Env) *cobra.Command {
	o := newOptions(env)
	return cli.Command{
		Use:   "apply --file PATH",
		Short: "Make the cluster have the declared topics, ACLs and quotas",
		Example: `  kgo apply -f orders.yaml --dry-run
  kgo apply -f kafka/ --prune 'topics=orders\..*' --prune 'acls=User:orders-.*'
  kustomize build strimzi/ | kgo apply -f -`,
		Action: cli.Action{DryRun: cli.OwnDryRun, Destructive: true, Load: o.load, Admin: o.apply},
		Flags: func(flags *pflag.FlagSet) {
			o.addFlags(flags)
			flags.Int64Var(&o.planning.Throttle, "throttle", defaultThrottle,
				"`bytes` a second at which a broker copies replicas for a new replication factor; -1 for no limit")
		},
		Rules:           o.check,
		Cluster:         &o.cluster,
		FailureDocument: true,
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.files, "file", nil,
		"`path` of a YAML file in kgo's format or Strimzi's, of a folder of them, or - for stdin; may be repeated")
	flags.StringArrayVar(&o.scopes, "prune", nil,
		"delete what is not declared in this `scope`: topics=REGEX, acls=REGEX of principals, "+
			"or quotas=REGEX of names; may be repeated")
}

func (o *options) check(rules *cli.Rules) {
	rules.Required("file")
	rules.Check(o.planning.Throttle > 0 || o.planning.Throttle == -1, "--throttle must be above 0, or -1")
	prune := &o.planning.Prune
	adders := map[string]func(string) error{
		"topics": prune.Topics.AddTopics, "acls": prune.ACLs.Add, "quotas": prune.Quotas.Add,
	}
	for _, scope := range o.scopes {
		kind, pattern, _ := strings.Cut(scope, "=")
		add, known := adders[strings.ToLower(kind)]
		if !known || strings.TrimSpace(pattern) == "" {
			rules.Check(false, "--prune takes topics=REGEX, acls=REGEX or quotas=REGEX, as in 'topics=orders\\..*'")
			return
		}
		rules.Refuse("--prune", add(pattern))
	}
}

func (o *options) load(ctx context.Context) (err error) {
	o.state, err = declared.Read(ctx, o.files, o.env.Stdin)
	return err
}

func (o *options) compare(ctx context.Context, a *admin.Admin) (*apply.Plan, error) {
	plan, err := apply.Compare(ctx, a, o.state, o.planning)
	if refused, ok := errors.AsType[apply.Refused](err); ok {
		return nil, cli.Failures(refused).Err()
	}
	return plan, err
}

func (o *options) diff(ctx context.Context, a *admin.Admin) (output.Result, error) {
	plan, err := o.compare(ctx, a)
	if err != nil {
		return nil, err
	}
	if plan.Drifts() {
		return o.reportOf(plan), cli.CheckFailed
	}
	return o.reportOf(plan), nil
}

// apply shows the plan before it changes anything, except in JSON, which has one document at the end.
func (o *options) apply(ctx context.Context, a *admin.Admin) (output.Result, error) {
	plan, err := o.compare(ctx, a)
	if err != nil {
		return nil, err
	}
	if !plan.Validate(ctx, a) {
		failures := append(failuresOf(plan), ctx.Err())
		return o.reportOf(plan).ending("Nothing was changed."), failures.Err()
	}
	if len(plan.Changes) == 0 {
		return o.reportOf(plan), nil
	}
	if o.env.DryRun {
		return o.reportOf(plan).ending("This was a dry run, and nothing was changed."), nil
	}
	if o.env.Format != output.FormatJSON {
		o.env.Show(o.reportOf(plan))
	}
	if err := o.confirm(ctx, plan); err != nil {
		return nil, err
	}

	shownNotes := len(plan.Notes)
	plan.Apply(ctx, a, func(p rollout.Progress) {
		o.env.Progress(output.Share(p.CopiedBytes, p.TotalBytes), fmt.Sprintf("copying replicas: %s of %s",
			output.Bytes(p.CopiedBytes), output.Bytes(p.TotalBytes)))
	})
	result := outcome{report: o.reportOf(plan), newNotes: plan.Notes[shownNotes:]}
	failures := failuresOf(plan)
	if !result.isComplete() {
		failures.Add(ctx.Err())
	}
	return result, failures.Err()
}

// confirm is the question of a context that protects the cluster. It is asked for deletions and risky changes.
func (o *options) confirm(ctx context.Context, plan *apply.Plan) error {
	var risky []string
	for _, change := range plan.Changes {
		if change.Risk != "" || change.Action == apply.Delete {
			risky = append(risky, changeOf(change).line())
		}
	}
	if len(risky) == 0 {
		return o.cluster.CheckWritable(ctx)
	}
	return o.cluster.Confirm(ctx, fmt.Sprintf("make %d risky change%s", len(risky), output.Plural(len(risky))), risky...)
}

// failuresOf names each with its line. Of the changes to one thing that fail together, it takes the one that the
// cluster's message names.
func failuresOf(plan *apply.Plan) (failures cli.Failures) {
	type failure struct {
		kind          apply.Kind
		name, message string
	}
	var order []failure
	blamed := map[failure]*apply.Change{}
	for _, change := range plan.Changes {
		if change.Err == nil {
			continue
		}
		key := failure{kind: change.Kind, name: change.Name, message: change.Err.Error()}
		if blamed[key] == nil {
			order = append(order, key)
		}
		if blamed[key] == nil || strings.Contains(key.message, change.Field) {
			blamed[key] = change
		}
	}
	for _, key := range order {
		subject := fmt.Sprint(key.kind, " ", key.name)
		if at := blamed[key].At; at.File != "" {
			subject = at.String() + ": " + subject
		}
		failures.AddFor(subject, blamed[key].Err)
	}
	return failures
}
