package perf

import (
	"cmp"
	"embed"
	"html/template"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/perf"
)

//go:embed page.html page.css
var pageFiles embed.FS

// page is what page.html shows.
type page struct {
	Briefs   []namedBrief
	Notes    []string
	Sweeps   []sweepSection
	Overview *table
	Charts   []chartSection
	Details  []tableSection
	Settings *table
}

type namedBrief struct {
	Name string
	brief
}

type tableSection struct {
	Title  string
	Tables []*table
}

func (p page) html() (string, error) {
	layout, err := template.ParseFS(pageFiles, "page.html", "page.css")
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = layout.Execute(&out, p)
	return out.String(), err
}

type namedRun struct {
	name string
	*perf.Result
}

// runs are shown side by side.
type runs []namedRun

func (all runs) page() page {
	isSweep := func(run namedRun) bool { return run.Setup.Kind == perf.KindSweep }
	single := slices.DeleteFunc(slices.Clone(all), isSweep)
	p := page{
		Notes: all.notes(), Sweeps: all.sweeps(), Overview: single.lines().overview(),
		Charts: single.lines().charts(), Settings: all.settings(),
	}
	for _, run := range all {
		name := run.name
		if run.Name != "" {
			name += ": " + run.Name
		}
		p.Briefs = append(p.Briefs, namedBrief{Name: name, brief: briefOf(run.Result)})
	}
	for _, run := range single {
		tables := append(tablesOf(run.Result), curveTable(run.Curve))
		if run.Setup.Kind == perf.KindMix {
			tables = append(mixTables(run.Result), generatorTable(run.Result))
		}
		p.Details = append(p.Details, tableSection{Title: run.name, Tables: tables})
	}
	return p
}

// lines has the loads and groups of a mix that is shown alone, and else the runs themselves.
func (all runs) lines() runs {
	if len(all) != 1 || len(all[0].Parts) == 0 {
		return all
	}
	return output.Map(all[0].Parts, func(part *perf.Result) namedRun {
		return namedRun{name: part.Name, Result: withOwnLatencies(part)}
	})
}

func (all runs) notes() (notes []string) {
	if slices.ContainsFunc(all, func(run namedRun) bool { return onSandbox(run.Result) }) {
		notes = append(notes, sandboxNote)
	}
	for _, run := range all {
		for _, note := range run.Notes {
			notes = append(notes, run.name+": "+note+".")
		}
	}
	return notes
}

// overview has first what fits on a phone.
func (all runs) overview() *table {
	t := newTable("Run", "Records/s", "MiB/s", "p99, ms", "Mean", "p50", "p95", "p99.9", "Max", "Timed from")
	for _, run := range all {
		work := run.Measured().Throughput
		span := run.Measured().Latency.Leading()
		l := run.Measured().Latency[span]
		timed := func(latency time.Duration) string {
			if span == "" {
				return output.Missing
			}
			return inMillis(latency)
		}
		t.add(run.name, whole(work.RecordsPerSecond()), twoPlaces(work.MiBPerSecond()), timed(l.Percentile(99)),
			timed(l.Mean()), timed(l.Percentile(50)), timed(l.Percentile(95)), timed(l.Percentile(99.9)), timed(l.Max()),
			spanTitle(span))
	}
	return t
}

// settings has the rows in which the runs differ first.
func (all runs) settings() *table {
	t := newTable("Setting")
	values := map[string][]string{}
	for i, run := range all {
		t.Header = append(t.Header, run.name)
		for name, value := range settingsOf(run.Setup) {
			if values[name] == nil {
				values[name] = make([]string, len(all))
			}
			values[name][i] = value
		}
	}
	variety := func(name string) int { return min(len(slices.Compact(slices.Clone(values[name]))), 2) }
	differentFirst := func(a, b string) int { return cmp.Or(variety(b)-variety(a), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(values), differentFirst) {
		t.add(append([]string{name}, values[name]...)...)
	}
	return t
}

func settingsOf(s perf.Setup) map[string]string {
	settings := map[string]string{
		"kind":    s.Kind,
		"start":   s.Start.Format(time.RFC3339),
		"shards":  output.Number(s.Shard.Count),
		"cluster": s.ClusterID,
	}
	maps.Copy(settings, s.Settings)
	maps.Copy(settings, s.Environment)
	return settings
}
