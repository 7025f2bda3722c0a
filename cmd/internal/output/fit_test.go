package output

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

func TestANarrowTerminalGetsTheSameColumnsAboveAndWrappedCells(t *testing.T) {
	table := NewTable("GROUP", "CURRENT-OFFSET", "CONSUMER-ID")
	table.Add("billing", "1200", "consumer-billing-1-7d1c2f0e")
	table.Add("billing", "97", "-")
	want := `GROUP: billing
┌──────────┬───────────────────┐
│ CURRENT- │ CONSUMER-ID       │
│ OFFSET   │                   │
├──────────┼───────────────────┤
│ 1200     │ consumer-billing- │
│          │ 1-7d1c2f0e        │
│ 97       │ -                 │
└──────────┴───────────────────┘
`
	if got := table.grid().fitted(33); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestAFittedTableLosesNothingAndItsFrameFits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	letters := []rune("abc, -字")
	for range 300 {
		titles := []string{"ONE", "TWO-PARTS", "THREE", "FOUR", "FIVE"}[:1+random.IntN(5)]
		table := NewTable(titles...)
		written := 0
		for row := range 2 + random.IntN(3) {
			cells := slices.Repeat([]string{Number(row)}, len(titles))
			for i := range cells {
				for range random.IntN(60) {
					cells[i] += string(letters[random.IntN(len(letters))])
				}
				written += strings.Count(cells[i], "字")
			}
			table.Add(cells...)
		}
		width := 30 + random.IntN(90)
		got := table.grid().fitted(width)
		if strings.Count(got, "字") != written {
			t.Fatalf("text is lost in\n%s", got)
		}
		for line := range strings.SplitSeq(got, "\n") {
			if strings.HasPrefix(line, "│") && twwidth.Width(line) > width {
				t.Fatalf("wider than %d:\n%s", width, got)
			}
		}
	}
}
