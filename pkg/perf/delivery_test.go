package perf

import "testing"

func TestTheDeliveryCheckFindsPlantedBreaches(t *testing.T) {
	for _, c := range []struct {
		turns []int64
		want  Delivery
	}{
		{turns: []int64{0, 1, 2}, want: Delivery{Received: 3}},
		{turns: []int64{0, 1, 2, 4}, want: Delivery{Received: 4}},
		{turns: []int64{0, 2}, want: Delivery{Received: 2, Lost: 1}},
		{turns: []int64{0, 1, 1, 2}, want: Delivery{Received: 3, Duplicated: 1}},
		{turns: []int64{0, 2, 1}, want: Delivery{Received: 3, OutOfOrder: 1}},
		{turns: []int64{0, 1, 2, 3}, want: Delivery{Received: 4, Unexpected: 1}},
	} {
		var check deliveryCheck
		check.failed.add(3)
		check.unknown.add(4)
		for _, turn := range c.turns {
			check.receive(0, turn)
		}
		if got := check.judge(5); got != c.want {
			t.Errorf("%v: got %+v, want %+v", c.turns, got, c.want)
		}
	}
}
