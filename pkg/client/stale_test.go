package client_test

import (
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

// view is what one broker says of topic "t". The zero view says that there is no such topic.
type view struct {
	id            byte // 0 as before Kafka 2.8
	partitions    int
	leader, epoch int32
}

// scripted is a cluster of three brokers whose views the test sets. Its client bootstraps from the first.
type scripted struct {
	*client.Client
	mu    sync.Mutex
	views [3]view
	asked atomic.Int32
}

// proxyByID fronts a new cluster. Its addresses are those of brokers 1, 2 and 3, in that order.
func proxyByID(t *testing.T) *kafkatest.Proxy {
	direct := kafkatest.Client(t, kafkatest.Config(kafkatest.Sandbox(t).Addresses()))
	metadata, err := direct.Metadata(t.Context(), client.MetadataQuery{})
	kafkatest.Must(t, err)
	var addresses []string
	for _, broker := range metadata.Brokers {
		addresses = append(addresses, broker.Address())
	}
	return kafkatest.NewProxy(t, addresses)
}

func newScripted(t *testing.T, all view) *scripted {
	proxy := proxyByID(t)
	s := &scripted{Client: kafkatest.Client(t, kafkatest.Config(proxy.Addresses[:1]))}
	s.set(all, all, all)
	proxy.Inject(kafkatest.Fault{Key: kmsg.Metadata, Do: func(e *kafkatest.Exchange) {
		s.asked.Add(1)
		kafkatest.Edit(func(reply *kmsg.MetadataResponse) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.views[slices.Index(proxy.Addresses, e.Address())].write(e.Request.(*kmsg.MetadataRequest), reply)
		})(e)
	}})
	return s
}

func (v view) write(request *kmsg.MetadataRequest, reply *kmsg.MetadataResponse) {
	if v.partitions == 0 || request.Topics != nil && len(request.Topics) == 0 {
		return
	}
	topic := kmsg.MetadataResponseTopic{Topic: new("t"), TopicID: [16]byte{v.id}}
	for id := range int32(v.partitions) {
		topic.Partitions = append(topic.Partitions,
			kmsg.MetadataResponseTopicPartition{Partition: id, Leader: v.leader, LeaderEpoch: v.epoch})
	}
	reply.Topics = []kmsg.MetadataResponseTopic{topic}
}

func (s *scripted) set(views ...view) {
	s.mu.Lock()
	defer s.mu.Unlock()
	copy(s.views[:], views)
}

func (s *scripted) ask(t *testing.T, query client.MetadataQuery) view {
	t.Helper()
	metadata, err := s.Metadata(t.Context(), query)
	kafkatest.Must(t, err)
	topic := metadata.Topic("t")
	if errors.Is(topic.Err, kafka.UnknownTopicOrPartition) {
		return view{}
	}
	kafkatest.Must(t, topic.Err)
	first := topic.Partitions[0]
	return view{id: topic.ID[0], partitions: len(topic.Partitions), leader: first.Leader, epoch: first.LeaderEpoch}
}

func (s *scripted) read(t *testing.T) view {
	t.Helper()
	return s.ask(t, client.MetadataQuery{Topics: []string{"t"}})
}

func TestMetadataDoesNotGoBack(t *testing.T) {
	current := view{id: 2, partitions: 2, leader: 2, epoch: 5}
	behind := view{id: 2, partitions: 2, leader: 1, epoch: 4}
	otherID := view{id: 1, partitions: 1, leader: 1, epoch: 0}
	noID, noIDAgain := view{partitions: 1, leader: 2, epoch: 5}, view{partitions: 1, leader: 1}
	for _, c := range []struct {
		name                      string
		known, first, rest, wants view
	}{
		{name: "one broker is behind", known: current, first: behind, rest: current, wants: current},
		{name: "all are behind", known: current, first: behind, rest: behind, wants: current},
		{name: "one lacks the topic", known: current, rest: current, wants: current},
		{name: "one has an earlier topic", known: current, first: otherID, rest: current, wants: current},
		{name: "one lacks a partition", known: current, first: view{id: 2, partitions: 1, leader: 2, epoch: 5},
			rest: current, wants: current},
		{name: "deleted", known: current},
		{name: "made again", known: current, first: otherID, rest: otherID, wants: otherID},
		{name: "one is behind, without ids", known: noID, first: noIDAgain, rest: noID, wants: noID},
		{name: "made again, without ids", known: noID, first: noIDAgain, rest: noIDAgain, wants: noIDAgain},
	} {
		for _, query := range []client.MetadataQuery{{Topics: []string{"t"}}, {AllTopics: true}} {
			t.Run(c.name, func(t *testing.T) {
				s := newScripted(t, c.known)
				s.ask(t, query)
				s.set(c.first, c.rest, c.rest)
				for range 6 {
					if got := s.ask(t, query); got != c.wants {
						t.Fatalf("got %+v, want %+v", got, c.wants)
					}
				}
			})
		}
	}
}

