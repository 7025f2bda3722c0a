package cluster

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/health"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// transactionsTimeout keeps a leader or a coordinator that is in trouble from holding up the overview. Open
// transactions are no part of a cluster's health, so a failure to read them is shown and fails nothing.
const transactionsTimeout = 10 * time.Second

func (o *options) overview(ctx context.Context, a *admin.Admin) (output.Result, error) {
	s, err := snapshot.Take(ctx, a, snapshot.Detail{Sizes: true, Health: true})
	if s == nil {
		return nil, err
	}
	failures := cli.Failures{err}
	if !snapshot.Unavailable(s.DisksErr) {
		failures.Add(s.DisksErr)
	}
	result := overview{Snapshot: s, misses: o.missesOf(s)}
	transactionsCtx, cancel := context.WithTimeout(ctx, transactionsTimeout)
	defer cancel()
	result.OpenTransactions, err = health.OpenTransactions(transactionsCtx, a, s.Readable(), o.env.Now())
	if err != nil {
		result.TransactionsError = err.Error()
	}
	failures.Add(ctx.Err())
	return result, failures.Err()
}

func (o *options) missesOf(s *snapshot.Snapshot) (misses []string) {
	if o.wantHealthy && !s.Healthy {
		misses = append(misses, "healthy, but: "+strings.Join(s.Problems, "; "))
	}
	live := len(s.Live())
	for _, assertion := range o.assertions {
		if !assertion.Holds(float64(live)) {
			misses = append(misses, fmt.Sprintf("%v, but brokers=%d", assertion, live))
		}
	}
	return misses
}

type overview struct {
	*snapshot.Snapshot
	OpenTransactions []health.OpenTransaction `json:"open_transactions"`
	// TransactionsError says why some open transactions may be missing.
	TransactionsError string `json:"open_transactions_error,omitempty"`

	misses []string
}

func (o overview) Misses() []string { return o.misses }

// Java is the tables too, since no Java tool has an overview.
func (o overview) Java(p *output.Printer) { o.Table(p) }

func (o overview) Table(p *output.Printer) {
	controller := "unknown"
	if o.Controller != nil {
		controller = output.Number(*o.Controller)
	}
	p.Printf("Cluster %s: %d live brokers, controller %s, %d partitions\n",
		output.Harmless(o.ClusterID), len(o.Live()), controller, len(o.Partitions))
	p.Table(brokerTable(o.Brokers, p.Width))

	problems := output.NewTable("Topic", "Partition", "Problem", "Replicas", "In sync")
	moves := output.NewTable("Topic", "Partition", "Moving to", "Adding", "Removing")
	for _, partition := range o.Partitions {
		id := output.Number(partition.Partition)
		replicas := output.Numbers(partition.Replicas)
		if partition.Problem != "" {
			problems.Add(partition.Topic, id, partition.Problem, replicas, output.Numbers(partition.ISR))
		}
		if partition.Moving() {
			moves.Add(partition.Topic, id, replicas, output.Numbers(partition.Adding), output.Numbers(partition.Removing))
		}
	}
	for _, table := range []*output.Table{moves, problems} {
		if !table.Empty() {
			p.Table(table)
		}
	}
	p.OpenTransactions(o.OpenTransactions)
	if o.TransactionsError != "" {
		first, _, _ := strings.Cut(o.TransactionsError, "\n")
		p.Println("Open transactions may be missing: " + output.Harmless(first))
	}
	p.Println(verdict(o.Snapshot))
}

// brokerTable drops its bars on a terminal that has no room for them.
func brokerTable(brokers []snapshot.Broker, width int) *output.Table {
	const widthForBars = 110
	var most int64
	for _, b := range brokers {
		most = max(most, b.Replicas)
	}
	skewed := func(amount string, percent float64) string { return fmt.Sprintf("%s (%+.0f%%)", amount, percent) }
	narrow := width > 0 && width < widthForBars
	table := output.NewTable("Broker", "Address", "Rack", "Replicas (skew)", "Leaders (skew)", "Bytes (skew)")
	if narrow {
		table = output.NewTable("Id", "Address", "Rack", "Replicas", "Leaders", "Bytes")
	}
	for _, b := range brokers {
		replicas := skewed(output.Number(b.Replicas), b.ReplicaSkew)
		if !narrow {
			replicas = output.Bar(output.Share(b.Replicas, most), 10) + " " + replicas
		}
		bytes := output.Optional(b.ByteSkew, func(skew float64) string { return skewed(output.Bytes(b.Size()), skew) })
		table.Add(output.Number(b.ID), cmp.Or(b.Address, "down"), cmp.Or(b.Rack, output.Missing),
			replicas, skewed(output.Number(b.Leaders), b.LeaderSkew), bytes)
	}
	return table
}

func verdict(s *snapshot.Snapshot) string {
	var moving int
	for _, partition := range s.Partitions {
		if partition.Moving() {
			moving++
		}
	}
	switch {
	case s.TopicsHidden && len(s.Problems) == 1:
		return "Health unknown: " + snapshot.HiddenTopics + "."
	case !s.Healthy:
		return "Unhealthy: " + output.Harmless(strings.Join(s.Problems, "; ")) + "."
	case moving > 0:
		return "Healthy, with " + output.Count(moving, "partition") + " being reassigned."
	default:
		return "Healthy."
	}
}
