package transfer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/copyjob"
	"github.com/kgo-cli/kgo/internal/ops/move"
)

// No Java tool does these jobs, so the text for scripts is the tables' without their frames.

// TallyTable has a row for each topic: its names, under the given titles, and then its tally.
func TallyTable[Row any](rows []Row, split func(Row) ([]string, move.Tally), titles ...string) *output.Table {
	table := output.NewTable(append(titles, "READ", "WRITTEN", "FILTERED", "BYTES", "LOST", "REMAINING")...)
	for _, row := range rows {
		names, t := split(row)
		counts := []int64{t.Read, t.Written, t.Filtered, t.Bytes, t.Lost, t.Remaining}
		table.Add(append(names, output.Map(counts, output.Number)...)...)
	}
	return table
}

type jobResult struct {
	output.Status
	copyjob.Summary
}

func (r jobResult) Java(p *output.Printer)  { r.print(p, p.Columns) }
func (r jobResult) Table(p *output.Printer) { r.print(p, p.Table) }

func (r jobResult) print(p *output.Printer, draw func(*output.Table)) {
	for _, topic := range r.Topics {
		if topic.Created {
			printCreation(p, topic)
		}
	}
	split := func(t copyjob.TopicSummary) ([]string, move.Tally) { return []string{t.Topic, t.Target}, t.Tally }
	draw(TallyTable(r.Topics, split, "TOPIC", "TARGET"))
	printGroups(p, r.Groups, draw, func(offset copyjob.GroupOffset) string {
		switch {
		case offset.Before > offset.Target:
			return fmt.Sprint("left ahead at ", offset.Before)
		case offset.Before == offset.Target:
			return "already there"
		default:
			return "set"
		}
	})
	if r.Guarantee != "exactly-once" {
		p.Println("This job writes at least once: after a crash, the target may have some records twice.")
	}
}

func printCreation(p *output.Printer, topic copyjob.TopicSummary) {
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(topic.Settings)) {
		settings = append(settings, name+"="+topic.Settings[name])
	}
	verb := "Created"
	if p.DryRun {
		verb = "Would create"
	}
	p.Println(output.Harmless(fmt.Sprintf("%s topic %s with %d partition%s and replication factor %d: %s",
		verb, topic.Target, topic.Partitions, output.Plural(int(topic.Partitions)), topic.ReplicationFactor,
		strings.Join(settings, ", "))))
	for _, setting := range topic.LeftOut {
		p.Println(output.Harmless(fmt.Sprintf("  left out %s: %s", setting.Name, setting.Reason)))
	}
}

func printGroups(
	p *output.Printer, groups []copyjob.GroupResult, draw func(*output.Table), status func(copyjob.GroupOffset) string,
) {
	table := output.NewTable("GROUP", "TOPIC", "PARTITION", "SOURCE-OFFSET", "TARGET-OFFSET", "STATUS")
	for _, group := range groups {
		if group.Err != nil {
			continue
		}
		for _, offset := range group.Partitions {
			table.Add(group.Group, offset.Topic, output.Number(offset.Partition),
				output.Number(offset.Source), output.Number(offset.Target), status(offset))
		}
	}
	if !table.Empty() {
		p.Println("")
		draw(table)
	}
}

type verdictResult struct{ copyjob.Verdict }

// Misses implements cli.Checked.
func (r verdictResult) Misses() []string { return r.Differences }

func (r verdictResult) Java(p *output.Printer)  { r.print(p, p.Columns) }
func (r verdictResult) Table(p *output.Printer) { r.print(p, p.Table) }

func (r verdictResult) print(p *output.Printer, draw func(*output.Table)) {
	table := output.NewTable("TOPIC", "TARGET", "EQUAL", "DIFFERENT", "MISSING", "EXTRA", "COMPACTED", "GONE")
	for _, t := range r.Topics {
		counts := output.Map([]int64{t.Equal, t.Different, t.Missing, t.Extra, t.Compacted, t.Gone}, output.Number)
		table.Add(append([]string{t.Topic, t.Target}, counts...)...)
	}
	draw(table)
	printGroups(p, r.Groups, draw, func(offset copyjob.GroupOffset) string {
		if offset.Before == offset.Target {
			return "equal"
		}
		return "at " + output.OrMissing(offset.Before)
	})
	if r.Equal {
		p.Println("The target equals the source.")
	}
}
