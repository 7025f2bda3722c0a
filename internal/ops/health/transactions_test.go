package health_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/ops/health"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func both() []client.TopicPartition {
	return []client.TopicPartition{{Topic: "t", Partition: 0}, {Topic: "t", Partition: 1}}
}

// withOpenTransaction has one committed record in each partition, and then one that is not.
func withOpenTransaction(t *testing.T) (*kafkatest.Proxy, *kgo.Client) {
	addresses := kafkatest.Sandbox(t).Addresses()
	kafkatest.CreateTopic(t, addresses, admin.NewTopic{Name: "t", Partitions: 2})
	kafkatest.Fill(t, addresses, "t", 2, 1)
	peer := kafkatest.Peer(t, addresses, kgo.TransactionalID("it's $HOME"), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	kafkatest.Must(t, peer.BeginTransaction())
	records := []*kgo.Record{{Topic: "t", Partition: 0}, {Topic: "t", Partition: 1}}
	kafkatest.Must(t, peer.ProduceSync(t.Context(), records...).FirstErr())
	return kafkatest.NewProxy(t, addresses), peer
}

func open(t *testing.T, proxy *kafkatest.Proxy) []health.OpenTransaction {
	t.Helper()
	a := kafkatest.Admin(t, proxy.Addresses)
	found, err := health.OpenTransactions(t.Context(), a, both(), time.Now().Add(time.Hour))
	kafkatest.Must(t, err)
	return found
}

func forgetAll() kafkatest.Fault {
	return kafkatest.Fault{Key: kmsg.ListTransactions, Do: kafkatest.Edit(func(reply *kmsg.ListTransactionsResponse) {
		reply.TransactionStates = nil
	})}
}

func TestARunningTransactionIsNamedOnceAndEndedByItsCoordinator(t *testing.T) {
	proxy, _ := withOpenTransaction(t)
	found := open(t, proxy)
	if len(found) != 1 || found[0].Hanging || fmt.Sprint(found[0].Partitions) != "[t-0 t-1]" ||
		found[0].Age() < time.Hour ||
		found[0].Command != `kgo transactions force-terminate --transactional-id 'it'\''s $HOME'` {
		t.Fatalf("%+v", found)
	}
	a := kafkatest.Admin(t, proxy.Addresses)
	kafkatest.Must(t, a.DryRun().TerminateTransaction(t.Context(), *found[0].TransactionalID))
	if len(open(t, proxy)) != 1 {
		t.Error("the dry run ended it")
	}
	kafkatest.Must(t, a.TerminateTransaction(t.Context(), *found[0].TransactionalID))
	if found := open(t, proxy); len(found) != 0 {
		t.Errorf("still open: %+v", found)
	}
}

func TestATransactionThatNoCoordinatorKnowsHangs(t *testing.T) {
	proxy, _ := withOpenTransaction(t)
	proxy.Inject(forgetAll())
	found := open(t, proxy)
	commands := []string{}
	for _, transaction := range found {
		commands = append(commands, transaction.Command)
	}
	if len(found) != 2 || !found[0].Hanging ||
		!slices.Contains(commands, "kgo transactions abort --topic t --partition 1 --start-offset 1") {
		t.Errorf("%+v", found)
	}
}

func TestAHiddenTransactionIsNotTakenForAHangingOne(t *testing.T) {
	proxy, _ := withOpenTransaction(t)
	proxy.Inject(forgetAll())
	deny := kafkatest.Edit(func(reply *kmsg.DescribeTransactionsResponse) {
		reply.TransactionStates[0].ErrorCode = int16(kafka.TransactionalIDAuthorizationFailed)
	})
	proxy.Inject(kafkatest.Fault{Key: kmsg.DescribeTransactions, Do: deny})
	if found := open(t, proxy); len(found) != 1 || found[0].Hanging || found[0].Command != "" {
		t.Errorf("%+v", found)
	}
	a := kafkatest.Admin(t, proxy.Addresses)
	parts, err := health.FindHanging(t.Context(), a, a.DescribeProducers, both(), time.Now().Add(time.Hour))
	if len(parts) != 0 || !errors.Is(err, kafka.TransactionalIDAuthorizationFailed) {
		t.Errorf("%+v, %v", parts, err)
	}
}

func TestATransactionThatEndsMeanwhileDoesNotHang(t *testing.T) {
	proxy, peer := withOpenTransaction(t)
	commit := sync.OnceFunc(func() {
		if err := peer.EndTransaction(t.Context(), kgo.TryCommit); err != nil {
			t.Error(err)
		}
	})
	proxy.Inject(kafkatest.Fault{Key: kmsg.ListTransactions, Do: func(e *kafkatest.Exchange) {
		commit()
		e.Pass()
	}})
	if found := open(t, proxy); len(found) != 0 {
		t.Errorf("%+v", found)
	}
}

func TestAnOldBrokerStillTellsWhatIsHeldBack(t *testing.T) {
	proxy, _ := withOpenTransaction(t)
	proxy.Inject(kafkatest.Without(kmsg.DescribeProducers))
	if found := open(t, proxy); len(found) != 1 || found[0].ProducerID != nil || found[0].Partitions[1].StartOffset != 1 {
		t.Errorf("%+v", found)
	}
}
