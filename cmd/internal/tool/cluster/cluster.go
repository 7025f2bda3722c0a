// Package cluster is kgo cluster and kgo broker-api-versions, and the snapshot that plans are made from.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
)

type options struct {
	cli.Session
	asserts    []string
	wait       time.Duration
	diagnosing bool
}

// New returns kgo cluster.
func New(env *cli.Env) *cobra.Command {
	o := &options{Session: cli.Session{Env: env}}
	command := &cobra.Command{
		Use:   "cluster",
		Short: "Show brokers, their load and unhealthy partitions",
		Example: `  kgo cluster
  kgo cluster --assert healthy --assert 'brokers>=3' --wait 5m
  kgo cluster --diagnose --command-config client.properties
  kgo cluster --output json > cluster.json`,
	}
	command.Flags().StringArrayVar(&o.asserts, "assert", nil, "exit with 3 unless this `check` holds: healthy, or a comparison of brokers; may be repeated")
	command.Flags().DurationVar(&o.wait, "wait", 0, "give --assert this `duration`, such as 90s, to come true")
	command.Flags().BoolVar(&o.diagnosing, "diagnose", false, "try each step of connecting to each address, and say which fails")
	return o.Bind(command, func(rules *cli.Rules) {
		rules.Needs("wait", "assert")
		rules.Excludes("diagnose", "assert")
	}, o.run)
}

func (o *options) run(ctx context.Context) error {
	if o.diagnosing {
		return o.diagnose(ctx)
	}
	comparisons := slices.DeleteFunc(slices.Clone(o.asserts), func(text string) bool { return strings.EqualFold(text, "healthy") })
	assertions, err := cli.ParseAssertions(comparisons, "brokers")
	if err = cmp.Or(err, o.Connect(ctx)); err != nil {
		return err
	}
	var s *snapshot.Snapshot
	var misses []string
	cli.Await(ctx, o.wait, func() bool {
		if s, err = snapshot.Take(ctx, o.Admin, snapshot.Detail{Sizes: true, Health: true}); s == nil {
			return false
		}
		if misses = nil; len(comparisons) < len(o.asserts) && !s.Healthy {
			misses = append(misses, "healthy, but: "+strings.Join(s.Problems, "; "))
		}
		for _, assertion := range assertions {
			if live := len(s.Live()); !assertion.Holds(float64(live)) {
				misses = append(misses, fmt.Sprintf("%v, but brokers=%d", assertion, live))
			}
		}
		return err == nil && len(misses) == 0
	})
	if s == nil {
		return err
	}

	if o.Output == cli.JSON {
		cli.PrintJSON(o.Env, s)
	} else {
		o.printTables(s)
	}
	if !errors.Is(s.DisksErr, kafka.UnsupportedVersion) && !errors.Is(s.DisksErr, kafka.ClusterAuthorizationFailed) {
		err = errors.Join(err, s.DisksErr)
	}
	return cmp.Or(err, ctx.Err(), o.Missed(misses))
}

func (o *options) printTables(s *snapshot.Snapshot) {
	controller := "unknown"
	if s.Controller != nil {
		controller = cli.Number(*s.Controller)
	}
	o.Println(fmt.Sprintf("Cluster %s: %d live brokers, controller %s, %d partitions", s.ClusterID, len(s.Live()), controller, len(s.Partitions)))

	var brokers, partitions [][]string
	most := slices.MaxFunc(s.Brokers, func(a, b snapshot.Broker) int { return cmp.Compare(a.Replicas, b.Replicas) }).Replicas
	skewed := func(amount string, percent float64) string { return fmt.Sprintf("%s (%+.0f%%)", amount, percent) }
	for _, b := range s.Brokers {
		bytes := cli.Missing
		if b.ByteSkew != nil {
			bytes = skewed(cli.Bytes(b.Size()), *b.ByteSkew)
		}
		brokers = append(brokers, []string{cli.Number(b.ID), cmp.Or(b.Address, "down"), cmp.Or(b.Rack, cli.Missing),
			cli.Bar(cli.Share(b.Replicas, most), 10) + " " + skewed(cli.Number(b.Replicas), b.ReplicaSkew), skewed(cli.Number(b.Leaders), b.LeaderSkew), bytes})
	}
	o.PrintTable([]string{"Broker", "Address", "Rack", "Replicas (skew)", "Leaders (skew)", "Bytes (skew)"}, brokers)

	for _, p := range s.Partitions {
		if p.Problem != "" {
			partitions = append(partitions, []string{p.Topic, cli.Number(p.Partition), p.Problem, cli.Numbers(p.Replicas), cli.Numbers(p.ISR)})
		}
	}
	if len(partitions) > 0 {
		o.PrintTable([]string{"Topic", "Partition", "Problem", "Replicas", "In sync"}, partitions)
	}
	if s.Healthy {
		o.Println("Healthy.")
	} else {
		o.Println("Unhealthy: " + strings.Join(s.Problems, "; ") + ".")
	}
}
