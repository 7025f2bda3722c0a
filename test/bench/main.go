//go:build linux

// Bench runs kgo beside its peers on three real brokers, and prints Markdown tables. Its arguments are the beginnings
// of the names of the comparisons to run; with none it runs all.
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
	"strings"

	"github.com/kgo-cli/kgo/internal/testkit/realkafka"
)

func main() {
	var b bench
	flag.IntVar(&b.rounds, "rounds", 3, "measured runs of each contender")
	flag.Float64Var(&b.scale, "scale", 1, "share of the usual number of records")
	most := flag.Int("contenders", 5, "run only so many of each comparison, from 2 up")
	flag.Parse()
	if err := b.run(flag.Args(), max(*most, 2)); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(chosen []string, mostContenders int) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	discarding, err := startDiscarding()
	if err != nil {
		return err
	}
	if b.Cluster, err = realkafka.StartPlain(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.Stop(), discarding.Close()) }()
	b.discarding = discarding.Addr().String()
	b.peer, err = b.Build(ctx, "./test/bench/peer")
	if err = errors.Join(err, b.writePayloads()); err != nil {
		return err
	}

	last := ""
	for _, c := range b.comparisons() {
		if len(chosen) > 0 && !slices.ContainsFunc(chosen, func(prefix string) bool { return strings.HasPrefix(c.name, prefix) }) {
			continue
		}
		if c.contenders = c.contenders[:min(len(c.contenders), mostContenders)]; c.records > 0 && c.name != last {
			reportHeader(c)
		}
		if err := b.compare(ctx, c); err != nil {
			return fmt.Errorf("%s, %s: %w", c.name, c.title, err)
		}
		last = c.name
	}
	if last == "" {
		return fmt.Errorf("no comparison is named %v", chosen)
	}
	return nil
}
