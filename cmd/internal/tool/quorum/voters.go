package quorum

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type addOptions struct {
	cluster connect.Cluster
	voter   admin.Voter
}

func newAdd(env *cli.Env) *cobra.Command {
	o := &addOptions{cluster: connect.Cluster{Env: env, Controllers: true}}
	return cli.Command{
		Use:   "add-controller --command-config controller.properties",
		Short: "Make the running controller of a properties file a voter",
		Example: `  kgo metadata-quorum add-controller --bootstrap-server localhost:9092 \
    --command-config config/controller.properties`,
		Flags: func(flags *pflag.FlagSet) {
			o.cluster.AddFlags(flags)
			cli.Argparse(flags)
		},
		Rules: func(rules *cli.Rules) {
			rules.Check(rules.Has("command-config"), "--command-config must name the new controller's own properties file")
		},
		Cluster:         &o.cluster,
		Action:          cli.Action{DryRun: cli.OwnDryRun, Load: o.load, Admin: o.add},
		FailureDocument: true,
	}.Build(env)
}

func (o *addOptions) load(ctx context.Context) error {
	properties, err := o.cluster.Properties(ctx, nil)
	if err != nil {
		return err
	}
	o.voter, err = voterOf(properties)
	return err
}

func (o *addOptions) add(ctx context.Context, a *admin.Admin) (output.Result, error) {
	if err := a.AddVoter(ctx, o.voter); err != nil {
		return nil, err
	}
	env := o.cluster.Env
	line := fmt.Sprintf("%s controller %d with directory id %v and endpoints: %s", verb(env, "Added", "adding"),
		o.voter.ID, o.voter.Directory, output.Join(o.voter.Listeners, ", "))
	return newChange(o.voter, env.Done("added"), line), nil
}

func verb(env *cli.Env, done, doing string) string {
	if env.DryRun {
		return "DRY RUN of " + doing
	}
	return done
}

type removeOptions struct {
	cluster    connect.Cluster
	voter      admin.Voter
	directory  string
	unregister bool
}

func newRemove(env *cli.Env) *cobra.Command {
	o := &removeOptions{cluster: connect.Cluster{Env: env, Controllers: true}}
	return cli.Command{
		Use:   "remove-controller --controller-id N --controller-directory-id ID",
		Short: "Take a controller out of the quorum",
		Example: `  kgo metadata-quorum remove-controller --controller-id 3 \
    --controller-directory-id 2ZM6Z3zrlgdhSpEZxQ545Q`,
		Flags:           o.addFlags,
		Rules:           o.check,
		Cluster:         &o.cluster,
		Action:          cli.Action{DryRun: cli.OwnDryRun, Destructive: true, Admin: o.remove},
		FailureDocument: true,
	}.Build(env)
}

func (o *removeOptions) addFlags(flags *pflag.FlagSet) {
	flags.Int32Var(&o.voter.ID, "controller-id", 0, "the controller's `number`, its node.id")
	flags.StringVar(&o.directory, "controller-directory-id", "", "its directory `id`, as describe prints it")
	flags.BoolVar(&o.unregister, "unregister", false, "have the cluster forget it too")
	cli.OldNames(flags, "controller-id", "i")
	cli.OldNames(flags, "controller-directory-id", "d")
	o.cluster.AddFlags(flags)
	cli.Argparse(flags)
}

func (o *removeOptions) check(rules *cli.Rules) {
	rules.Required("controller-id", "controller-directory-id")
	rules.Check(o.voter.ID >= 0, "--controller-id must be 0 or more")
	var err error
	o.voter.Directory, err = admin.ParseDirectoryID(o.directory)
	rules.Refuse("--controller-directory-id", err)
}

func (o *removeOptions) remove(ctx context.Context, a *admin.Admin) (output.Result, error) {
	env := o.cluster.Env
	id := o.voter.ID
	if err := o.cluster.Confirm(ctx, fmt.Sprintf("remove controller %d from the quorum", id)); err != nil {
		return nil, err
	}
	if err := a.RemoveVoter(ctx, id, o.voter.Directory); err != nil {
		return nil, err
	}
	line := fmt.Sprintf("%s KRaft controller %d with directory id %v",
		verb(env, "Removed", "removing"), id, o.voter.Directory)
	removal := newChange(o.voter, env.Done("removed"), line)
	if !o.unregister {
		return removal, nil
	}
	if err := a.UnregisterController(ctx, id); err != nil {
		return removal, fmt.Errorf("controller %d is still registered: %w; "+
			"kgo cluster unregister-controller --id %d tries again", id, err, id)
	}
	removal.Unregistered = !env.DryRun
	line = fmt.Sprintf("%s KRaft controller %d", verb(env, "Unregistered", "unregistering"), id)
	removal.lines = append(removal.lines, line)
	return removal, nil
}

type change struct {
	ID          int32  `json:"id"`
	DirectoryID string `json:"directory_id"`
	output.Status
	Unregistered bool `json:"unregistered,omitempty"`

	lines []string
}

func newChange(voter admin.Voter, status, line string) change {
	return change{
		ID: voter.ID, DirectoryID: voter.Directory.String(), Status: output.StatusOf(nil, status), lines: []string{line},
	}
}

func (c change) Java(p *output.Printer)  { p.Println(strings.Join(c.lines, "\n")) }
func (c change) Table(p *output.Printer) { c.Java(p) }
