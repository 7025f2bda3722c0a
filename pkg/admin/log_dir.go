package admin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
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
	found := each.Of(ctx, a.client, brokers, func(ctx context.Context, to client.Route) (dirs []LogDir, err error) {
		reply, err := wire.CallKmsg[*kmsg.DescribeLogDirsResponse](ctx, a.client, to, wire.Kmsg{Request: &kmsg.DescribeLogDirsRequest{}})
		if err != nil {
			return nil, err
		}
		for _, found := range reply.Dirs {
			dir := LogDir{Path: found.Dir, Err: client.ErrorFor(found.ErrorCode, "")}
			for _, topic := range found.Topics {
				for _, p := range topic.Partitions {
					dir.Logs = append(dir.Logs, Log{client.TopicPartition{Topic: topic.Topic, Partition: p.Partition}, p.Size, p.OffsetLag, p.IsFuture})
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
	})
	results := make([]BrokerLogDirs, len(brokers))
	for i, id := range brokers {
		results[i] = BrokerLogDirs{id, found[id].Value, found[id].Err}
	}
	return results
}

// Replica is one broker's copy of a partition.
type Replica struct {
	client.TopicPartition
	Broker int32
}

// String is Kafka's form, such as orders-3-1.
func (r Replica) String() string { return fmt.Sprintf("%v-%d", r.TopicPartition, r.Broker) }

// Compare orders replicas by broker, then by partition.
func (r Replica) Compare(other Replica) int {
	return cmp.Or(cmp.Compare(r.Broker, other.Broker), r.TopicPartition.Compare(other.TopicPartition))
}

// ChooseLogDirs tells brokers where to create replicas that a reassignment is about to give them. That saves a second copy,
// which Kafka 3.9 can fail for good while the replica is new. Brokers confirm nothing here; MoveLogs does, afterwards.
func (a *Admin) ChooseLogDirs(ctx context.Context, dirs map[Replica]string) {
	each.Once(ctx, slices.Collect(maps.Keys(dirs)), a.askForDirs(dirs))
}

// MoveLogs starts to move replicas to the given directories of their brokers, and returns the failures. It waits for
// a replica that a reassignment has yet to create.
func (a *Admin) MoveLogs(ctx context.Context, dirs map[Replica]string) map[Replica]error {
	failed := errorsOf(each.Retry(ctx, a.client, slices.Collect(maps.Keys(dirs)), a.askForDirs(dirs)))
	maps.DeleteFunc(failed, func(_ Replica, err error) bool { return err == nil })
	return failed
}

func (a *Admin) askForDirs(dirs map[Replica]string) func(context.Context, []Replica, each.Report[Replica, done]) error {
	return func(ctx context.Context, pending []Replica, report each.Report[Replica, done]) error {
		each.Route(pending, func(r Replica) client.Route { return client.BrokerID(r.Broker) }, report, func(to client.Route, replicas []Replica) error {
			reply, err := wire.CallKmsg[*kmsg.AlterReplicaLogDirsResponse](ctx, a.client, to, wire.Kmsg{Request: dirsRequest(replicas, dirs)})
			if err != nil {
				return err
			}
			for _, topic := range reply.Topics {
				for _, p := range topic.Partitions {
					report(Replica{client.TopicPartition{Topic: topic.Topic, Partition: p.Partition}, replicas[0].Broker}, done{}, client.ErrorFor(p.ErrorCode, ""))
				}
			}
			return nil
		})
		return nil
	}
}

func dirsRequest(replicas []Replica, dirs map[Replica]string) *kmsg.AlterReplicaLogDirsRequest {
	byDir := map[string][]client.TopicPartition{}
	for _, replica := range replicas {
		byDir[dirs[replica]] = append(byDir[dirs[replica]], replica.TopicPartition)
	}
	request := &kmsg.AlterReplicaLogDirsRequest{}
	for path, partitions := range byDir {
		request.Dirs = append(request.Dirs, kmsg.AlterReplicaLogDirsRequestDir{Dir: path, Topics: byTopic(partitions, func(name string, ids []int32) kmsg.AlterReplicaLogDirsRequestDirTopic {
			return kmsg.AlterReplicaLogDirsRequestDirTopic{Topic: name, Partitions: ids}
		})})
	}
	return request
}
