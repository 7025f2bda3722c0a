//go:build linux

// Bench runs kgo beside its peers on three real brokers, and prints Markdown tables. Its arguments are the names of
// the cases to run, or what several have before their hyphen; with none it runs all.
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
	"syscall"
)

type options struct {
	rounds, mostContenders int
	scale                  float64
	release, attachTo      string
}

func main() {
	var b bench
	flag.IntVar(&b.rounds, "rounds", 3, "measured runs of each contender")
	flag.Float64Var(&b.scale, "scale", 1, "share of the usual number of records")
	flag.IntVar(&b.mostContenders, "contenders", 9, "run only so many of each comparison, from 2 up")
	flag.StringVar(&b.release, "release", "", "`path` of an earlier kgo to compare with (default: build the release)")
	flag.StringVar(&b.attachTo, "cluster", os.Getenv("KAFKA_CLUSTER"),
		"`folder` of a cluster that scripts/kafka/suite left running (default: start one)")
	flag.Parse()
	log.SetFlags(0)
	if b.rounds < 1 || b.scale <= 0 || b.mostContenders < 2 {
		log.Fatal("-rounds must be 1 or more, -scale over 0, and -contenders 2 or more")
	}
	if err := b.run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(words []string) (err error) {
	chosen, err := choose(b.cases(), words)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := b.open(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.close(context.WithoutCancel(ctx))) }()

	for _, c := range chosen {
		fmt.Printf("\n### %s\n", c.name)
		if err := c.run(ctx); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}

// choose keeps the order of the table.
func choose(all []benchCase, words []string) ([]benchCase, error) {
	if len(words) == 0 {
		return all, nil
	}
	var names []string
	for _, c := range all {
		names = append(names, c.name)
	}
	chosen := map[string]bool{}
	for _, word := range words {
		if slices.Contains(names, word) {
			chosen[word] = true
			continue
		}
		unrelated := func(name string) bool { return !strings.HasPrefix(name, word+"-") }
		family := slices.DeleteFunc(slices.Clone(names), unrelated)
		if len(family) == 0 {
			return nil, fmt.Errorf("no case is named %s; there are %s", word, strings.Join(names, ", "))
		}
		for _, name := range family {
			chosen[name] = true
		}
	}
	return slices.DeleteFunc(all, func(c benchCase) bool { return !chosen[c.name] }), nil
}
