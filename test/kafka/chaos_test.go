//go:build kafka

package kafka_test

import (
	"context"
	"flag"
	"maps"
	"math/rand/v2"
	"sync"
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
	chaosFaults  = flag.Int("faults", 6, "the least that TestChaos causes")
	chaosRecords = flag.Int64("records", 200_000, "the least that TestChaos sends")
)

const (
	chaosTopic      = "chaos"
	chaosPartitions = 6
	// chaosRecordBytes is about what one of the load's records takes in a batch.
	chaosRecordBytes = 100
	// faultTime is about how long a fault takes, with its recovery.
	faultTime = 20 * time.Second
)

// chaos is a producer under load, and groups that read its records, on a cluster that loses one broker at a time.
type chaos struct {
	*testing.T
	random *rand.Rand
	// user is whom all clients under test sign in as. It is nil in a plain run, which has only the brokers' faults.
	user      *restrictedUser
	throttles throttleCounts

	producer *produce.Producer
	history  *kafkatest.History
	ends     acknowledgedEnds
	// calm is closed when the faults are over, and busy counts the work that goes on until then.
	calm chan struct{}
	busy sync.WaitGroup
}

// TestChaos is the long run. Under -short, and before Kafka 3.9, it is a plain one.
func TestChaos(t *testing.T) {
	needsOwnCluster(t)
	c := &chaos{T: t, random: rand.New(rand.NewPCG(*chaosSeed, 0)), calm: make(chan struct{})}
	configs := map[string]string{}
	if !testing.Short() && cluster.Version >= "3.9" {
		c.signIn()
		configs = tieredConfigs()
		configs["segment.ms"] = "5000"
	}
	c.createTopic(chaosTopic, chaosPartitions, configs)
	calmDown := sync.OnceFunc(func() {
		close(c.calm)
		c.busy.Wait()
	})
	defer calmDown()

	verdicts := []func(){c.startLoad(), c.startGroups()}
	conditions := []condition{unchanged}
	if c.user != nil {
		verdicts = append(verdicts, c.startTransactions(), c.startJobs())
		conditions = c.conditions()
	}
	c.causeFaults(conditions)
	calmDown()
	for _, verdict := range verdicts {
		verdict()
	}
}

// causeFaults has each fault of a broker happen under one of the conditions.
func (c *chaos) causeFaults(conditions []condition) {
	nextFault := shuffled(c.random, c.brokerFaults())
	nextCondition := shuffled(c.random, conditions)
	faults := 0
	for ; !c.Failed() && (faults < *chaosFaults || c.acknowledged() < *chaosRecords); faults++ {
		c.awaitProgress()
		lift := nextCondition()()
		nextFault()()
		c.awaitRecovery()
		lift()
	}
	c.Log(faults, "faults")
}

// shuffled deals all the items before any comes again.
func shuffled[T any](random *rand.Rand, items []T) (next func() T) {
	var order []int
	return func() T {
		if len(order) == 0 {
			order = random.Perm(len(items))
		}
		item := items[order[0]]
		order = order[1:]
		return item
	}
}

// createTopic returns what it created. The topic is deleted when the test ends.
func (c *chaos) createTopic(name string, partitions int32, configs map[string]string) admin.NewTopic {
	topic := admin.NewTopic{Name: name, Partitions: partitions, ReplicationFactor: 3}
	topic.Configs = map[string]string{"min.insync.replicas": "2"}
	maps.Copy(topic.Configs, configs)
	createTopic(c.T, topic)
	a := kafkatest.Admin(c, cluster.Addresses)
	c.Cleanup(func() { _ = a.DeleteTopics(context.WithoutCancel(c.Context()), name) })
	if c.user != nil {
		c.user.allow("topic", name, "Read", "Write")
	}
	return topic
}

func (c *chaos) clientConfig() client.Config {
	if c.user == nil {
		return client.DefaultConfig(cluster.Addresses...)
	}
	config := c.user.config
	config.Hooks.OnThrottle = c.throttles.add
	return config
}

func (c *chaos) producerConfig() produce.Config {
	config := produce.DefaultConfig()
	config.Client = c.clientConfig()
	config.BufferMemory = 4 << 20
	return config
}

// memberConfig has the member fetch from a replica in its rack, which is a follower for many partitions.
func (c *chaos) memberConfig(group, rack string) consume.Config {
	config := memberConfig(group)
	config.Client = c.clientConfig()
	config.Rack = rack
	config.CreateTopics = false // Brokers would refuse this user a topic that is just being made again.
	return config
}

func (c *chaos) isCalm() bool {
	select {
	case <-c.calm:
		return true
	default:
		return false
	}
}

func (c *chaos) acknowledged() int64 { return c.producer.Stats().AcknowledgedRecords }

// recordsPerSecond spreads the records over the time that the faults are expected to take.
func recordsPerSecond() float64 {
	return max(float64(*chaosRecords)/float64(*chaosFaults)/faultTime.Seconds(), 1000)
}

func (c *chaos) startLoad() (verdict func()) {
	config := c.producerConfig()
	c.producer = newProducer(c.T, config)
	c.history = kafkatest.NewHistory()
	c.busy.Go(c.load)
	return func() {
		kafkatest.Must(c, c.producer.Close(kafkatest.Context(c)))
		kafkatest.Must(c, c.history.Check(kafkatest.Log(c, cluster.Addresses, chaosTopic)))
		stats := c.producer.Stats()
		if stats.FailedRecords > 0 || stats.RetriedBatches == 0 || stats.PeakBuffered > config.BufferMemory {
			c.Errorf("%+v", stats)
		}
		c.Logf("%d records, with %d batches sent again", stats.AcknowledgedRecords, stats.RetriedBatches)
	}
}

func (c *chaos) load() {
	const ticksPerSecond = 100
	done := func(result produce.Result) {
		c.history.Log(result)
		c.ends.add(result)
	}
	for ticks := time.Tick(time.Second / ticksPerSecond); !c.isCalm(); <-ticks {
		for range int(recordsPerSecond() / ticksPerSecond) {
			record := c.history.Next(produce.Record{Topic: chaosTopic, Value: make([]byte, 80)})
			if err := c.producer.Send(c.Context(), record, done); err != nil {
				c.Error(err)
				return
			}
		}
	}
}

func (c *chaos) startGroups() (verdict func()) {
	groups := map[string]*kafkatest.Deliveries{}
	var members []*kafkatest.Reader
	for name, protocol := range groupProtocols() {
		groups[name] = kafkatest.NewDeliveries(c)
		for _, rack := range []string{"a", "b"} {
			config := c.memberConfig("chaos-"+name, rack)
			config.Protocol = protocol
			members = append(members, groups[name].Join(config, chaosTopic))
		}
	}
	return func() {
		for _, member := range members {
			if member.Ended() {
				c.Error("a member gave up:", member.Stop())
			}
		}
		for name, deliveries := range groups {
			deliveries.Await(int(c.acknowledged()))
			_, repeats := deliveries.Counts()
			c.Logf("the %s group got them all, with %d repeats since a commit", name, repeats)
		}
	}
}

// groupProtocols has those that the brokers know, by their value of group.protocol.
func groupProtocols() map[string]consume.Protocol {
	protocols := map[string]consume.Protocol{"classic": consume.ClassicProtocol}
	if cluster.Version >= "4" {
		protocols["consumer"] = consume.ConsumerProtocol
	}
	return protocols
}
