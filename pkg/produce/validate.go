package produce

import (
	"errors"
	"fmt"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/pkg/client"
)

// checkRecord refuses what no broker would store.
func checkRecord(r *Record) error {
	if !r.Timestamp.IsZero() && r.Timestamp.Unix() < 0 {
		return errors.New("a record's timestamp cannot be before 1970")
	}
	return nil
}

// checkSize refuses a record that would not fit even in a batch of its own.
func (p *Producer) checkSize(r *pendingRecord) error {
	const mostOverhead = record.HeaderSize + 16 + entrySize
	if r.size+mostOverhead <= min(p.config.MaxRequestSize, p.config.BufferMemory) {
		return nil
	}
	switch size := record.SizeAlone(r.size); {
	case size > p.config.MaxRequestSize:
		return tooLarge(size, "max.request.size", p.config.MaxRequestSize)
	case size+entrySize > p.config.BufferMemory:
		return tooLarge(size+entrySize, "buffer.memory", p.config.BufferMemory)
	default:
		return nil
	}
}

func tooLarge(size int, property string, limit int) error {
	message := fmt.Sprintf("the record takes %d bytes, and %s is %d", size, property, limit)
	return &client.Error{Code: kafka.MessageSizeTooLarge, Message: message}
}

// checkTopicName applies Kafka's rule without a request, so a bad name fails even while no broker can be reached.
func checkTopicName(name string) error {
	const (
		maxLength = 249
		legal     = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	)
	switch {
	case name == "" || len(name) > maxLength:
		message := fmt.Sprintf("a topic's name must have 1 to %d characters", maxLength)
		return &client.Error{Code: kafka.InvalidTopic, Message: message}
	case name == "." || name == ".." || strings.Trim(name, legal) != "":
		return fmt.Errorf("topic %q: %w", name, &client.Error{Code: kafka.InvalidTopic})
	default:
		return nil
	}
}
