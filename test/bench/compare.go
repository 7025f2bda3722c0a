//go:build linux

package main

import (
	"context"
)

// comparison is one job done by several programs, of which the first is kgo.
type comparison struct {
	name, title string
	contenders  []command
	// setUp runs once, before and after surround each run, and tearDown ends the comparison.
	setUp, before, after, tearDown []command
	// warmUps are unmeasured runs of kgo, which get the brokers' code compiled.
	warmUps int
	// repeats multiplies the rounds, for jobs that are over in a moment.
	repeats int
	// records, if set, makes the comparison one row of a table that all of its name share.
	records int
}

// compare takes the contenders in turn, so that a change in the machine's speed falls on all alike.
func (b *bench) compare(ctx context.Context, c comparison) error {
	if err := b.runAll(ctx, c.setUp); err != nil {
		return err
	}
	for range c.warmUps {
		if _, err := b.runOnce(ctx, c, c.contenders[0]); err != nil {
			return err
		}
	}
	samples := make([][]sample, len(c.contenders))
	for range b.rounds * max(c.repeats, 1) {
		for i, contender := range c.contenders {
			s, err := b.runOnce(ctx, c, contender)
			if err != nil {
				return err
			}
			samples[i] = append(samples[i], s)
		}
	}
	if c.records > 0 {
		reportRow(c, samples)
	} else {
		report(c, samples)
	}
	return b.runAll(ctx, c.tearDown)
}

func (b *bench) runOnce(ctx context.Context, c comparison, contender command) (sample, error) {
	if err := b.runAll(ctx, c.before); err != nil {
		return sample{}, err
	}
	s, err := b.measure(ctx, contender)
	if err != nil {
		return s, err
	}
	return s, b.runAll(ctx, c.after)
}

func (b *bench) runAll(ctx context.Context, commands []command) error {
	for _, c := range commands {
		if _, err := b.measure(ctx, c); err != nil {
			return err
		}
	}
	return nil
}
