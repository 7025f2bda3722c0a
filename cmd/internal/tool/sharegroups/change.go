package sharegroups

import (
	"context"
	"fmt"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/reset"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) loadReset(context.Context) (err error) {
	o.selection, err = reset.ParseSelection("topic", o.topics)
	if err != nil {
		return err
	}
	return cli.Shown(o.reset.Load(o.Env.Now(), o.Groups[0]))
}

func (o *options) resetOffsets(ctx context.Context, a *admin.Admin) (output.Result, error) {
	scope := reset.Scope{Groups: o.Groups, Topics: o.topics, Selection: o.selection}
	return o.reset.Run(ctx, o.Tool, scope, func(ctx context.Context, resets ...admin.OffsetReset) []admin.ResetGroup {
		return output.Map(resets, func(r admin.OffsetReset) admin.ResetGroup { return a.ResetShareOffsets(ctx, r) })
	})
}

func (o *options) delete(ctx context.Context, a *admin.Admin) (output.Result, error) {
	ids, listErr := o.Selected(ctx, a)
	return o.Delete(ctx, ids, listErr, a.DeleteShareGroups)
}

func (o *options) deleteOffsets(ctx context.Context, a *admin.Admin) (output.Result, error) {
	group := o.Groups[0]
	what := fmt.Sprintf("delete the offsets of share group %q in", group)
	if err := o.Cluster.Confirm(ctx, what, o.topics...); err != nil {
		return nil, err
	}
	outcomes, err := a.DeleteShareOffsets(ctx, group, o.topics...)
	result := offsetDeletion{Group: group, Topics: []deletedTopic{}, Error: output.ErrorText(err)}
	var failures cli.Failures
	failures.AddFor(fmt.Sprintf("group %q", group), err)
	for _, outcome := range outcomes {
		status := output.StatusOf(outcome.Err, o.Env.Done("deleted"))
		result.Topics = append(result.Topics, deletedTopic{Topic: outcome.Name, Status: status})
		if err == nil {
			failures.AddFor(fmt.Sprintf("topic %q", outcome.Name), outcome.Err)
		}
	}
	return result, cli.Shown(failures.Err())
}

type offsetDeletion struct {
	Group  string         `json:"group"`
	Topics []deletedTopic `json:"topics"`
	Error  string         `json:"error,omitempty"`
}

type deletedTopic struct {
	Topic string `json:"topic"`
	output.Status
}

func (d offsetDeletion) Java(p *output.Printer) {
	if d.Error != "" {
		p.Println("\nError: " + d.Error)
	}
	p.Println("")
	p.Columns(output.Tabulate(d.Topics,
		output.Fitted("TOPIC", 15, func(t deletedTopic) string { return t.Topic }),
		output.Fixed("STATUS", 0, func(t deletedTopic) string {
			if t.Error != "" {
				return "Error: " + t.Error
			}
			return "Successful"
		}),
	))
}

func (d offsetDeletion) Table(p *output.Printer) {
	table := output.NewTable("Topic", "Status")
	for _, topic := range d.Topics {
		table.Add(topic.Topic, topic.Status.Status)
	}
	p.Table(table)
}
