// Package acls is kgo acls, which stands in for kafka-acls.
package acls

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
)

type options struct {
	env     *cli.Env
	cluster connect.Cluster
	selection
	principals []string
	force      bool
	// authorizerProperties is how releases before 4.0 were told of ZooKeeper.
	authorizerProperties []string

	host, allowEveryone string
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env, cluster: connect.Cluster{Env: env, Controllers: true}}
	command := cli.Command{
		Use:   "acls --list|--add|--remove|--check",
		Short: "Show, change and check who may do what (kafka-acls)",
		Example: `  kgo acls --add --allow-principal User:billing --consumer --topic orders --group billing
  kgo acls --list --topic orders --resource-pattern-type match --output table
  kgo acls --check --principal User:billing --operation Write --topic orders
  kgo acls --remove --allow-principal User:billing --operation Read --topic orders --dry-run`,
		Actions: []cli.Action{
			{Flag: "list", Help: "print the ACLs of the named resources, or all", ReadOnly: true, Admin: o.list},
			{Flag: "add", Help: "add ACLs", DryRun: cli.Validate, Admin: o.add},
			{
				Flag: "remove", Help: "remove ACLs: those of the named principals, or else all of the resources",
				DryRun: cli.Validate, Destructive: true, Admin: o.remove,
			},
			{
				Flag: "check", Help: "say whether --principal may do --operation, and by which ACL; exit 3 if not",
				ReadOnly: true, Admin: o.checkAccess,
			},
		},
		Flags:           o.addFlags,
		Rules:           o.check,
		Cluster:         &o.cluster,
		JavaError:       func(err error) string { return "Error while executing ACL command: " + output.Thrown(err) },
		FailureDocument: true,
	}.Build(env)
	offerWords(command)
	return command
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	o.selection.addFlags(flags)
	flags.StringArrayVar(&o.principals, "principal", nil, "`principal` to list or check, such as User:alice")
	flags.BoolVar(&o.force, "force", false, "remove without asking")
	flags.StringVar(&o.host, "host", "", "IP `address` that --check's principal comes from")
	flags.StringVar(&o.allowEveryone, "allow-everyone-if-no-acl-found", "",
		"`true|false`: the brokers' setting, for --check, since they hide its value")

	flags.StringArrayVar(&o.authorizerProperties, "authorizer-properties", nil, "")
	flags.String("authorizer", "", "") // The brokers' own authorizer does the work.
	for _, old := range []string{"authorizer", "authorizer-properties"} {
		flags.Lookup(old).Hidden = true
	}
}

func offerWords(command *cobra.Command) {
	for flag, words := range map[string][]string{
		"resource-pattern-type": {"literal", "prefixed", "any", "match"},
		"operation": {
			"All", "Read", "Write", "Create", "Delete", "Alter", "Describe", "ClusterAction", "DescribeConfigs",
			"AlterConfigs", "IdempotentWrite", "CreateTokens", "DescribeTokens", "TwoPhaseCommit",
		},
	} {
		// It fails only for an unknown flag.
		_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
	}
}

func (o *options) check(rules *cli.Rules) {
	for _, action := range []string{"list", "check"} {
		rules.Excludes(action, "producer", "consumer", "allow-principal", "deny-principal", "allow-host", "deny-host")
	}
	rules.Needs("principal", "list", "check")
	rules.Only("check", "host", "allow-everyone-if-no-acl-found")
	checkPrincipals(rules, "principal", o.principals)
	o.selection.check(rules)
	if rules.Has("check") {
		o.checkQuestion(rules)
	}
	for _, property := range o.authorizerProperties {
		address, ok := strings.CutPrefix(strings.TrimSpace(property), "zookeeper.connect=")
		rules.Check(ok, "--authorizer-properties takes only zookeeper.connect; use --bootstrap-server")
		rules.Set("zookeeper", address)
	}
}

// checkPrincipals also trims them.
func checkPrincipals(rules *cli.Rules, flag string, principals []string) {
	for i := range principals {
		principals[i] = strings.TrimSpace(principals[i])
		kind, name, _ := strings.Cut(principals[i], ":")
		rules.Check(kind != "" && name != "", "--"+flag+" takes a type and a name, as in User:alice or User:*")
	}
}
