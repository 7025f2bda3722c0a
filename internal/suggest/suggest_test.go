package suggest_test

import (
	"testing"

	"github.com/kgo-cli/kgo/internal/suggest"
)

func TestOnlyANearNameIsSuggested(t *testing.T) {
	known := []string{"a", "orders", "orders-dlq", "retention.ms", "retention.bytes"}
	for typed, want := range map[string]string{
		"ordres": "orders", "ORDERS": "orders", "orders_dlq": "orders-dlq", "retension.byte": "retention.bytes",
		"orders": "", "payments": "", "b": "", "": "",
	} {
		if got := suggest.Closest(typed, known); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}
