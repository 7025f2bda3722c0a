package perf

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func sweepOf(repeats int, names ...string) Sweep {
	s := Sweep{Repeats: repeats, Figure: Figure{name: "records/s"}}
	for _, name := range names {
		s.Variants = append(s.Variants, Variant{Name: name})
	}
	return s
}

func runAt(rate float64) *Result {
	records := int64(rate)
	return &Result{Setup: Setup{Settings: map[string]string{}}, Total: Phase{
		Accounts:   Accounts{Planned: records, Acknowledged: records},
		Throughput: Throughput{Records: records, Elapsed: time.Second},
	}}
}

// leadersOfNoisySweeps returns how often each set of leaders came out of 1,000 sweeps of a and b, at the default of
// five repeats. The cluster is a model. Its runs vary by 3%, it is half as fast in its first run, and it loses 0.5% of
// its speed in each, so that a sweep which ran all of a before b would be misled.
func leadersOfNoisySweeps(t *testing.T, speedOfB float64) map[string]int {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 1))
	counts := map[string]int{}
	for range 1000 {
		sweep := sweepOf(5, "a", "b")
		result, err := sweep.run(func(turn int, v Variant) (*Result, error) {
			rate := 1e6 * (1 - 0.005*float64(turn)) * (1 + 0.03*random.NormFloat64())
			if turn == 0 {
				rate /= 2
			}
			if v.Name == "b" {
				rate *= speedOfB
			}
			return runAt(rate), nil
		})
		if err != nil {
			t.Fatal(err)
		}
		standings, err := Rank(result.Series(), sweep.Figure)
		if err != nil {
			t.Fatal(err)
		}
		var leaders []string
		for _, standing := range standings {
			if standing.Leads {
				leaders = append(leaders, standing.Name)
			}
		}
		slices.Sort(leaders)
		counts[strings.Join(leaders, " and ")]++
	}
	t.Log(counts)
	return counts
}

func TestCalibrationEqualSettingsTie(t *testing.T) {
	if counts := leadersOfNoisySweeps(t, 1); counts["a and b"] < 990 {
		t.Error(counts)
	}
}

func TestCalibrationAPlantedFifthIsFound(t *testing.T) {
	if counts := leadersOfNoisySweeps(t, 1.2); counts["b"] < 950 || counts["a"] > 0 {
		t.Error("with b faster:", counts)
	}
	if counts := leadersOfNoisySweeps(t, 0.8); counts["a"] < 950 || counts["b"] > 0 {
		t.Error("with b slower:", counts)
	}
}

func TestWhatTies(t *testing.T) {
	base := Spread{Median: 100, Min: 98, Max: 102, Runs: 3}
	for other, want := range map[Spread]bool{
		{Median: 110, Min: 109, Max: 111, Runs: 3}: false,
		{Median: 110, Min: 101, Max: 110, Runs: 3}: true, // The ranges overlap.
		{Median: 104, Min: 103, Max: 105, Runs: 3}: true, // The medians are within the wider range.
		{Median: 200, Min: 200, Max: 200, Runs: 1}: true,
	} {
		if base.ties(other) != want || other.ties(base) != want {
			t.Errorf("%+v: want %v", other, want)
		}
	}
	if steady := (Spread{Median: 1000, Min: 1000, Max: 1000, Runs: 3}); !steady.ties(Spread{1005, 1005, 1005, 3}) {
		t.Error("half a percent is taken for a difference")
	}
}

func TestASweepTakesTurnsAndGoesOnAfterARunThatFellShort(t *testing.T) {
	var order string
	result, err := sweepOf(3, "a", "b", "c").run(func(_ int, v Variant) (*Result, error) {
		order += v.Name
		run := runAt(10)
		if v.Name != "b" {
			return run, nil
		}
		run.noteFailure(errBehind)
		return run, errBehind
	})
	if order != "a"+"abc"+"bca"+"cab" || len(result.Parts) != 9 || result.Err() == nil {
		t.Errorf("%s, %d parts, %v", order, len(result.Parts), result.Err())
	}
	if !errors.Is(err, errBehind) || strings.Count(err.Error(), "b: ") != 1 {
		t.Error(err)
	}
}

func TestSweepsAreComparedWithinTheirSpread(t *testing.T) {
	sweepAt := func(rates ...float64) *Result {
		result, _ := sweepOf(len(rates)-1, "a").run(func(turn int, _ Variant) (*Result, error) {
			return runAt(rates[turn]), nil
		})
		return result
	}
	base := sweepAt(1, 990, 1000, 1010)
	for next, worse := range map[*Result]bool{sweepAt(1, 790, 800, 810): true, sweepAt(1, 700, 800, 995): false} {
		changes, err := Compare(base, next, Tolerance{Share: 0.1})
		if err != nil || len(changes) != 1 || changes[0].Worse != worse || changes[0].Tie == worse {
			t.Errorf("%+v, %v", changes, err)
		}
	}
	if _, err := Compare(base, runAt(1000), Tolerance{}); err == nil {
		t.Error("a sweep is compared with a single run")
	}
}
