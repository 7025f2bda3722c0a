//go:build kafka

package kafka_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

var (
	chaosSeed    = flag.Uint64("seed", 1, "of TestChaos's faults")
	chaosFaults  = flag.Int("faults", 4, "the least that TestChaos causes")
	chaosRecords = flag.Int64("records", 200_000, "the least that TestChaos sends")
)

// chaos is a producer under load, on a cluster that loses one broker at a time.
type chaos struct {
	*testing.T
	*produce.Producer
	random *rand.Rand
}

func TestChaos(t *testing.T) {
	needsOwnCluster(t)
	createTopic(t, admin.NewTopic{Name: "chaos", Partitions: 6, ReplicationFactor: 3, Configs: map[string]string{"min.insync.replicas": "2"}})
	t.Cleanup(func() { topics.kgo(t, "--delete --topic chaos").output() })
	config := produce.DefaultConfig(cluster.Addresses...)
	config.BufferMemory = 4 << 20
	c := chaos{t, newProducer(t, config), rand.New(rand.NewPCG(*chaosSeed, 0))}
	groups := c.joinGroups()

	history, loading := kafkatest.NewHistory(), new(sync.WaitGroup)
	faulty, calm := context.WithCancel(t.Context())
	loading.Go(func() { c.load(faulty, history) })
	t.Cleanup(loading.Wait)
	kinds := []func(){c.kill, c.stop, c.pause, c.freeze}
	faults := 0
	for ; faults < *chaosFaults || c.Stats().AcknowledgedRecords < *chaosRecords; faults++ {
		if faults%len(kinds) == 0 {
			c.random.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
		}
		c.awaitProgress()
		kinds[faults%len(kinds)]()
		c.awaitRecovery()
	}
	calm()
	loading.Wait()
	kafkatest.Must(t, c.Close(kafkatest.Context(t)))

	stats := c.Stats()
	kafkatest.Must(t, history.Check(kafkatest.Log(t, cluster.Addresses, "chaos")))
	if stats.FailedRecords > 0 || stats.RetriedBatches == 0 || stats.PeakBuffered > config.BufferMemory {
		t.Errorf("%+v", stats)
	}
	t.Logf("%d records through %d faults, with %d batches sent again", stats.AcknowledgedRecords, faults, stats.RetriedBatches)
	for name, deliveries := range groups {
		deliveries.Await(int(stats.AcknowledgedRecords))
		_, repeats := deliveries.Counts()
		t.Logf("the group %s got them all, with %d repeats since a commit", name, repeats)
	}
}

func (c chaos) joinGroups() map[string]*kafkatest.Deliveries {
	groups := map[string]*kafkatest.Deliveries{}
	for name, protocol := range map[string]consume.Protocol{"classic": consume.ClassicProtocol, "consumer": consume.ConsumerProtocol} {
		config := memberConfig("chaos-" + name)
		if config.Protocol = protocol; protocol == consume.ClassicProtocol || cluster.Version >= "4" {
			groups[config.Group] = kafkatest.NewDeliveries(c)
			groups[config.Group].Join(config, "chaos")
			groups[config.Group].Join(config, "chaos")
		}
	}
	return groups
}

// load spreads the records over the time that the faults are expected to take, and goes on while they last.
func (c chaos) load(faulty context.Context, history *kafkatest.History) {
	const tick, faultTime = 10 * time.Millisecond, 12 * time.Second
	burst, ticks := max(*chaosRecords/int64(*chaosFaults)/int64(faultTime/tick), 1), time.Tick(tick)
	for sent := int64(0); faulty.Err() == nil; sent++ {
		if history.Send(c.Context(), c.Producer, produce.Record{Topic: "chaos", Value: make([]byte, 80)}); sent%burst == 0 {
			<-ticks
		}
	}
}

func (c chaos) awaitProgress() {
	before := c.Stats().AcknowledgedRecords
	kafkatest.Eventually(c, "records are acknowledged", func() bool { return c.Stats().AcknowledgedRecords > before+1000 })
}

// awaitRecovery asks the controller first, by an election: a broker that has just woken still describes the healthy cluster that it last saw.
func (c chaos) awaitRecovery() {
	kafkatest.Eventually(c, "the preferred leaders are back", func() bool {
		return election.kgo(c.T, "--election-type preferred --all-topic-partitions").exit() == 0
	})
	overview.kgo(c.T, "--assert healthy --assert brokers==3 --wait 2m").output()
}

// awaitSuccessors returns when another broker says that the victim leads nothing.
func (c chaos) awaitSuccessors(victim int) {
	config := kafkatest.Config(cluster.Addresses[:1])
	config.RequestTimeout, config.DialTimeout = time.Second, time.Second
	probe := kafkatest.Client(c, config)
	kafkatest.Eventually(c, "the leaders have moved", func() bool {
		metadata, err := probe.Metadata(c.Context(), client.MetadataQuery{Topics: []string{"chaos"}})
		return err == nil && !slices.ContainsFunc(metadata.Topic("chaos").Partitions, func(p client.PartitionMetadata) bool { return int(p.Leader) == victim })
	})
}

func (c chaos) kill() { c.end(1+c.random.IntN(3), syscall.SIGKILL) }
func (c chaos) stop() { c.end(2+c.random.IntN(2), syscall.SIGTERM) }

// end waits for no successors of broker 1, which is also the only controller.
func (c chaos) end(victim int, signal syscall.Signal) {
	c.Log("broker", victim, signal)
	endBroker(c.T, victim, signal)
	defer restartBroker(c.T, victim)
	if victim != 1 {
		c.awaitSuccessors(victim)
		c.awaitProgress()
	}
}

// pause lets a broker wake as a deposed leader, with requests in its sockets.
func (c chaos) pause() {
	victim := 2 + c.random.IntN(2)
	c.Log("broker", victim, "paused until it is replaced")
	defer pauseBroker(c.T, victim)()
	c.awaitSuccessors(victim)
}

func (c chaos) freeze() {
	victim, length := 1+c.random.IntN(3), time.Duration(500+c.random.IntN(2500))*time.Millisecond
	c.Log("broker", victim, "paused for", length)
	defer pauseBroker(c.T, victim)()
	<-time.After(length)
}
