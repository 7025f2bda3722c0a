package perf

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
)

// withRates gives each counter as Java's pair of a total and a rate.
func withRates(elapsed time.Duration, totals map[string]int64) map[string]float64 {
	values := map[string]float64{}
	for name, total := range totals {
		if values[name+"-total"], values[name+"-rate"] = float64(total), 0; elapsed > 0 {
			values[name+"-rate"] = float64(total) / elapsed.Seconds()
		}
	}
	return values
}

func printJavaMetrics(env *cli.Env, group, clientID string, values map[string]float64) {
	if len(values) == 0 {
		return
	}
	names, width := slices.Sorted(maps.Keys(values)), 0
	label := func(name string) string { return fmt.Sprintf("%s:%s:{client-id=%s}", group, name, clientID) }
	for _, name := range names {
		width = max(width, len(label(name)))
	}
	env.Println(fmt.Sprintf("\n%-*s   %s", width, "Metric Name", "Value"))
	for _, name := range names {
		env.Println(fmt.Sprintf("%-*s : %.3f", width, label(name), values[name]))
	}
}

func printMetricsTable(env *cli.Env, values map[string]float64) {
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		rows = append(rows, []string{name, fmt.Sprintf("%.3f", values[name])})
	}
	if len(rows) > 0 {
		env.PrintTable([]string{"Metric", "Value"}, rows)
	}
}
