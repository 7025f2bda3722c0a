//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
)

// comparison is one job done by several programs. Ratios are to the first, which is kgo.
type comparison struct {
	title      string
	contenders []command
	// limit, if set, does only the part of the job that no contender can leave out. Its result comes last.
	limit *command
	// setUp runs once, before and after surround each run, and tearDown ends the comparison.
	setUp, before, after, tearDown []command
	// warmUps are unmeasured runs of kgo, which get the brokers' code compiled.
	warmUps int
	// repeats multiplies the rounds, for jobs that are over in a moment.
	repeats int
}

// compare prints a table for each comparison: wall time, CPU time and peak memory.
func (b *bench) compare(ctx context.Context, comparisons ...comparison) error {
	for _, c := range comparisons {
		results, err := b.race(ctx, c)
		if err != nil {
			return fmt.Errorf("%s: %w", c.title, err)
		}
		report(c.title, results)
	}
	return nil
}

// race takes the contenders in turn, so that a change in the machine's speed falls on all alike. Each round starts
// with the next one, so that none always runs in the wake of the same other.
func (b *bench) race(ctx context.Context, c comparison) ([]result, error) {
	if err := b.runAll(ctx, c.setUp...); err != nil {
		return nil, err
	}
	for range c.warmUps {
		if _, err := b.runOnce(ctx, c, c.contenders[0]); err != nil {
			return nil, err
		}
	}
	running := slices.Clone(c.contenders[:min(len(c.contenders), b.mostContenders)])
	if c.limit != nil {
		running = append(running, *c.limit)
	}
	results := make([]result, len(running))
	for round := range b.rounds * max(c.repeats, 1) {
		for turn := range results {
			i := (round + turn) % len(results)
			s, err := b.runOnce(ctx, c, running[i])
			if err != nil {
				return nil, err
			}
			results[i] = result{name: running[i].name, samples: append(results[i].samples, s)}
		}
	}
	return results, b.runAll(ctx, c.tearDown...)
}

func (b *bench) runOnce(ctx context.Context, c comparison, contender command) (sample, error) {
	if err := b.runAll(ctx, c.before...); err != nil {
		return sample{}, err
	}
	s, err := b.measure(ctx, contender)
	if err != nil {
		return s, err
	}
	return s, b.runAll(ctx, c.after...)
}

func (b *bench) runAll(ctx context.Context, commands ...command) error {
	for _, c := range commands {
		if _, err := b.measure(ctx, c); err != nil {
			return err
		}
	}
	return nil
}
