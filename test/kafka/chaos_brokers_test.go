//go:build kafka

package kafka_test

import (
	"slices"
	"syscall"
	"time"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

// brokerFaults each take one broker away, and bring it back.
func (c *chaos) brokerFaults() []func() { return []func(){c.kill, c.stop, c.pause, c.freeze} }

func (c *chaos) awaitProgress() {
	before := c.acknowledged()
	kafkatest.Eventually(c, "records are acknowledged", func() bool { return c.acknowledged() > before+1000 })
}

// awaitRecovery asks the controller first, by an election: a broker that has just woken still describes the
// healthy cluster that it last saw.
func (c *chaos) awaitRecovery() {
	kafkatest.Eventually(c, "the preferred leaders are back", func() bool {
		return election.kgo(c.T, "--election-type preferred --all-topic-partitions").exit() == 0
	})
	overview.kgo(c.T, "--assert healthy --assert brokers==3 --wait 2m").output()
}

// awaitSuccessors returns when another broker says that the victim leads nothing.
func (c *chaos) awaitSuccessors(victim int) {
	config := kafkatest.Config(cluster.Addresses[:1])
	config.RequestTimeout = time.Second
	config.DialTimeout = time.Second
	isLed := func(p client.PartitionMetadata) bool { return int(p.Leader) == victim }
	probe := kafkatest.Client(c, config)
	kafkatest.Eventually(c, "the leaders have moved", func() bool {
		metadata, err := probe.Metadata(c.Context(), client.MetadataQuery{Topics: []string{chaosTopic}})
		return err == nil && !slices.ContainsFunc(metadata.Topic(chaosTopic).Partitions, isLed)
	})
}

func (c *chaos) kill() { c.end(1+c.random.IntN(3), syscall.SIGKILL) }
func (c *chaos) stop() { c.end(2+c.random.IntN(2), syscall.SIGTERM) }

// end waits for no successors of broker 1, which is also the only controller.
func (c *chaos) end(victim int, signal syscall.Signal) {
	c.Log("broker", victim, signal)
	endBroker(c.T, victim, signal)
	defer restartBroker(c.T, victim)
	if victim != 1 {
		c.awaitSuccessors(victim)
		c.awaitProgress()
	}
}

// pause lets a broker wake as a deposed leader, with requests in its sockets.
func (c *chaos) pause() {
	victim := 2 + c.random.IntN(2)
	c.Log("broker", victim, "paused until it is replaced")
	defer pauseBroker(c.T, victim)()
	c.awaitSuccessors(victim)
}

func (c *chaos) freeze() {
	victim := 1 + c.random.IntN(3)
	length := time.Duration(500+c.random.IntN(2500)) * time.Millisecond
	c.Log("broker", victim, "paused for", length)
	defer pauseBroker(c.T, victim)()
	<-time.After(length)
}
