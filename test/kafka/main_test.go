//go:build kafka

// Package kafka_test holds kgo against real brokers and the Java tools.
package kafka_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/realkafka"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// cluster is shared, because brokers take long to start. Tests that stop a broker or read all topics call
// needsOwnCluster and not t.Parallel, and so run alone.
var cluster *realkafka.Cluster

func TestMain(m *testing.M) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if dir := os.Getenv("KAFKA_CLUSTER"); dir != "" {
		cluster, err = realkafka.Attach(ctx, dir)
	} else {
		cluster, err = realkafka.StartSuite(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	undo := context.AfterFunc(ctx, func() { log.Fatal(errors.Join(ctx.Err(), cluster.Stop())) })
	code := 1
	err = awaitBrokers(ctx)
	if err == nil {
		code = m.Run()
	}
	undo()
	stop()
	err = errors.Join(err, cluster.Stop())
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

// awaitBrokers returns when each broker lists all of them.
func awaitBrokers(ctx context.Context) error {
	for _, address := range cluster.Addresses {
		c, err := client.New(client.DefaultConfig(address))
		if err != nil {
			return err
		}
		err = c.Retry(ctx, func(ctx context.Context) error {
			metadata, err := c.Metadata(ctx, client.MetadataQuery{})
			if err == nil && len(metadata.Brokers) < realkafka.Brokers {
				return &client.Error{Code: kafka.LeaderNotAvailable, Message: fmt.Sprint("only ", metadata.Brokers)}
			}
			return err
		})
		c.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

func needs(t *testing.T, release string) {
	t.Helper()
	if cluster.Version < release {
		t.Skip("needs Kafka", release)
	}
}

// long skips a test under -short, which has about eight minutes for all of its tests.
func long(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("too long for -short")
	}
}

// needsOwnCluster skips a test that would disturb, or be disturbed by, the other users of an attached cluster.
func needsOwnCluster(t *testing.T) {
	t.Helper()
	if cluster.Attached {
		t.Skip("stops brokers or reads the whole cluster: run it without KAFKA_CLUSTER")
	}
}

// unique returns a name for a topic, group, user or client that no other test or run has.
func unique(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:8]) }

// uniqueTopic creates a topic whose name starts with the given one, and deletes it when the test ends.
func uniqueTopic(t *testing.T, topic admin.NewTopic) (name string) {
	t.Helper()
	topic.Name = unique(topic.Name)
	a := kafkatest.Admin(t, cluster.Addresses)
	// The test may have deleted it already.
	t.Cleanup(func() { _ = a.DeleteTopics(context.WithoutCancel(t.Context()), topic.Name) })
	createTopic(t, topic)
	return topic.Name
}

// createTopic returns once every partition has a leader that serves it.
func createTopic(t *testing.T, topic admin.NewTopic) {
	t.Helper()
	kafkatest.CreateTopic(t, cluster.Addresses, topic)
	awaitTopic(t, topic.Name, func(p admin.Partition) bool { return len(p.ISR) == len(p.Replicas) && p.Leader >= 0 })
}

// awaitTopic returns when all running brokers show every partition as wanted.
func awaitTopic(t *testing.T, name string, wanted func(admin.Partition) bool, stopped ...string) {
	t.Helper()
	for _, address := range cluster.Addresses {
		if len(stopped) > 0 && address == stopped[0] {
			continue
		}
		a := kafkatest.Admin(t, []string{address})
		kafkatest.Eventually(t, name+" is as wanted", func() bool {
			topic := a.DescribeTopics(t.Context(), admin.TopicQuery{Names: []string{name}})[0]
			for _, partition := range topic.Partitions {
				if !wanted(partition) {
					return false
				}
			}
			return topic.Err == nil
		})
	}
}
