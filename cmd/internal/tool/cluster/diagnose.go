package cluster

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
)

type diagnosisDocument struct {
	Checks []checkEntry `json:"checks"`
}

type checkEntry struct {
	Address string `json:"address"`
	Broker  *int32 `json:"broker"`
	Step    string `json:"step"`
	Detail  string `json:"detail,omitempty"`
	cli.Status
}

func (o *options) diagnose(ctx context.Context) (failure error) {
	cluster, err := o.Cluster.Client(ctx, o.Env, nil)
	if err != nil {
		return err
	}
	defer cluster.Close()
	checks := cluster.Diagnose(ctx)

	var document diagnosisDocument
	var rows [][]string
	for _, check := range checks {
		status, whose := cli.StatusOf(check.Err, "ok"), "bootstrap"
		if check.Broker >= 0 {
			whose = fmt.Sprint("broker ", check.Broker)
		}
		document.Checks = append(document.Checks, checkEntry{check.Address, cli.Known(check.Broker), check.Step, check.Detail, status})
		rows = append(rows, []string{whose, check.Address, check.Step, status.Status, check.Detail})
	}
	if o.Output == cli.JSON {
		cli.PrintJSON(o.Env, document)
	} else {
		o.PrintTable([]string{"Whose", "Address", "Step", "Status", "Found"}, rows)
	}
	for _, check := range checks {
		failure = cmp.Or(o.Fail(check.Err, "step "+check.Step), failure)
	}
	return failure
}
