package perf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// A sample is far larger than any batch, so that no batch holds a record twice unless the topic is small.
const (
	sampleRecords = 200_000
	sampleBytes   = 64 << 20
)

// Sample is the keys and values of real records, for [Payload.Sample]. A nil one is null.
type Sample struct {
	Topic        string
	Keys, Values [][]byte
}

// Bytes is the size of its keys and values.
func (s *Sample) Bytes() (total int64) {
	for i, value := range s.Values {
		total += int64(len(s.Keys[i]) + len(value))
	}
	return total
}

// ReadSample takes up to 200,000 records or 64 MiB from the newest of a topic, in equal shares from its partitions. It
// joins no group, commits nothing and creates no topic. A topic without records is an error.
func ReadSample(ctx context.Context, config consume.Config, topic string) (*Sample, error) {
	config.Group = ""
	config.CreateTopics = false
	config.Reset = consume.Beginning()
	config.Until = consume.Position{}
	s := &sampler{Sample: Sample{Topic: topic}, config: config, taken: map[client.TopicPartition]int{}}
	s.quota.watch(&s.config.Client)
	if err := s.take(ctx); err != nil {
		return nil, fmt.Errorf("sampling topic %s: %w", topic, err)
	}
	return &s.Sample, nil
}

type sampler struct {
	Sample
	config       consume.Config
	quota        throttling
	starts, ends map[client.TopicPartition]int64 // of the partitions that have records
	taken        map[client.TopicPartition]int   // bytes
	size         int
}

func (s *sampler) isFull() bool { return s.size >= sampleBytes || len(s.Values) >= sampleRecords }

func (s *sampler) take(ctx context.Context) error {
	if err := s.findRecords(ctx); err != nil {
		return err
	}
	// The newest offsets may be aborted records or markers, or be compacted away. So it looks further back if need be.
	for back := int64(max(sampleRecords/max(len(s.ends), 1), 1)); len(s.Values) == 0; back *= 16 {
		whole, err := s.readNewest(ctx, back)
		if err != nil {
			return err
		}
		if whole && len(s.Values) == 0 {
			return errors.New("it has no records")
		}
	}
	return nil
}

func (s *sampler) findRecords(ctx context.Context) error {
	cluster, err := client.New(s.config.Client)
	if err != nil {
		return err
	}
	defer cluster.Close()
	a := admin.New(cluster)
	found := a.DescribeTopics(ctx, admin.TopicQuery{Names: []string{s.Topic}, WithoutConfigs: true})[0]
	if found.Err != nil {
		return found.Err
	}
	var partitions []client.TopicPartition
	for id := range found.Partitions {
		partitions = append(partitions, client.TopicPartition{Topic: s.Topic, Partition: int32(id)})
	}
	s.ends, err = endOffsets(ctx, cluster, partitions, s.config.ReadCommitted)
	if err != nil {
		return err
	}
	s.starts = map[client.TopicPartition]int64{}
	for _, start := range a.ListOffsets(ctx, admin.EarliestOffset, partitions...) {
		if start.Err != nil {
			return start.Err
		}
		s.starts[start.TopicPartition] = start.Offset
		if start.Offset >= s.ends[start.TopicPartition] {
			delete(s.ends, start.TopicPartition)
		}
	}
	return nil
}

// readNewest starts that many offsets before each end. It reports whether that was the start of every partition.
func (s *sampler) readNewest(ctx context.Context, back int64) (whole bool, err error) {
	if len(s.ends) == 0 {
		return true, nil
	}
	consumer, err := consume.New(s.config)
	if err != nil {
		return false, err
	}
	defer func() { _ = consumer.Close(ctx) }() // It has nothing to commit.
	wanted := maps.Clone(s.ends)
	if err := consumer.Assign(slices.Collect(maps.Keys(wanted))...); err != nil {
		return false, err
	}
	whole = true
	for partition, end := range wanted {
		whole = whole && end-back <= s.starts[partition]
		if err := consumer.Seek(consume.AtOffset(max(end-back, s.starts[partition])), partition); err != nil {
			return false, err
		}
	}
	for behind(consumer, wanted) && !s.isFull() {
		records, err := pollExpected(ctx, consumer, s.config.Client.APITimeout, &s.quota)
		if err != nil {
			return false, err
		}
		for _, full := range s.add(records, wanted) {
			if err := consumer.Pause(full); err != nil {
				return false, err
			}
		}
	}
	return whole, nil
}

// add returns the partitions that have given their share, and takes them out of wanted.
func (s *sampler) add(records []consume.Record, wanted map[client.TopicPartition]int64) (full []client.TopicPartition) {
	for _, record := range records {
		partition := record.TopicPartition
		if record.Offset >= wanted[partition] || s.isFull() {
			continue
		}
		s.Keys = append(s.Keys, bytes.Clone(record.Key))
		s.Values = append(s.Values, bytes.Clone(record.Value))
		size := len(record.Key) + len(record.Value)
		s.size += size
		s.taken[partition] += size
		if s.taken[partition] >= sampleBytes/len(s.ends) {
			full = append(full, partition)
			delete(wanted, partition)
		}
	}
	return full
}
