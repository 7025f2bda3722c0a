//go:build kafka

package kafka_test

import (
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/transacttest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/consume"
)

func newTransactJob(t *testing.T, each int) transacttest.Job {
	t.Helper()
	t.Parallel()
	needs(t, "2.5")
	job := transacttest.Job{
		T: t, Addresses: cluster.Addresses,
		In:  uniqueTopic(t, admin.NewTopic{Name: "session-in", Partitions: 4}),
		Out: uniqueTopic(t, admin.NewTopic{Name: "session-out", Partitions: 4}),
	}
	kafkatest.Fill(t, cluster.Addresses, job.In, 4, each)
	return job
}

func TestSessionsSurviveKillsAndFencing(t *testing.T) {
	newTransactJob(t, 400).Survive(2, 300)
}

func TestAReplacedSessionCannotCommit(t *testing.T) {
	t.Parallel()
	t.Run("classic", func(t *testing.T) { newTransactJob(t, 50).OutliveMembership() })
	t.Run("consumer", func(t *testing.T) {
		needs(t, "4.0")
		job := newTransactJob(t, 50)
		job.Protocol = consume.ConsumerProtocol
		job.OutliveMembership()
	})
}
