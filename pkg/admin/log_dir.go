package admin

import (
	"cmp"
	"context"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// BrokerLogDirs is one broker's log directories, by path, or says in Err why they cannot be read.
type BrokerLogDirs struct {
	Broker int32
	Dirs   []LogDir
	Err    error
}

// LogDir is one directory. Err is set if it is offline.
type LogDir struct {
	Path string
	Logs []Log // sorted
	Err  error
}

// Log is one replica on disk.
type Log struct {
	client.TopicPartition
	Bytes, OffsetLag int64
	// Future is true for a copy that will replace the broker's replica in another directory.
	Future bool
}

// DescribeLogDirs returns one result for each broker, in their order.
func (a *Admin) DescribeLogDirs(ctx context.Context, brokers ...int32) []BrokerLogDirs {
	found := each.Of(ctx, a.client, brokers, a.logDirsOf)
	results := make([]BrokerLogDirs, len(brokers))
	for i, id := range brokers {
		results[i] = BrokerLogDirs{Broker: id, Dirs: found[id].Value, Err: found[id].Err}
	}
	return results
}

func (a *Admin) logDirsOf(ctx context.Context, broker client.Route) (dirs []LogDir, err error) {
	reply, err := call[*kmsg.DescribeLogDirsResponse](ctx, a, broker, &kmsg.DescribeLogDirsRequest{})
	if err != nil {
		return nil, err
	}
	for _, found := range reply.Dirs {
		dir := LogDir{Path: found.Dir, Err: client.ErrorFor(found.ErrorCode, "")}
		for _, topic := range found.Topics {
			for _, p := range topic.Partitions {
				tp := partitionOf(topic.Topic, p.Partition)
				log := Log{TopicPartition: tp, Bytes: p.Size, OffsetLag: p.OffsetLag, Future: p.IsFuture}
				dir.Logs = append(dir.Logs, log)
			}
		}
		slices.SortFunc(dir.Logs, func(a, b Log) int { return a.Compare(b.TopicPartition) })
		dirs = append(dirs, dir)
	}
	slices.SortFunc(dirs, func(a, b LogDir) int { return cmp.Compare(a.Path, b.Path) })
	if len(dirs) == 0 { // That is how older brokers refuse.
		reply.ErrorCode = cmp.Or(reply.ErrorCode, int16(kafka.ClusterAuthorizationFailed))
	}
	return dirs, client.ErrorFor(reply.ErrorCode, "")
}
