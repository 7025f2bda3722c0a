// Package configs is kgo configs, which stands in for kafka-configs.
package configs

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type options struct {
	cli.Session
	entities
	alter, all   bool
	add, addFile string
	remove       []string
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{Session: cli.Session{Env: env}}
	command := &cobra.Command{
		Use:   "configs --describe|--alter",
		Short: "Show and change settings, quotas and SCRAM users (kafka-configs)",
		Example: `  kgo configs --describe --topic orders --all
  kgo configs --alter --topic orders --add-config 'retention.ms=86400000,cleanup.policy=[compact,delete]'
  kgo configs --alter --entity-type users --entity-default --add-config producer_byte_rate=1048576
  kgo configs --alter --user billing --add-config-file scram.properties`,
	}
	flags := command.Flags()
	flags.Bool("describe", false, "print what is set")
	flags.BoolVar(&o.alter, "alter", false, "set or delete settings, and leave the others")
	flags.BoolVar(&o.all, "all", false, "describe inherited settings too")
	flags.StringVar(&o.add, "add-config", "", "`settings` as key=value, with commas; put [brackets] around a value that has commas")
	flags.StringVar(&o.addFile, "add-config-file", "", "properties `file` of settings")
	flags.StringSliceVar(&o.remove, "delete-config", nil, "`keys` to delete, with commas")
	o.entities.addFlags(flags)
	cli.NoController(flags)
	cli.Obsolete(flags, "force") // It silenced prompts, of which there are none.
	return o.Bind(command, o.check, o.run)
}

func (o *options) check(rules *cli.Rules) {
	rules.ExactlyOne("describe", "alter")
	rules.Needs("alter", "add-config", "add-config-file", "delete-config")
	rules.AtMostOne("add-config", "add-config-file")
	rules.Excludes("describe", "add-config", "add-config-file", "delete-config")
	rules.Needs("all", "describe")
	o.entities.check(rules, o.alter)
}

func (o *options) run(ctx context.Context) error {
	change, err := o.change()
	if err = cmp.Or(err, o.Connect(ctx)); err != nil {
		return err
	}
	kind := kindOf(o.types[0])
	switch {
	case !o.alter && kind.resource != 0:
		return o.describeResources(ctx, kind)
	case !o.alter:
		return o.describeQuotas(ctx)
	case kind.resource != 0:
		resource := admin.Resource{Type: kind.resource, Name: o.names[0]}
		err = o.Admin.AlterConfigs(ctx, map[admin.Resource]admin.ConfigChange{resource: change})[resource]
	default:
		err = o.alterQuotasOrCredentials(ctx, change)
	}

	switch {
	case o.Output == cli.JSON:
		cli.PrintJSON(o.Env, cli.StatusOf(err, "altered"))
	case err != nil:
	case o.names[0] == "":
		o.Println(fmt.Sprintf("Completed updating default config for %s in the cluster.", kind.plural))
	default:
		o.Println(fmt.Sprintf("Completed updating config for %s %s.", kind.singular(), o.names[0]))
	}
	return err
}

func (o *options) change() (change admin.ConfigChange, err error) {
	if change.Set, err = cli.ReadSettings(o.addFile, "", nil); err != nil {
		return change, err
	}
	if o.add != "" {
		change.Set, err = parseSettings(o.add)
	}
	for key, value := range change.Set {
		change.Set[key] = strings.TrimSpace(value)
	}
	change.Delete = cli.Words(strings.Join(o.remove, ","))
	if o.alter && err == nil && len(change.Set)+len(change.Delete) == 0 {
		err = cli.Misuse("there is nothing to set or delete")
	}
	return change, err
}

// parseSettings reads a=1,b=[2,3]. Its errors quote nothing, since a value may be a password.
func parseSettings(text string) (map[string]string, error) {
	settings := map[string]string{}
	for rest := strings.TrimRight(text, ", "); rest != ""; {
		key, value, ok := strings.Cut(rest, "=")
		if key, value = strings.TrimSpace(key), strings.TrimSpace(value); ok && strings.HasPrefix(value, "[") {
			value, rest, ok = cutBracketed(value)
		} else {
			value, rest, _ = strings.Cut(value, ",")
		}
		if !ok || key == "" || strings.ContainsAny(key, ", []") {
			return nil, cli.Usage(fmt.Errorf("setting %d of --add-config is not key=value or key=[value,value]", len(settings)+1))
		}
		settings[key] = value
	}
	return settings, nil
}

// cutBracketed ends a value at the first ] that a comma or the end follows, so that it may hold others.
func cutBracketed(text string) (value, rest string, ok bool) {
	for at, c := range text {
		if c != ']' {
			continue
		}
		if after := strings.TrimSpace(text[at+1:]); after == "" || after[0] == ',' {
			return text[1:at], strings.TrimPrefix(after, ","), true
		}
	}
	return "", "", false
}
