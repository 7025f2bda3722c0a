package errcode_test

import (
	"fmt"
	"testing"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/errcode"
)

// The real-Kafka suite compares the whole table with Java's.
func TestCodesAtTheEdgesOfTheTable(t *testing.T) {
	const errors = "org.apache.kafka.common.errors."
	for code, want := range map[kafka.Error]string{
		-1:    "UNKNOWN_SERVER_ERROR " + errors + "UnknownServerException false",
		2:     "CORRUPT_MESSAGE " + errors + "CorruptRecordException true",
		87:    "INVALID_RECORD org.apache.kafka.common.InvalidRecordException false",
		133:   "SHARE_SESSION_LIMIT_REACHED " + errors + "ShareSessionLimitReachedException true",
		-2:    "Kafka error code -2 " + errors + "UnknownServerException false",
		32767: "Kafka error code 32767 " + errors + "UnknownServerException false",
	} {
		got := fmt.Sprint(errcode.Describe(code), " ", errcode.Exception(code), " ", errcode.Retriable(code))
		if got != want {
			t.Errorf("code %d: got %s, want %s", int(code), got, want)
		}
	}
}
