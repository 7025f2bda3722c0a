package streamsreset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type result struct {
	ID             string         `json:"application_id"`
	Executed       bool           `json:"executed"`
	RemovedMembers []string       `json:"removed_members"`
	Input          []partition    `json:"input"`
	Intermediate   []partition    `json:"intermediate"`
	InternalTopics []deletedTopic `json:"internal_topics"`
	Error          string         `json:"error,omitempty"`

	asked  admin.ApplicationReset
	byTime bool
}

// partition has no number for a topic that does not exist.
type partition struct {
	Topic     string `json:"topic"`
	Partition *int32 `json:"partition"`
	OldOffset *int64 `json:"old_offset"`
	NewOffset *int64 `json:"new_offset"`
	output.Status

	wanted int64
}

type deletedTopic struct {
	Topic string `json:"topic"`
	output.Status
}

func (o *options) resultOf(changes admin.ApplicationChanges, err error) (output.Result, error) {
	failures := cli.Failures{err}
	convert := func(p admin.ResetPartition) partition {
		converted := partition{
			Topic: p.Topic, Partition: output.Known(p.Partition), OldOffset: output.Known(p.From),
			Status: output.StatusOf(p.Err, o.env.Done("reset")), wanted: p.Wanted,
		}
		if p.Err == nil {
			converted.NewOffset = &p.To
		} else if p.Partition < 0 {
			failures.Add(p.Err)
		}
		return converted
	}
	r := result{
		ID: o.reset.ID, Executed: !o.env.DryRun, RemovedMembers: output.List(changes.RemovedMembers),
		Input: output.Map(changes.Input, convert), Intermediate: output.Map(changes.Intermediate, convert),
		InternalTopics: []deletedTopic{}, Error: output.ErrorText(err), asked: o.reset, byTime: o.target.ByTime(),
	}
	for _, topic := range changes.InternalTopics {
		status := output.StatusOf(topic.Err, o.env.Done("deleted"))
		r.InternalTopics = append(r.InternalTopics, deletedTopic{Topic: topic.Name, Status: status})
		failures.AddFor("deleting topic "+topic.Name, topic.Err)
	}
	return r, failures.Err()
}

func (r result) Java(p *output.Printer) {
	if len(r.RemovedMembers) > 0 {
		p.Println("Force deleting all active members in the group: " + r.ID)
	}
	if r.Error != "" { // Java's text would say that it is done.
		return
	}
	if !r.Executed {
		p.Println("----Dry run displays the actions which will be performed when running Streams Reset Tool----")
	}
	r.printTopics(p)
	r.printOffsets(p)

	names := output.Map(r.InternalTopics, func(topic deletedTopic) string { return topic.Topic })
	if r.asked.InternalTopics == nil {
		p.Println("Deleting inferred internal topics " + javaList(names))
	} else {
		p.Println("Deleting specified internal topics " + javaList(r.asked.InternalTopics))
	}
	if !slices.ContainsFunc(r.InternalTopics, func(topic deletedTopic) bool { return topic.Error != "" }) {
		p.Println("Done.")
	}
}

func javaList(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func (r result) printTopics(p *output.Printer) {
	if len(r.asked.InputTopics)+len(r.asked.IntermediateTopics) == 0 {
		p.Println("No input or intermediate topics specified. Skipping seek.")
	}
	if len(r.asked.InputTopics) > 0 {
		p.Println("Reset-offsets for input topics " + javaList(r.asked.InputTopics))
	}
	if len(r.asked.IntermediateTopics) > 0 {
		p.Println("Seek-to-end for intermediate topics " + javaList(r.asked.IntermediateTopics))
	}
	_, missing := split(r.Input)
	printSection(p, "Following input topics are not found, skipping them", missing, "Topic: ")
	_, missing = split(r.Intermediate)
	printSection(p, "Following intermediate topics are not found, skipping them", missing, "Topic:")
}

func (r result) printOffsets(p *output.Printer) {
	input, _ := split(r.Input)
	intermediate, _ := split(r.Intermediate)
	if len(input) > 0 {
		p.Printf("Following input topics offsets will be reset to (for consumer group %s)\n", r.ID)
	}
	for _, moved := range input {
		p.Print(r.remark(moved))
	}
	for _, moved := range input {
		p.Printf("Topic: %s Partition: %d Offset: %d\n", moved.Topic, *moved.Partition, *moved.NewOffset)
	}
	heading := fmt.Sprintf("Following intermediate topics offsets will be reset to end (for consumer group %s)", r.ID)
	printSection(p, heading, intermediate, "Topic: ")
	if len(input)+len(intermediate) > 0 {
		p.Println("Done.")
	}
}

// remark is a line about a partition that does not have the offset that was asked for.
func (r result) remark(p partition) string {
	const clamped = "New offset (%d) is %s offset. Value will be set to %d\n"
	switch {
	case p.wanted == *p.NewOffset:
		return ""
	case r.byTime:
		return fmt.Sprintf("Partition %d from topic %s is empty, without a committed record. "+
			"Falling back to latest known offset.\n", *p.Partition, p.Topic)
	case p.wanted < *p.NewOffset:
		return fmt.Sprintf(clamped, p.wanted, "lower than earliest", *p.NewOffset)
	}
	return fmt.Sprintf(clamped, p.wanted, "higher than latest", *p.NewOffset)
}

func split(all []partition) (found, missing []partition) {
	for _, p := range all {
		if p.Partition == nil {
			missing = append(missing, p)
		} else {
			found = append(found, p)
		}
	}
	return found, missing
}

func printSection(p *output.Printer, heading string, partitions []partition, label string) {
	if len(partitions) > 0 {
		p.Println(heading)
	}
	for _, partition := range partitions {
		p.Println(label + partition.Topic)
	}
}

func (r result) Table(p *output.Printer) {
	table := output.NewTable("Kind", "Name", "Partition", "Old offset", "New offset", "Status")
	for _, member := range r.RemovedMembers {
		table.Add("member", member, "", "", "", p.Done("removed"))
	}
	for i, partitions := range [][]partition{r.Input, r.Intermediate} {
		for _, moved := range partitions {
			table.Add([]string{"input", "intermediate"}[i], moved.Topic, output.IfKnown(moved.Partition),
				output.IfKnown(moved.OldOffset), output.IfKnown(moved.NewOffset), moved.Status.Status)
		}
	}
	for _, topic := range r.InternalTopics {
		table.Add("internal", topic.Topic, "", "", "", topic.Status.Status)
	}
	p.Table(table)
}
