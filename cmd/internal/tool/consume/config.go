package consume

import (
	"context"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

func (o *options) config(ctx context.Context) (consume.Config, error) {
	// Every poll ends in a write, so polls are larger than the library's.
	defaults := client.Properties{"client.id": "console-consumer", "group.id": o.group, "max.poll.records": "2000"}
	config, err := o.cluster.Consumer(ctx, defaults)
	if err != nil {
		return config, err
	}
	reset := o.cluster.Given("auto.offset.reset")
	if o.fromBeginning && reset != "" && !strings.EqualFold(reset, "earliest") {
		return config, cli.Misusef("--from-beginning contradicts auto.offset.reset=%s", reset)
	}

	switch {
	case !o.selection.From.IsZero():
		config.Reset = consume.AtTime(o.selection.From)
	case o.fromBeginning:
		config.Reset = consume.Beginning()
	case o.searches() && o.hasEnd() && config.Reset == consume.End(): // From there, it would find nothing.
		config.Reset = consume.Beginning()
	}
	switch {
	case !o.selection.Until.IsZero():
		config.Until = consume.AtTime(o.selection.Until)
	case o.untilEnd:
		config.Until = consume.End()
	}
	return config, o.checkGroup(config.Group)
}

// checkGroup waits for the properties, which may name the group.
func (o *options) checkGroup(group string) error {
	switch {
	case o.group != "" && group != o.group:
		return cli.Misusef("--group is %q, but the property group.id is %q", o.group, group)
	case group == "":
		return nil
	case o.onePartition:
		return cli.Misuse("--partition cannot be used with a group")
	case !o.selection.From.IsZero():
		return cli.Misuse("--from-time cannot be used with a group, which starts at its commits; " +
			"groups --reset-offsets moves those")
	case len(o.passingOver) == 0:
		return nil
	case o.group == "":
		return cli.Misusef("--%s cannot be used with a group, which would commit records that were never printed; "+
			"--command-property group.id= leaves out the group %q of the properties", o.passingOver[0], group)
	default:
		return cli.Misusef("--%s cannot be used with --group, which would commit records that were never printed",
			o.passingOver[0])
	}
}
