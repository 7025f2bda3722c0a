//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
)

// result is all runs of one contender.
type result struct {
	name    string
	samples []sample
}

func (r result) median(figure func(sample) float64) float64 {
	values := make([]float64, len(r.samples))
	for i, s := range r.samples {
		values[i] = figure(s)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func seconds(s sample) float64          { return s.wall.Seconds() }
func cpuSeconds(s sample) float64       { return s.cpu.Seconds() }
func peakMiB(s sample) float64          { return s.peakMiB }
func brokerCPUSeconds(s sample) float64 { return s.brokerCPU.Seconds() }

// printHeader starts a Markdown table, which printRow continues.
func printHeader(title string, columns ...string) {
	fmt.Printf("\n%s\n\n", title)
	printRow(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// report prints a row for each contender, with its ratios to the first.
func report(title string, results []result) {
	printHeader(fmt.Sprintf("%s (median of %d)", title, len(results[0].samples)),
		"Tool", "Seconds", "CPU seconds", "Peak MiB", "Brokers' CPU seconds")
	for i, r := range results {
		cells := []string{r.name}
		for _, figure := range []func(sample) float64{seconds, cpuSeconds, peakMiB} {
			cell := threeDigits(r.median(figure))
			if i > 0 {
				cell += " (" + threeDigits(r.median(figure)/results[0].median(figure)) + "×)"
			}
			cells = append(cells, cell)
		}
		printRow(append(cells, threeDigits(r.median(brokerCPUSeconds)))...)
	}
}

// threeDigits has more of them where %g would turn to an exponent.
func threeDigits(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}
