package perf

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kgo-cli/kgo/pkg/perf"
)

// limit is who set a run's figures, and the evidence for that.
type limit struct{ who, why string }

func limitOf(result *perf.Result, missedGoal bool) string {
	if len(result.Curve) > 0 {
		return searchLimit(result.Curve).String()
	}
	if len(result.Parts) == 0 {
		return runLimit(result, missedGoal).String()
	}
	var limits []limit
	names := map[string][]string{}
	for _, part := range result.Parts {
		l := runLimit(part, false)
		if names[l.who] == nil {
			limits = append(limits, l)
		}
		if !slices.Contains(names[l.who], part.Name) {
			names[l.who] = append(names[l.who], part.Name)
		}
	}
	if len(limits) == 1 && limits[0].who == nobody && missedGoal {
		return goalLimit().String()
	}
	if len(limits) == 1 {
		return limits[0].String()
	}
	var sentences []string
	for _, l := range limits {
		if l.who != nobody {
			sentences = append(sentences, limit{l.who + ", for " + fewOf(names[l.who]), l.why}.String())
		}
	}
	return strings.Join(sentences, " ")
}

func fewOf(names []string) string {
	const most = 3
	if len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("%d more", len(names)-most))
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

// Who can be the limit.
const (
	nobody       = "None reached"
	notKnown     = "Not known"
	aQuota       = "A quota"
	theCluster   = "The cluster"
	theGenerator = "The load generator"
)

func (l limit) String() string { return l.who + ": " + l.why + "." }

func goalLimit() limit {
	return limit{theCluster, "the generator kept its schedule, and no quota held it back"}
}

// shortestTrend is how long a run must be for a rise of its latency to be more than a hiccup.
const shortestTrend = 2 * time.Second

// heldShare of a target rate counts as all of it, since a run's time includes the wait for its last records.
const heldShare = 0.95

// targetRate is that of all shards together. It is 0 for a run without one, and for a reading.
func targetRate(result *perf.Result) float64 {
	rate, _ := strconv.ParseFloat(result.Setup.Settings["rate"], 64)
	return rate
}

// shareOfTarget is 1 if there was no target, or the run was too short to tell.
func shareOfTarget(result *perf.Result) float64 {
	target := targetRate(result)
	if shard := result.Setup.Shard; shard.Index >= 0 {
		target /= float64(max(shard.Count, 1))
	}
	work := result.Measured().Throughput
	if target <= 0 || work.Elapsed <= shortestTrend {
		return 1
	}
	return work.RecordsPerSecond() / target
}

func runLimit(result *perf.Result, missedGoal bool) limit {
	g := result.Generator
	rate := targetRate(result)
	switch isGroup := result.Setup.Kind == perf.KindGroup; {
	case g.QuotaLimit:
		return limit{aQuota, fmt.Sprintf("brokers held the clients back for %v", g.Throttled.Round(time.Millisecond))}
	case g.Limit != "":
		return limit{theGenerator, g.Limit}
	case result.Err() != nil:
		return limit{notKnown, "the run failed"}
	case result.CatchUp != nil && !result.CatchUp.CaughtUp:
		return limit{theCluster, "a group did not clear its backlog"}
	case result.Setup.Kind == perf.KindConsumer:
		return limit{notKnown, "no quota held the reading back, but it does not check its own speed"}
	case rate == 0 && !isGroup && result.Total.Throughput.Elapsed < time.Second:
		return limit{notKnown, "the run was too short to tell"}
	case rate == 0 && !isGroup:
		return limit{theCluster, "the generator waited for it"}
	case result.CatchUp == nil && result.Measured().Throughput.Elapsed > shortestTrend && result.BacklogGrows():
		return limit{theCluster, "latency rose all through the run, so it does not keep up with this rate"}
	case shareOfTarget(result) < heldShare:
		return limit{theCluster, fmt.Sprintf("it took %.0f%% of the target rate", 100*shareOfTarget(result))}
	case missedGoal:
		return goalLimit()
	default:
		return limit{nobody, "the target rate was held"}
	}
}

// searchLimit goes by the lowest step that failed, since the best one had room to spare.
func searchLimit(curve []perf.Step) limit {
	at := slices.IndexFunc(curve, func(step perf.Step) bool { return step.Failure != "" })
	if at < 0 {
		return limit{nobody, "the highest rate that was tried held"}
	}
	step := curve[at]
	where := fmt.Sprintf("at %.0f records a second, ", step.Rate)
	switch {
	case step.QuotaLimit:
		return limit{aQuota, where + "brokers held the clients back"}
	case step.GeneratorLimit != "":
		return limit{theGenerator, where + step.GeneratorLimit}
	default:
		return limit{theCluster, where + step.Failure}
	}
}
