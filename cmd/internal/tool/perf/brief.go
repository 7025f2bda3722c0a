package perf

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// brief is what a reader wants to know of a result first.
type brief struct {
	Goal    string `json:"goal"`
	Verdict string `json:"verdict"`
	Limit   string `json:"limit"`
	// Passed is false if the run failed or missed a goal.
	Passed bool `json:"passed"`
}

func (b brief) print(p *output.Printer) {
	p.Printf("\nGoal:    %s\nVerdict: %s\nLimit:   %s\n",
		output.Harmless(b.Goal), output.Harmless(b.Verdict), output.Harmless(b.Limit))
}

func briefOf(result *perf.Result) brief {
	judged, err := judge(result)
	b := brief{Goal: goalOf(result)}
	switch failure := cmp.Or(result.Err(), err); {
	case failure != nil:
		b.Verdict = "Failed: " + failure.Error() + "."
	case len(judged.misses) > 0:
		b.Verdict = "Missed: " + strings.Join(judged.misses, "; ") + "."
	default:
		b.Passed = true
		b.Verdict = success(result)
	}
	b.Limit = limitOf(result, len(judged.misses) > 0)
	return b
}

func goalOf(result *perf.Result) string {
	goals := slices.Clone(result.Goals)
	var catchUps string
	for _, part := range result.Parts {
		for _, text := range part.Goals {
			goals = append(goals, text+" for "+part.Name)
		}
		if part.CatchUp != nil {
			catchUps += ", and " + part.Name + " catches up"
		}
	}
	list := strings.Join(goals, ", ")
	with := ""
	if list != "" {
		with = ", with " + list
	}
	with += catchUps
	switch {
	case result.Setup.Kind == perf.KindSweep:
		return "The settings with the best " + result.Setup.Settings["figure"] + with + "."
	case len(result.Curve) > 0:
		return "The highest rate that can be held" + with + "."
	case result.Delivery != nil:
		return "Every record arrives once and in order" + with + "."
	default:
		return "Every record gets through" + with + "."
	}
}

// success is the verdict on a result that has no failure and no miss.
func success(result *perf.Result) string {
	work := result.Measured().Throughput
	switch best := summarizeSearch(result.Curve, nil).Best; {
	case isShardOfParts(result):
		return "This is one worker's share. kgo perf merge judges the whole run."
	case result.Setup.Kind == perf.KindSweep:
		r, _ := rank(result) // It has been judged.
		return r.answer()
	case best != nil:
		return fmt.Sprintf("%.0f records a second.", *best)
	case shareOfTarget(result) < heldShare:
		return fmt.Sprintf("Met, but at %.0f records a second, which is only %.0f%% of the target rate.",
			work.RecordsPerSecond(), 100*shareOfTarget(result))
	default:
		return fmt.Sprintf("Met, at %.0f records and %.2f MiB a second.", work.RecordsPerSecond(), work.MiBPerSecond())
	}
}
