package output

import "github.com/kgo-cli/kgo/pkg/admin"

// Status is the outcome of one change, in a JSON document.
type Status struct {
	Status string `json:"status"`
	Error  string `json:"error,omitempty"`
}

// StatusOf is "failed" if there is an error.
func StatusOf(err error, success string) Status {
	if err != nil {
		return Status{Status: "failed", Error: err.Error()}
	}
	return Status{Status: success}
}

// Done is the status of a change that succeeded, such as "deleted", or in a dry run "would be deleted".
func (p *Printer) Done(participle string) string {
	if p.DryRun {
		return "would be " + participle
	}
	return participle
}

// Outcome is the result of a command that makes one change.
type Outcome struct {
	Status
	confirmation string
}

// OutcomeOf has the word success in JSON. The texts have the confirmation, unless that is empty or the change failed.
func OutcomeOf(err error, success, confirmation string) Outcome {
	return Outcome{Status: StatusOf(err, success), confirmation: confirmation}
}

// Java implements Result.
func (o Outcome) Java(p *Printer) {
	if o.Error == "" && o.confirmation != "" {
		p.Println(o.confirmation)
	}
}

// Table implements Result.
func (o Outcome) Table(p *Printer) {
	if p.DryRun && o.Error == "" {
		p.Println("The change is valid.")
		return
	}
	o.Java(p)
}

// PartitionStatus is the outcome for one partition, or for a whole topic if Partition is null.
type PartitionStatus struct {
	Topic     string `json:"topic"`
	Partition *int32 `json:"partition"`
	Status
}

// PartitionStatuses converts results for a document or a table.
func PartitionStatuses(results []admin.PartitionResult, success string) []PartitionStatus {
	return Map(results, func(r admin.PartitionResult) PartitionStatus {
		return PartitionStatus{Topic: r.Topic, Partition: Known(r.Partition), Status: StatusOf(r.Err, success)}
	})
}

// StatusTable has a row for each partition.
func StatusTable(statuses []PartitionStatus) *Table {
	table := NewTable("Topic", "Partition", "Status")
	for _, s := range statuses {
		table.Add(s.Topic, IfKnown(s.Partition), s.Status.Status)
	}
	return table
}