func TestARefreshDoesNotStayWithAStaleBroker(t *testing.T) {
	current := view{id: 2, partitions: 1, leader: 2, epoch: 5}
	for name, stale := range map[string]view{
		"old leader": {id: 2, partitions: 1, leader: 1, epoch: 4},
		"no leader":  {id: 2, partitions: 1, leader: client.NoLeader, epoch: 4},
		"old topic":  {id: 1, partitions: 1, leader: 1, epoch: 9},
		"no topic":   {},
	} {
		s := newScripted(t, current)
		s.set(stale)
		s.read(t)
		s.read(t)
		if got := s.read(t); got != current {
			t.Errorf("%s: the third answer is %+v", name, got)
		}
	}
}

func TestANamedBrokersViewIsItsOwnAndRaisesEpochs(t *testing.T) {
	old, current := view{id: 2, partitions: 1, leader: 1, epoch: 4}, view{id: 2, partitions: 1, leader: 3, epoch: 5}
	s := newScripted(t, old)
	s.set(old, old, current)
	for _, step := range []struct {
		from client.Route
		want view
	}{{client.BrokerID(3), current}, {client.BrokerID(1), old}, {client.AnyBroker(), current}} {
		if got := s.ask(t, client.MetadataQuery{Topics: []string{"t"}, From: step.from}); got != step.want {
			t.Errorf("%v: got %+v, want %+v", step.from, got, step.want)
		}
	}
}

func TestALeaderHintOutlivesStaleMetadata(t *testing.T) {
	s := newScripted(t, view{id: 2, partitions: 1, leader: 1, epoch: 4})
	s.read(t)
	added := client.Broker{ID: 9, Host: "127.0.0.1", Port: 1}
	partition := client.TopicPartition{Topic: "t"}
	s.ApplyLeaderHint(client.LeaderHint{TopicPartition: partition, LeaderEpoch: 5, Leader: added})
	if got := s.read(t); got.leader != 9 || got.epoch != 5 {
		t.Errorf("got %+v", got)
	}
	for _, route := range []client.Route{client.BrokerID(9), client.Leader("t", 0)} {
		if got, err := s.Locate(t.Context(), route); err != nil || got != added {
			t.Errorf("%v: got %+v, %v", route, got, err)
		}
	}
}

func TestBrokersThatAgreeCostOneRequest(t *testing.T) {
	s := newScripted(t, view{id: 2, partitions: 1, leader: 1, epoch: 4})
	for range 5 {
		s.read(t)
	}
	if asked := s.asked.Load(); asked != 5 {
		t.Errorf("%d requests for 5 calls", asked)
	}
}

func TestARetryAsksAnotherBroker(t *testing.T) {
	proxy := kafkatest.NewProxy(t, kafkatest.Sandbox(t).Addresses())
	config := kafkatest.Config(proxy.Addresses[:1])
	config.Retries = 1
	c := kafkatest.Client(t, config)
	kafkatest.Must(t, ping(t.Context(), c))
	proxy.Inject(kafkatest.Fault{Key: kmsg.Metadata, Do: func(e *kafkatest.Exchange) {
		if e.Address() == proxy.Addresses[0] {
			kafkatest.Edit(func(reply *kmsg.MetadataResponse) { reply.Brokers = nil })(e)
		} else {
			e.Pass()
		}
	}})
	kafkatest.Must(t, ping(t.Context(), c))
}

func TestABrokerIsFoundAtItsNewAddress(t *testing.T) {
	proxy := kafkatest.NewProxy(t, kafkatest.Sandbox(t).Addresses())
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	kafkatest.Must(t, closed.Close())
	proxy.Inject(kafkatest.Fault{Key: kmsg.Metadata, Times: 1, Do: kafkatest.Edit(func(reply *kmsg.MetadataResponse) {
		for i := range reply.Brokers {
			reply.Brokers[i].Port = int32(closed.Addr().(*net.TCPAddr).Port)
		}
	})})
	c := kafkatest.Client(t, kafkatest.Config(proxy.Addresses[:1]))
	if _, err := c.Connect(t.Context(), client.BrokerID(2)); err == nil {
		t.Fatal("connected to a closed port")
	}
	conn, err := c.Connect(t.Context(), client.BrokerID(2))
	kafkatest.Must(t, err)
	conn.Close()
}
