package perf

import (
	"cmp"
	"math"
	"slices"
)

// Series is runs that were set up alike. It has at least one.
type Series struct {
	Name string
	Runs []*Result
}

// Series has one for each variant of a sweep, or for each load and group of a mix. Any other result is its own only
// series, which has no name.
func (r *Result) Series() (all []Series) {
	if len(r.Parts) == 0 {
		return []Series{{Runs: []*Result{r}}}
	}
	places := map[string]int{}
	for _, part := range r.Parts {
		place, seen := places[part.Name]
		if !seen {
			place = len(all)
			places[part.Name] = place
			all = append(all, Series{Name: part.Name})
		}
		all[place].Runs = append(all[place].Runs, part)
	}
	return all
}

// Err is that of the first run that failed.
func (s Series) Err() error {
	for _, run := range s.Runs {
		if err := run.Err(); err != nil {
			return err
		}
	}
	return nil
}

// Spread is a figure of several runs. Latencies are in seconds.
type Spread struct {
	Median float64 `json:"median"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
	Runs   int     `json:"runs"`
}

// Spread fails if a run lacks the figure.
func (s Series) Spread(figure Figure) (Spread, error) {
	var values []float64
	for _, run := range s.Runs {
		value, err := figure.Of(run)
		if err != nil {
			return Spread{}, err
		}
		values = append(values, value)
	}
	slices.Sort(values)
	n := len(values)
	return Spread{Median: (values[(n-1)/2] + values[n/2]) / 2, Min: values[0], Max: values[n-1], Runs: n}, nil
}

// ties reports whether the runs fail to tell two settings apart: their ranges overlap, or their medians differ by no
// more than the wider range, or by under 1%. A single run tells nothing apart.
func (s Spread) ties(other Spread) bool {
	overlap := s.Min <= other.Max && other.Min <= s.Max
	noise := max(s.Max-s.Min, other.Max-other.Min, max(s.Median, other.Median)/100)
	return overlap || math.Abs(s.Median-other.Median) <= noise || min(s.Runs, other.Runs) < 2
}

// Standing is where a series came among others.
type Standing struct {
	Series
	Spread Spread
	// Leads is true for the one with the best median, and for all that tie with it.
	Leads bool
}

// Rank returns the series from the best median to the worst: the highest rate, or the lowest latency.
func Rank(all []Series, figure Figure) ([]Standing, error) {
	var standings []Standing
	for _, series := range all {
		spread, err := series.Spread(figure)
		if err != nil {
			return nil, err
		}
		standings = append(standings, Standing{Series: series, Spread: spread})
	}
	slices.SortStableFunc(standings, func(a, b Standing) int {
		if figure.IsLatency() {
			return cmp.Compare(a.Spread.Median, b.Spread.Median)
		}
		return cmp.Compare(b.Spread.Median, a.Spread.Median)
	})
	for i := range standings {
		standings[i].Leads = standings[i].Spread.ties(standings[0].Spread)
	}
	return standings, nil
}
