//go:build linux

// Bench runs kgo beside its peers on three real brokers, and prints Markdown tables. Its arguments name the
// comparisons to run; with none it runs all.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"

	"github.com/kgo-cli/kgo/internal/realkafka"
)

func main() {
	rounds := flag.Int("rounds", 3, "measured runs of each contender")
	scale := flag.Float64("scale", 1, "share of the usual number of records")
	flag.Parse()
	if err := run(*rounds, *scale, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(rounds int, scale float64, chosen []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	cluster, err := realkafka.Start(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()

	b := &bench{Cluster: cluster, rounds: rounds, scale: scale}
	ran := 0
	for _, c := range b.comparisons() {
		if len(chosen) == 0 || slices.Contains(chosen, c.name) {
			ran++
			if err := b.compare(ctx, c); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	if ran < len(chosen) {
		return fmt.Errorf("not all of %v name a comparison", chosen)
	}
	return nil
}
