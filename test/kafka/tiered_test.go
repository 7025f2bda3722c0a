//go:build kafka

package kafka_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	franz "github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// tieredConfigs make a topic's records leave the brokers' disks for the remote store within seconds.
func tieredConfigs() map[string]string {
	return map[string]string{"remote.storage.enable": "true", "local.retention.ms": "1000", "segment.bytes": "1048576"}
}

// tieredValue is the record at an offset of a tieredTopic: 1,000 bytes that start with the partition and the offset.
func tieredValue(partition, offset int) string {
	place := fmt.Sprintf("%d:%d:", partition, offset)
	return place + strings.Repeat("x", 1000-len(place))
}

// tieredTopic creates a topic with that many records in each partition, all of which only the remote store has.
func tieredTopic(t *testing.T, partitions, records int) (name string) {
	t.Helper()
	needs(t, "3.9")
	name = uniqueTopic(t, admin.NewTopic{
		Name: "tiered", Partitions: int32(partitions), ReplicationFactor: 1, Configs: tieredConfigs(),
	})
	peer := peerClient(t, franz.SeedBrokers(cluster.Addresses...), franz.RecordPartitioner(franz.ManualPartitioner()),
		franz.ProducerBatchMaxBytes(16<<10), franz.ProducerBatchCompression(franz.NoCompression()))
	var all []*franz.Record
	var filled []client.TopicPartition
	for partition := range partitions {
		filled = append(filled, client.TopicPartition{Topic: name, Partition: int32(partition)})
		for offset := range records {
			value := []byte(tieredValue(partition, offset))
			all = append(all, &franz.Record{Topic: name, Partition: int32(partition), Value: value})
		}
	}
	kafkatest.Must(t, peer.ProduceSync(kafkatest.Context(t), all...).FirstErr())
	awaitRemote(t, int64(records), filled...)
	return name
}

// awaitRemote returns when the partitions' leaders have nothing before an offset on their own disks.
func awaitRemote(t *testing.T, before int64, partitions ...client.TopicPartition) {
	t.Helper()
	a := kafkatest.Admin(t, cluster.Addresses)
	kafkatest.Eventually(t, "the segments have moved to the remote store", func() bool {
		starts := a.ListOffsets(t.Context(), admin.EarliestLocalOffset, partitions...)
		return !slices.ContainsFunc(starts, func(start admin.PartitionOffset) bool { return start.Offset < before })
	})
}

// throttleRemoteStore limits what each broker reads from the remote store, until lift is called or the test ends.
// A fetch over the limit gets an empty response without an error.
func throttleRemoteStore(t *testing.T, bytesPerSecond int) (lift func()) {
	t.Helper()
	return configureRemoteStore(t, "remote.log.manager.fetch.max.bytes.per.second", bytesPerSecond)
}

// slowRemoteStore makes the brokers give up on a remote read after a millisecond, as if the store were slow, until
// lift is called or the test ends. Few reads succeed meanwhile.
func slowRemoteStore(t *testing.T) (lift func()) {
	t.Helper()
	return configureRemoteStore(t, "remote.fetch.max.wait.ms", 1)
}

// configureRemoteStore changes a setting of the whole cluster, so tests take turns, across processes too.
func configureRemoteStore(t *testing.T, key string, value int) (lift func()) {
	t.Helper()
	needs(t, "3.9")
	lock, err := os.Create(filepath.Join(cluster.Dir, "brokers", key+".lock"))
	kafkatest.Must(t, err)
	kafkatest.Must(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	a := kafkatest.Admin(t, cluster.Addresses)
	alter := func(change admin.ConfigChange) {
		changes := map[admin.Resource]admin.ConfigChange{{Type: admin.BrokerResource}: change}
		for _, err := range a.AlterConfigs(context.WithoutCancel(t.Context()), changes) {
			t.Fatal(err)
		}
	}
	lift = sync.OnceFunc(func() {
		defer func() { _ = lock.Close() }()
		alter(admin.ConfigChange{Delete: []string{key}})
	})
	t.Cleanup(lift)
	alter(admin.ConfigChange{Set: map[string]string{key: fmt.Sprint(value)}})
	return lift
}
