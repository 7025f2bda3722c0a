//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
)

func reportHeader(c comparison) {
	fmt.Printf("\n%s: thousands of records a second / CPU ns a record / peak MiB\n\n| Record, codec, batch |", c.name)
	for _, contender := range c.contenders {
		fmt.Printf(" %s |", contender.name)
	}
	fmt.Printf(" Speed to the best peer | CPU to %s |\n%s|\n", c.contenders[1].name, strings.Repeat("|---", len(c.contenders)+3))
}

func reportRow(c comparison, samples [][]sample) {
	var rates, costs []float64
	fmt.Printf("| %s |", c.title)
	for i, runs := range samples {
		rates = append(rates, float64(c.records)/median(runs, func(s sample) float64 { return s.wall.Seconds() }))
		costs = append(costs, median(runs, func(s sample) float64 { return float64(s.cpu) })/float64(c.records))
		fmt.Printf(" %.0f / %.0f / %.0f |", rates[i]/1000, costs[i], median(runs, func(s sample) float64 { return s.peakMiB }))
	}
	fmt.Printf(" %.2f× | %.2f× |\n", rates[0]/slices.Max(rates[1:]), costs[0]/costs[1])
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
