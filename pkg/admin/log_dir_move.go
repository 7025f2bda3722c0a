package admin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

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

// ChooseLogDirs tells brokers where to create replicas that a reassignment is about to give them. That saves a
// second copy, which Kafka 3.9 can fail for good while the replica is new. Brokers confirm nothing here; MoveLogs
// does, afterwards.
func (a *Admin) ChooseLogDirs(ctx context.Context, dirs map[Replica]string) {
	if a.dryRun {
		return
	}
	each.Once(ctx, slices.Collect(maps.Keys(dirs)), a.askForDirs(dirs))
}

// MoveLogs starts to move replicas to the given directories of their brokers, and returns the failures. It waits for
// a replica that a reassignment has yet to create.
func (a *Admin) MoveLogs(ctx context.Context, dirs map[Replica]string) map[Replica]error {
	if a.dryRun {
		return a.checkMoveLogs(ctx, dirs)
	}
	failed := errorsOf(each.Retry(ctx, a.client, slices.Collect(maps.Keys(dirs)), a.askForDirs(dirs)))
	maps.DeleteFunc(failed, func(_ Replica, err error) bool { return err == nil })
	return failed
}

type replicaReport = each.Report[Replica, done]

func (r Replica) route() client.Route { return client.BrokerID(r.Broker) }

func (a *Admin) askForDirs(dirs map[Replica]string) func(context.Context, []Replica, replicaReport) error {
	return func(ctx context.Context, pending []Replica, report replicaReport) error {
		each.Route(pending, Replica.route, report, func(to client.Route, replicas []Replica) error {
			reply, err := call[*kmsg.AlterReplicaLogDirsResponse](ctx, a, to, dirsRequest(replicas, dirs))
			if err != nil {
				return err
			}
			for _, topic := range reply.Topics {
				for _, p := range topic.Partitions {
					tp := partitionOf(topic.Topic, p.Partition)
					// A directory that is offline stays so until its broker restarts.
					err := finalIf(client.ErrorFor(p.ErrorCode, ""), kafka.KafkaStorageError)
					report(Replica{TopicPartition: tp, Broker: replicas[0].Broker}, done{}, err)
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
		topics := byTopic(partitions, func(name string, ids []int32) kmsg.AlterReplicaLogDirsRequestDirTopic {
			return kmsg.AlterReplicaLogDirsRequestDirTopic{Topic: name, Partitions: ids}
		})
		request.Dirs = append(request.Dirs, kmsg.AlterReplicaLogDirsRequestDir{Dir: path, Topics: topics})
	}
	return request
}
