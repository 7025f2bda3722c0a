package cluster

import (
	"context"
	"fmt"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
)

func (o *options) diagnose(ctx context.Context) (output.Result, error) {
	cluster, err := o.cluster.Client(ctx)
	if err != nil {
		return nil, err
	}
	var result diagnosis
	var failures cli.Failures
	for _, check := range cluster.Diagnose(ctx) {
		result.Checks = append(result.Checks, checkEntry{
			Address: check.Address, Broker: output.Known(check.Broker), Step: check.Step, Detail: check.Detail,
			Status: output.StatusOf(check.Err, "ok"),
		})
		failures.AddFor("step "+check.Step, check.Err)
	}
	return result, failures.Err()
}

type diagnosis struct {
	Checks []checkEntry `json:"checks"`
}

// checkEntry has a null Broker for a bootstrap address.
type checkEntry struct {
	Address string `json:"address"`
	Broker  *int32 `json:"broker"`
	Step    string `json:"step"`
	Detail  string `json:"detail,omitempty"`
	output.Status
}

func (d diagnosis) Java(p *output.Printer) { d.Table(p) }

func (d diagnosis) Table(p *output.Printer) {
	table := output.NewTable("Whose", "Address", "Step", "Status", "Found")
	for _, check := range d.Checks {
		whose := "bootstrap"
		if check.Broker != nil {
			whose = fmt.Sprint("broker ", *check.Broker)
		}
		table.Add(whose, check.Address, check.Step, check.Status.Status, check.Detail)
	}
	p.Table(table)
}
