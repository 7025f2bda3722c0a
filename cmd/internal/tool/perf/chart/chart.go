// Package chart lays out line charts, for pages that must work offline and without scripts.
package chart

import "math"

// Point is one of a line.
type Point struct{ X, Y float64 }

// Line takes its look from the page's style.
type Line struct {
	Title  string
	Colour int
	Dashed bool
	Points []Point
}

// Layout is a chart ready to be drawn. Every position is in percent of the plot, from its top left corner.
type Layout struct {
	Across, Up Ruler
	Lines      []Line
}

// Ruler is an axis ready to be drawn.
type Ruler struct {
	Title string
	Ticks []Tick
	Marks []Mark
}

// Crowded is true if a narrow screen has no room for all the labels side by side.
func (r Ruler) Crowded() bool {
	const charactersAcross = 42
	longest := 0
	for _, tick := range r.Ticks {
		longest = max(longest, len(tick.Label))
	}
	return longest*len(r.Ticks) >= charactersAcross
}

// Tick is a grid line with its label.
type Tick struct {
	At    float64
	Label string
}

// LayOut fits the axes to the lines, and leaves out those without points.
func LayOut(x, y Axis, lines []Line) Layout {
	var xs, ys []float64
	for _, line := range lines {
		for _, p := range line.Points {
			xs = append(xs, p.X)
			ys = append(ys, p.Y)
		}
	}
	across := x.fit(xs)
	up := y.fit(ys)
	fromLeft := func(share float64) float64 { return math.Round(share*1e4) / 100 }
	fromTop := func(share float64) float64 { return fromLeft(1 - share) }

	layout := Layout{Across: across.ruler(fromLeft), Up: up.ruler(fromTop)}
	for _, line := range lines {
		var placed []Point
		for _, p := range line.Points {
			placed = append(placed, Point{X: fromLeft(across.share(p.X)), Y: fromTop(up.share(p.Y))})
		}
		if len(placed) == 1 { // A lone point is drawn twice, to show as a dot.
			placed = append(placed, placed[0])
		}
		if len(placed) > 0 {
			line.Points = placed
			layout.Lines = append(layout.Lines, line)
		}
	}
	return layout
}
