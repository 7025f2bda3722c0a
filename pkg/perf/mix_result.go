package perf

import (
	"maps"
	"strconv"
)

// result takes those of the pieces, by load and then by topic.
func (m *mixRun) result(pieces [][]*Result) *Result {
	var loads, parts []*Result
	settings := map[string]string{}
	for index, l := range m.Loads {
		load, groups := m.loadResult(l, pieces[index])
		loads = append(loads, load)
		parts = append(append(parts, load), groups...)
	}
	for _, part := range parts {
		for key, value := range part.Setup.Settings {
			settings[part.Name+": "+key] = value
		}
	}
	settings["rate"] = strconv.FormatFloat(m.rate(), 'f', -1, 64)
	result := inOneProcess(loads)
	result.Name = m.Name
	result.Parts = parts
	result.Delivery = sideBySide(parts, nowhere).Delivery
	result.Setup.Kind = KindMix
	result.Setup.Settings = settings
	return result
}

// rate is that of all loads together, and 0 if one has no limit.
func (m Mix) rate() (total float64) {
	for _, l := range m.Loads {
		if l.Workload.Rate == 0 {
			return 0
		}
		total += l.Workload.Rate
	}
	return total
}

func (m *mixRun) loadResult(l Load, pieces []*Result) (load *Result, groups []*Result) {
	load = inOneProcess(pieces)
	load.Name = l.Name
	load.Setup = m.loadSetup(l, load.Setup)
	timed := []*Result{load}
	for number, settings := range l.Groups {
		var byTopic []*Result
		for _, p := range pieces {
			byTopic = append(byTopic, p.Parts[number])
		}
		group := inOneProcess(byTopic)
		group.Name = l.groupName(settings)
		group.Setup = load.Setup
		group.Setup.Kind = KindGroup
		group.Setup.Settings = consumerSettings(settings.Consumer)
		group.Setup.Settings["consumers"] = decimalText(max(settings.Consumers, 1))
		group.Setup.Settings["backlog"] = decimalText(settings.Backlog)
		group.Setup.Settings["enable.auto.commit"] = strconv.FormatBool(settings.Consumer.AutoCommit)
		groups = append(groups, group)
		if settings.Backlog == 0 {
			timed = append(timed, latenciesOf(group))
		}
	}
	return inOneProcess(timed), groups
}

// loadSetup turns the setup of a load's first piece into one that is the same on all shards.
func (m *mixRun) loadSetup(l Load, setup Setup) Setup {
	w := m.workloadOf(l).withDefaults()
	setup.Kind = KindLoad
	setup.Shard = w.Shard
	maps.Copy(setup.Settings, w.settings())
	if w.Topic == "" {
		setup.Settings["topics"] = decimalText(max(l.Topics, 1))
		maps.Copy(setup.Settings, layoutSettings(l.Layout))
	}
	delete(setup.Environment, "partitions")
	return setup
}

// inOneProcess adds up results that each have the CPU time of the whole process.
func inOneProcess(results []*Result) *Result {
	total := sideBySide(results, nowhere)
	total.Generator.CPU = 0
	for _, r := range results {
		total.Generator.CPU = max(total.Generator.CPU, r.Generator.CPU)
	}
	return total
}

func nowhere(*Result) string { return "" }

// latenciesOf is a group's result without its records, which its load has counted already.
func latenciesOf(group *Result) *Result {
	timed := &Result{Total: Phase{Latency: group.Total.Latency}, Generator: group.Generator}
	if group.Steady != nil {
		timed.Steady = &Phase{Latency: group.Steady.Latency}
	}
	for _, interval := range group.Intervals {
		interval.Throughput = Throughput{Elapsed: interval.Throughput.Elapsed}
		interval.Warmup = false
		timed.Intervals = append(timed.Intervals, interval)
	}
	return timed
}
