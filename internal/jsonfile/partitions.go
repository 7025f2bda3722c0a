package jsonfile

import (
	"errors"
	"fmt"

	"github.com/kgo-cli/kgo/pkg/client"
)

// Partition is how the Java tools' files name a partition. The entries of [Partitions] embed it.
type Partition struct {
	Topic     string `json:"topic"`
	Partition *int32 `json:"partition"`
}

func (p Partition) named() Partition { return p }

// Partitions is [List] for entries that each name a partition. It refuses one that does not, or that repeats another.
func Partitions[E interface{ named() Partition }](take func(client.TopicPartition, E) error) Field {
	seen := map[client.TopicPartition]bool{}
	return List(func(entry E) error {
		p := entry.named()
		if p.Topic == "" || p.Partition == nil || *p.Partition < 0 {
			return fmt.Errorf(`entry %d needs a "topic", and a "partition" from 0 up`, len(seen)+1)
		}
		tp := client.TopicPartition{Topic: p.Topic, Partition: *p.Partition}
		if seen[tp] {
			return fmt.Errorf("it contains duplicate topic partitions: %v", tp)
		}
		seen[tp] = true
		return take(tp, entry)
	})
}

// ErrNoPartitions is the error of a file that names none.
var ErrNoPartitions = errors.New(`the list of "partitions" is missing or empty`)

// ReadPartitions reads a file's list of "partitions", and keeps what value makes of each entry.
func ReadPartitions[E interface{ named() Partition }, V any](
	path string, value func(client.TopicPartition, E) (V, error),
) (map[client.TopicPartition]V, error) {
	values := map[client.TopicPartition]V{}
	take := func(tp client.TopicPartition, entry E) (err error) {
		values[tp], err = value(tp, entry)
		return err
	}
	err := Read(path, Fields{"partitions": Partitions(take)}, func() error {
		if len(values) == 0 {
			return ErrNoPartitions
		}
		return nil
	})
	return values, err
}
