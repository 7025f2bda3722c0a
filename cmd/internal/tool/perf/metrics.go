package perf

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/output"
)

// metrics are a client's figures under Java's names. Without any, nothing is printed.
type metrics map[string]float64

// addCounters gives each as Java's pair of a total and a rate.
func (m metrics) addCounters(elapsed time.Duration, totals map[string]int64) {
	for name, total := range totals {
		m[name+"-total"] = float64(total)
		m[name+"-rate"] = 0
		if elapsed > 0 {
			m[name+"-rate"] = float64(total) / elapsed.Seconds()
		}
	}
}

func (m metrics) printAsJava(p *output.Printer, group, clientID string) {
	if len(m) == 0 {
		return
	}
	label := func(name string) string { return fmt.Sprintf("%s:%s:{client-id=%s}", group, name, clientID) }
	width := 0
	for name := range m {
		width = max(width, len(label(name)))
	}
	p.Printf("\n%-*s   %s\n", width, "Metric Name", "Value")
	for _, name := range slices.Sorted(maps.Keys(m)) {
		p.Printf("%-*s : %.3f\n", width, label(name), m[name])
	}
}

func (m metrics) printTable(p *output.Printer) {
	t := newTable("Metric", "Value")
	for _, name := range slices.Sorted(maps.Keys(m)) {
		t.add(name, fmt.Sprintf("%.3f", m[name]))
	}
	t.print(p)
}
