package perf

import "testing"

func TestTheLedgerFindsPlantedBreaches(t *testing.T) {
	for _, c := range []struct {
		turns []int64
		want  Delivery
	}{
		{[]int64{0, 1, 2}, Delivery{Received: 3}},
		{[]int64{0, 1, 2, 4}, Delivery{Received: 4}},
		{[]int64{0, 2}, Delivery{Received: 2, Lost: 1}},
		{[]int64{0, 1, 1, 2}, Delivery{Received: 3, Duplicated: 1}},
		{[]int64{0, 2, 1}, Delivery{Received: 3, OutOfOrder: 1}},
		{[]int64{0, 1, 2, 3}, Delivery{Received: 4, Unexpected: 1}},
	} {
		var l ledger
		l.failed.add(3)
		l.unknown.add(4)
		for _, turn := range c.turns {
			l.receive(0, turn)
		}
		if got := l.close(5); got != c.want {
			t.Errorf("%v: got %+v, want %+v", c.turns, got, c.want)
		}
	}
}
