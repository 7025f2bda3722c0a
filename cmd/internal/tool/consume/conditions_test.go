package consume

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func numbers(from, to int) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintln(&text, i)
	}
	return text.String()
}

func editMetadata(proxy *kafkatest.Proxy, edit func(*kmsg.MetadataResponse)) *kafkatest.Injected {
	return proxy.Inject(kafkatest.Fault{Key: kmsg.Metadata, Do: kafkatest.Edit(edit)})
}

func TestAnUnreachableListenerIsNotIdleness(t *testing.T) {
	proxy := kafkatest.NewProxy(t, filled(t, 1, 3))
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	kafkatest.Must(t, closed.Close())
	editMetadata(proxy, func(reply *kmsg.MetadataResponse) {
		for i := range reply.Brokers {
			reply.Brokers[i].Port = int32(closed.Addr().(*net.TCPAddr).Port)
		}
	})
	start(t, proxy.Addresses, "--from-beginning --timeout-ms 500").ends(t, 1, "advertised.listeners")
}

func TestTheIdleClockStartsAtTheAssignment(t *testing.T) {
	proxy := kafkatest.NewProxy(t, filled(t, 1, 3))
	proxy.Inject(kafkatest.Fault{Key: kmsg.SyncGroup, Times: 1, Do: func(e *kafkatest.Exchange) {
		time.Sleep(1500 * time.Millisecond) // as group.initial.rebalance.delay.ms does
		e.Pass()
	}})
	if got := start(t, proxy.Addresses, "--from-beginning --group g --timeout-ms 200").ends(t, 0); got != numbers(0, 3) {
		t.Errorf("%q", got)
	}
}

func TestAPartitionWithoutALeaderIsNamed(t *testing.T) {
	proxy := kafkatest.NewProxy(t, filled(t, 2, 3))
	fault := editMetadata(proxy, func(reply *kmsg.MetadataResponse) {
		for _, topic := range reply.Topics {
			for i, partition := range topic.Partitions {
				if partition.Partition == 1 {
					topic.Partitions[i].Leader = -1
					topic.Partitions[i].ErrorCode = int16(kafka.LeaderNotAvailable)
				}
			}
		}
	})
	patient := start(t, proxy.Addresses, "--from-beginning --until-end")
	const hasty = " --command-property default.api.timeout.ms=1000 --command-property request.timeout.ms=1000"
	for _, line := range []string{"--from-beginning --until-end", "--count", "--last 1"} {
		start(t, proxy.Addresses, line+hasty).ends(t, 1, "t-1", "no leader")
	}
	patient.stderr.await(t, "t-1")
	fault.Lift()
	if got := patient.ends(t, 0, "still trying"); got != numbers(0, 3)+numbers(0, 3) {
		t.Errorf("%q", got)
	}
}

func TestATopicThatIsMadeAgain(t *testing.T) {
	addresses := filled(t, 1, 100)
	const line = "--from-beginning --command-property metadata.max.age.ms=100 " +
		"--command-property allow.auto.create.topics=false " // A consumer would make the topic before the test does.
	endless := start(t, addresses, line)
	endless.stdout.await(t, "\n99\n")

	proxy := kafkatest.NewProxy(t, addresses)
	remade := make(chan struct{})
	held := proxy.Inject(kafkatest.Fault{Key: kmsg.Fetch, Do: func(e *kafkatest.Exchange) {
		e.Await(remade)
		e.Pass()
	}})
	bounded := start(t, proxy.Addresses, line+"--until-end")
	kafkatest.Eventually(t, "the ends are known", func() bool { return held.Fired() > 0 })

	kafkatest.Must(t, kafkatest.Admin(t, addresses).DeleteTopics(t.Context(), "t")[0].Err)
	kafkatest.CreateTopic(t, addresses, admin.NewTopic{Name: "t", Partitions: 1})
	kafkatest.Fill(t, addresses, "t", 1, 200)
	close(remade)
	bounded.ends(t, 1)
	endless.stdout.await(t, "\n199\n")
	endless.interrupt()
	if got := endless.ends(t, 0, "WARN", "again"); got != numbers(0, 100)+numbers(0, 200) {
		t.Errorf("%q", got)
	}
}

func TestASlowReaderGetsEachRecordOnce(t *testing.T) {
	addresses := filled(t, 1, 3000)
	a := kafkatest.Admin(t, addresses)
	slow := &command{}
	var once sync.Once
	slow.stdout.before = func([]byte) {
		if len(slow.stdout.String()) < 5000 {
			return
		}
		once.Do(func() {
			kafkatest.Eventually(t, "the member has left", func() bool {
				return len(a.DescribeProgress(t.Context(), "g")[0].Members) == 0
			})
		})
	}
	slow.start(t, addresses, "--from-beginning --until-end --group g --command-property max.poll.interval.ms=1000 "+
		"--command-property heartbeat.interval.ms=100")
	if got := slow.ends(t, 0, "max.poll.interval.ms"); got != numbers(0, 3000) {
		t.Errorf("%d lines", strings.Count(got, "\n"))
	}
	if got := start(t, addresses, "--until-end --group g").ends(t, 0); got != "" {
		t.Errorf("%q was not committed", got)
	}
}

func TestAnInterruptEndsABlockedOutput(t *testing.T) {
	addresses := filled(t, 1, 100)
	blocked := &command{}
	blocked.stdout.before = func(text []byte) {
		if strings.Contains(string(text), "50\n") {
			blocked.interrupt()
			<-t.Context().Done()
		}
	}
	written := blocked.start(t, addresses, "--from-beginning --group g").ends(t, 1, "blocked")
	if rest := start(t, addresses, "--until-end --group g").ends(t, 0); written+rest != numbers(0, 100) {
		t.Errorf("%q, and then %q", written, rest)
	}
}

func TestARegistryThatIsDownSkipsNoRecord(t *testing.T) {
	addresses := filled(t, 1, 0)
	framed := kafkatest.Record("t", "\x00\x00\x00\x00\x01\x02")
	kafkatest.Must(t, kafkatest.Peer(t, addresses).ProduceSync(t.Context(), framed).FirstErr())
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer down.Close()
	const line = "--from-beginning --until-end --group g"
	start(t, addresses, line+" --decode value --skip-message-on-error --property max.retries=0 --registry "+down.URL).
		ends(t, 1, "t-0 at offset 0", "not available")
	start(t, addresses, line).ends(t, 0, "Processed a total of 1 messages")
}
