package chart

import (
	"fmt"
	"math"
)

// mostSteps keeps the labels of a linear axis apart on a phone.
const mostSteps = 6

// Axis starts at 0, or if it is logarithmic, at the power of ten below its least value.
type Axis struct {
	Title       string
	Logarithmic bool
	// Label, if set, writes a tick's value.
	Label func(float64) string
	// Marks must lie among the values of the lines.
	Marks []Mark
}

// Mark is a line across the plot. At is a value on an [Axis], and a position on a [Ruler].
type Mark struct {
	At     float64
	Colour int
}

type scale struct {
	Axis
	low, high, step float64 // after any logarithm
}

func (a Axis) fit(values []float64) scale {
	s := scale{Axis: a, low: math.Inf(1), high: math.Inf(-1), step: 1}
	for _, value := range values {
		s.low = min(s.low, s.flatten(value))
		s.high = max(s.high, s.flatten(value))
	}
	if a.Logarithmic && len(values) > 0 {
		s.low = math.Floor(s.low)
		s.high = max(math.Ceil(s.high), s.low+1)
		return s
	}
	s.low = 0
	s.high = max(s.high, 1e-3)
	s.step = math.Pow(10, math.Floor(math.Log10(s.high/mostSteps)))
	for _, factor := range []float64{2, 2.5, 2} {
		if s.high/s.step > mostSteps {
			s.step *= factor
		}
	}
	s.high = math.Ceil(s.high/s.step) * s.step
	return s
}

func (s scale) flatten(value float64) float64 {
	if s.Logarithmic {
		return math.Log10(max(value, 1e-3))
	}
	return value
}

// share is how far along the axis a value lies, from 0 to 1.
func (s scale) share(value float64) float64 { return (s.flatten(value) - s.low) / (s.high - s.low) }

func (s scale) ruler(position func(share float64) float64) Ruler {
	label := s.Label
	if label == nil {
		label = short
	}
	ruler := Ruler{Title: s.Title}
	for flat := s.low; flat < s.high+s.step/2; flat += s.step {
		value := flat
		if s.Logarithmic {
			value = math.Pow(10, flat)
		}
		ruler.Ticks = append(ruler.Ticks, Tick{At: position(s.share(value)), Label: label(value)})
	}
	for _, mark := range s.Marks {
		ruler.Marks = append(ruler.Marks, Mark{At: position(s.share(mark.At)), Colour: mark.Colour})
	}
	return ruler
}

func short(value float64) string {
	switch {
	case value >= 1e6:
		return fmt.Sprintf("%.4gM", value/1e6)
	case value >= 1e4:
		return fmt.Sprintf("%.4gk", value/1e3)
	default:
		return fmt.Sprintf("%.4g", value)
	}
}
