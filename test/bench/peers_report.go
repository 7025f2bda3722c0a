//go:build linux

package main

import (
	"fmt"
	"runtime"
	"slices"
)

// In the results of a workload, kgo comes first and the bare job last.

func printPeersHeader(results []result) {
	columns := []string{"Record, codec, batch"}
	for _, r := range results {
		columns = append(columns, r.name)
	}
	columns = append(columns, "Brokers", "Limit", "Speed to the best peer", "CPU to "+results[1].name)
	printHeader("Thousands of records a second / CPU ns a record / peak MiB", columns...)
}

// printPeersRow gives as the limit the rate at which the bare job, and the brokers' work for kgo, fill all cores.
func printPeersRow(w workload, records float64, results []result) {
	rate := func(r result) float64 { return records / r.median(seconds) / 1000 }
	nanos := func(r result, figure func(sample) float64) float64 { return r.median(figure) * 1e9 / records }
	clients, bare := results[:len(results)-1], results[len(results)-1]
	kgo := clients[0]

	cells := []string{w.String()}
	var rates []float64
	for _, r := range clients {
		rates = append(rates, rate(r))
		cells = append(cells, fmt.Sprintf("%.0f / %.0f / %.0f", rate(r), nanos(r, cpuSeconds), r.median(peakMiB)))
	}
	brokers := nanos(kgo, brokerCPUSeconds)
	limit := min(rate(bare), float64(runtime.NumCPU())*1e6/(nanos(bare, cpuSeconds)+brokers))
	printRow(append(cells,
		fmt.Sprintf("%.0f / %.0f", rate(bare), nanos(bare, cpuSeconds)),
		fmt.Sprintf("%.0f", brokers),
		fmt.Sprintf("%.0f", limit),
		fmt.Sprintf("%.2f×", rates[0]/slices.Max(rates[1:])),
		fmt.Sprintf("%.2f×", nanos(kgo, cpuSeconds)/nanos(clients[1], cpuSeconds)),
	)...)
}
