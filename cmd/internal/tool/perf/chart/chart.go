// Package chart draws line charts as SVG, for pages that must work offline and without scripts.
package chart

import (
	"fmt"
	"html"
	"math"
	"strings"
)

const width, height, left, right, top, bottom = 900, 300, 70, 35, 12, 45

// Point is one of a line.
type Point struct{ X, Y float64 }

// Line takes its look from the page's style for its Class.
type Line struct {
	Title, Class string
	Points       []Point
}

// Axis starts at 0, or if it is logarithmic, at the power of ten below its least value.
type Axis struct {
	Title       string
	Logarithmic bool
	// Label, if set, writes a tick's value.
	Label func(float64) string
}

type scale struct {
	Axis
	low, high, step float64 // after any logarithm
}

func (a Axis) fit(values []float64) scale {
	s := scale{Axis: a, low: math.Inf(1), high: math.Inf(-1), step: 1}
	for _, value := range values {
		s.low, s.high = min(s.low, s.flatten(value)), max(s.high, s.flatten(value))
	}
	if a.Logarithmic && len(values) > 0 {
		s.low = math.Floor(s.low)
		s.high = max(math.Ceil(s.high), s.low+1)
		return s
	}
	s.low, s.high = 0, max(s.high, 1e-3)
	s.step = math.Pow(10, math.Floor(math.Log10(s.high/8)))
	for _, factor := range []float64{2, 2.5, 2} {
		if s.high/s.step > 8 {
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

func (s scale) share(flat float64) float64 { return (flat - s.low) / (s.high - s.low) }

func (s scale) ticks(draw func(share float64, label string)) {
	for flat := s.low; flat < s.high+s.step/2; flat += s.step {
		value, label := flat, s.Label
		if s.Logarithmic {
			value = math.Pow(10, flat)
		}
		if label == nil {
			label = short
		}
		draw(s.share(flat), html.EscapeString(label(value)))
	}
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

// SVG escapes all of the text that it is given.
func SVG(x, y Axis, lines []Line) string {
	var xs, ys []float64
	for _, line := range lines {
		for _, p := range line.Points {
			xs, ys = append(xs, p.X), append(ys, p.Y)
		}
	}
	across, up := x.fit(xs), y.fit(ys)
	atX := func(share float64) float64 { return left + share*(width-left-right) }
	atY := func(share float64) float64 { return height - bottom - share*(height-top-bottom) }

	out := &strings.Builder{}
	fmt.Fprintf(out, `<svg viewBox="0 0 %d %d" role="img" aria-label="%s by %s">`, width, height, html.EscapeString(y.Title), html.EscapeString(x.Title))
	across.ticks(func(share float64, label string) {
		fmt.Fprintf(out, `<path class="grid" d="M%.1f %dV%d"/><text x="%.1[1]f" y="%[4]d" text-anchor="middle">%s</text>`, atX(share), top, height-bottom, height-bottom+16, label)
	})
	up.ticks(func(share float64, label string) {
		fmt.Fprintf(out, `<path class="grid" d="M%d %.1fH%d"/><text x="%d" y="%.1f" text-anchor="end">%s</text>`, left, atY(share), width-right, left-8, atY(share)+4, label)
	})
	fmt.Fprintf(out, `<text x="%.0f" y="%d" text-anchor="middle">%s</text><text transform="translate(14 %.0f) rotate(-90)" text-anchor="middle">%s</text>`,
		atX(.5), height-6, html.EscapeString(x.Title), atY(.5), html.EscapeString(y.Title))
	for _, line := range lines {
		fmt.Fprintf(out, `<polyline class="%s" points="`, html.EscapeString(line.Class))
		for _, p := range line.Points {
			for range 1 + 1/len(line.Points) { // A lone point is drawn twice, to show as a dot.
				fmt.Fprintf(out, "%.1f,%.1f ", atX(across.share(across.flatten(p.X))), atY(up.share(up.flatten(p.Y))))
			}
		}
		fmt.Fprintf(out, `"><title>%s</title></polyline>`, html.EscapeString(line.Title))
	}
	return out.String() + "</svg>"
}
