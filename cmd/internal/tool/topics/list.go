package topics

import (
	"context"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

type listDocument struct {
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

func (o *options) list(ctx context.Context) error {
	topics, err := o.matching(ctx, false)
	if err != nil {
		return o.fail(err)
	}
	document := listDocument{[]listedTopic{}}
	var rows [][]string
	for _, topic := range topics {
		entry := listed(topic)
		document.Topics, rows = append(document.Topics, entry), append(rows, []string{entry.Name, entry.ID, strconv.FormatBool(entry.Internal)})
	}
	switch o.output {
	case cli.Java:
		o.env.Println(strings.Join(namesOf(topics), "\n"))
	case cli.Table:
		o.env.PrintTable([]string{"Topic", "ID", "Internal"}, rows)
	case cli.JSON:
		cli.PrintJSON(o.env, document)
	}
	return nil
}
