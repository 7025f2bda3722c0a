package perf

import (
	"maps"
	"slices"
)

// Span says from when to when a record is timed.
type Span string

// The spans. Those from the plan need a target rate.
const (
	PlanToReceipt Span = "end_to_end_from_planned_send"
	SendToReceipt Span = "end_to_end_from_actual_send"
	PlanToAck     Span = "from_planned_send"
	SendToAck     Span = "from_actual_send"
)

func spanOrder() [4]Span { return [...]Span{PlanToReceipt, SendToReceipt, PlanToAck, SendToAck} }

// Spans has the latencies that were taken.
type Spans map[Span]Latencies

// Order lists them with the one that hides least first.
func (s Spans) Order() []Span {
	order := spanOrder()
	return slices.DeleteFunc(order[:], func(span Span) bool { return s[span].Count() == 0 })
}

// Leading is the first of [Spans.Order]. It is empty if there is none.
func (s Spans) Leading() Span { return append(s.Order(), "")[0] }

func sumSpans(all ...Spans) Spans {
	parts := map[Span][]Latencies{}
	for _, spans := range all {
		for span, latencies := range spans {
			parts[span] = append(parts[span], latencies)
		}
	}
	total := Spans{}
	for span := range maps.Keys(parts) {
		total[span] = parts[span][0]
		if len(parts[span]) > 1 {
			total[span] = sum(parts[span]...)
		}
	}
	return total
}
