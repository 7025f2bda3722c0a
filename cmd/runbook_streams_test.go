package cmd_test

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func TestTheStreamsPageIsTrue(t *testing.T) {
	t.Parallel()
	book := onSandbox(t, "../docs/streams.md", "")
	brokers := strings.Split(strings.TrimPrefix(book.Env[0], "KGO_BOOTSTRAP_SERVER="), ",")
	for _, name := range []string{"lines", "wordcount-counts-changelog"} {
		kafkatest.CreateTopic(t, brokers, admin.NewTopic{Name: name, Partitions: 1})
	}
	kafkatest.Must(t, kafkatest.Peer(t, brokers).ProduceSync(t.Context(), &kgo.Record{Topic: "lines"}).FirstErr())
	kafkatest.JoinAndCommit(t, brokers, "wordcount", "lines", false, 1).Close()
	book.Run(t)
}
