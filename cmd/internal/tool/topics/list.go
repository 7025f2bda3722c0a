package topics

import (
	"context"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func (o *options) list(ctx context.Context, a *admin.Admin) (output.Result, error) {
	topics, err := o.matching(ctx, a, false)
	if err != nil {
		return nil, err
	}
	if len(topics) == 0 { // The list is true of what the user may see, and scripts wait for a broker with it.
		o.warnIfHidden(ctx, a)
	}
	return listing{Topics: output.Map(topics, listed)}, nil
}

type listing struct {
	Topics []listedTopic `json:"topics"`
}

type listedTopic struct {
	Name     string `json:"name"`
	ID       string `json:"id,omitempty"`
	Internal bool   `json:"internal"`
}

func listed(topic admin.TopicListing) listedTopic {
	entry := listedTopic{Name: topic.Name, Internal: topic.Internal}
	if topic.ID != (client.TopicID{}) {
		entry.ID = topic.ID.String()
	}
	return entry
}

func (l listing) Java(p *output.Printer) {
	p.Println(strings.Join(output.Map(l.Topics, func(topic listedTopic) string { return topic.Name }), "\n"))
}

func (l listing) Table(p *output.Printer) {
	table := output.NewTable("Topic", "ID", "Internal")
	for _, topic := range l.Topics {
		table.Add(topic.Name, topic.ID, strconv.FormatBool(topic.Internal))
	}
	p.Table(table)
}
