// Package move is what copy, backup and restore share: a source of record batches, the records that are selected of it,
// and the pump that takes them to a target from checkpoint to checkpoint.
//
// It works on whole batches, where package pipeline works on records, so that most are never decompressed.
package move

import (
	"context"
	"errors"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// Source is a cluster or a backup, with the topics that were asked for. It shows committed records only.
type Source interface {
	// Describe fails if there is no such topic.
	Describe(ctx context.Context) (Catalog, error)
	// Locate returns the offset of a place in each partition.
	Locate(ctx context.Context, at Place, partitions []client.TopicPartition) (Offsets, error)
	// Read starts a reader, which the caller must close.
	Read(ctx context.Context, from Offsets, until Place) (Reader, error)
	// Commits returns a group's offsets, which are none if there is no such group.
	Commits(ctx context.Context, group string) (Offsets, error)
}

// Reader reads partitions, each in its order.
type Reader interface {
	// Poll returns batches that are valid until the next call. It waits only briefly, and may return none.
	// At the end of all partitions the error is [ErrEnd].
	Poll(ctx context.Context) ([]consume.Batch, error)
	// Positions are past all that Poll has returned, and past the markers and gaps behind that.
	Positions() Offsets
	Close()
}

var (
	// ErrEnd is not io.EOF, which the error of a broken connection may wrap.
	ErrEnd = errors.New("the end of the source")
	// ErrOvertaken says that retention has passed a reader. [Progress.Resume] counts the loss.
	ErrOvertaken = errors.New("retention has removed records before they were read")
)

// Offsets has one offset for each partition.
type Offsets = map[client.TopicPartition]int64

// Place is a time in milliseconds since 1970, or one of the constants. A time stands for a partition's first record
// that is no older, or else for its end.
type Place int64

// The places that are not times.
const (
	// End is before the first open transaction.
	End Place = -1 - iota
	Start
	// HighWatermark is the end with the records that an open transaction hides.
	HighWatermark
	// Never is for a reader that follows its partitions.
	Never
)

// At is the place of a time.
func At(t time.Time) Place { return Place(max(t.UnixMilli(), 0)) }

// Catalog describes a source.
type Catalog struct {
	ClusterID string
	// Stored is true of a backup, whose topics may since have been deleted.
	Stored bool
	Topics []Topic // by name
}

// Topic describes one of a source's topics.
type Topic struct {
	Name string `json:"name"`
	// ID is empty before Kafka 2.8.
	ID                string `json:"id"`
	Partitions        int32  `json:"partitions"`
	ReplicationFactor int16  `json:"replicationFactor"`
	// Settings are the topic's own, and those that decide what it keeps if it inherits them from its brokers.
	// They are nil if the cluster does not tell.
	Settings map[string]string `json:"settings"`
}

// List returns the topic's partitions in order.
func (t Topic) List() []client.TopicPartition {
	partitions := make([]client.TopicPartition, t.Partitions)
	for i := range partitions {
		partitions[i] = client.TopicPartition{Topic: t.Name, Partition: int32(i)}
	}
	return partitions
}

// Partitions returns those of all topics in order.
func (c Catalog) Partitions() (partitions []client.TopicPartition) {
	for _, topic := range c.Topics {
		partitions = append(partitions, topic.List()...)
	}
	return partitions
}

// IDText is empty for a topic without an id.
func IDText(id client.TopicID) string {
	if id == (client.TopicID{}) {
		return ""
	}
	return id.String()
}
