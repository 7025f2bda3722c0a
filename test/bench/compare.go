//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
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
	report(c, samples)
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

func report(c comparison, samples [][]sample) {
	figures := []func(sample) float64{
		func(s sample) float64 { return s.wall.Seconds() },
		func(s sample) float64 { return s.cpu.Seconds() },
		func(s sample) float64 { return s.peakMiB },
	}
	fmt.Printf("\n%s (median of %d)\n\n| Tool | Seconds | CPU seconds | Peak MiB | Brokers' CPU seconds |\n|---|---|---|---|---|\n", c.title, len(samples[0]))
	for i, contender := range c.contenders {
		fmt.Printf("| %s |", contender.name)
		for _, figure := range figures {
			value := median(samples[i], figure)
			if fmt.Printf(" %.3g", value); i > 0 {
				fmt.Printf(" (%.1f×)", value/median(samples[0], figure))
			}
			fmt.Print(" |")
		}
		fmt.Printf(" %.3g |\n", median(samples[i], func(s sample) float64 { return s.brokerCPU.Seconds() }))
	}
}

func median(samples []sample, figure func(sample) float64) float64 {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = figure(s)
	}
	slices.Sort(values)
	return values[len(values)/2]
}
