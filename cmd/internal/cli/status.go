package cli

import (
	"fmt"

	"github.com/kgo-cli/kgo/pkg/admin"
)

// Status is the outcome of one change, in a JSON document.
type Status struct {
	Status string `json:"status"`
	Error  string `json:"error,omitempty"`
}

// StatusOf is "failed" if there is an error.
func StatusOf(err error, success string) Status {
	if err != nil {
		return Status{"failed", err.Error()}
	}
	return Status{Status: success}
}

// PartitionStatus is the outcome for one partition, or for a whole topic if Partition is null.
type PartitionStatus struct {
	Topic     string `json:"topic"`
	Partition *int32 `json:"partition"`
	Status
}

// PartitionStatuses converts results for a document or a table.
func PartitionStatuses(results []admin.PartitionResult, success string) []PartitionStatus {
	statuses := make([]PartitionStatus, len(results))
	for i, result := range results {
		statuses[i] = PartitionStatus{result.Topic, Known(result.Partition), StatusOf(result.Err, success)}
	}
	return statuses
}

// PrintStatuses prints a table.
func (e *Env) PrintStatuses(statuses []PartitionStatus) {
	var rows [][]string
	for _, s := range statuses {
		partition := Missing
		if s.Partition != nil {
			partition = Number(*s.Partition)
		}
		rows = append(rows, []string{s.Topic, partition, s.Status.Status})
	}
	e.PrintTable([]string{"Topic", "Partition", "Status"}, rows)
}

// Fail logs err, unless it is nil, as a failure of subject, and then returns [Failed].
func (e *Env) Fail(err error, subject string) error {
	if err == nil {
		return nil
	}
	e.LogError(fmt.Errorf("%s: %w", subject, err))
	return Failed
}

// FailPartitions logs each failure, and returns [Failed] if there is any.
func (e *Env) FailPartitions(results []admin.PartitionResult) (failure error) {
	for _, result := range results {
		if result.Err != nil {
			e.LogError(fmt.Errorf("%v: %w", result.TopicPartition, result.Err))
			failure = Failed
		}
	}
	return failure
}
