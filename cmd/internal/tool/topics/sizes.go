package topics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/usage"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) measure(ctx context.Context, a *admin.Admin, topics []admin.Topic) (output.Result, error) {
	topics, failures := readable(topics)
	measured, errs := usage.Measure(ctx, a, topics)
	for _, err := range errs {
		if errors.Is(err, kafka.UnsupportedVersion) { // Managed services and the sandbox lack some requests.
			o.env.LogWarning(err.Error())
		} else {
			failures.Add(err)
		}
	}
	bytes := func(topic usage.Topic) int64 { return *cmp.Or(topic.Bytes, new(int64)) }
	slices.SortStableFunc(measured, func(a, b usage.Topic) int { return cmp.Compare(bytes(b), bytes(a)) })
	return sizes{Topics: measured}, cli.Shown(failures.Err())
}

type sizes struct {
	Topics []usage.Topic `json:"topics"`
}

// Java is the table, since Java's tool has no such text.
func (s sizes) Java(p *output.Printer) { s.Table(p) }

func (s sizes) Table(p *output.Printer) {
	table := output.NewTable("Topic", "Size", "On disk", "Records", "Skew", "Last write", "Groups")
	for _, topic := range s.Topics {
		lastWrite := output.Missing
		if topic.LastWrite != nil {
			lastWrite = output.Duration(p.Now().Sub(*topic.LastWrite)) + " ago"
		}
		groups := output.Missing
		if topic.Groups != nil {
			groups = cmp.Or(strings.Join(topic.Groups, ","), "none")
		}
		table.Add(topic.Name, output.Optional(topic.Bytes, output.Bytes), output.Optional(topic.DiskBytes, output.Bytes),
			output.IfKnown(topic.Records), output.Optional(topic.Skew, times), lastWrite, groups)
	}
	p.Table(table)
}

func times(ratio float64) string { return fmt.Sprintf("%.1fx", ratio) }
