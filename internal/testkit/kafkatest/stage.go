package kafkatest

import (
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Stage is a cluster of three brokers whose state a test writes: replicas out of sync, brokers that are down or stale,
// reassignments, sizes and a quorum. The sandbox has none of those. Its topics hold no records.
type Stage struct {
	*Proxy
	// ByID has the addresses of brokers 1, 2 and 3.
	ByID []string

	mu    sync.Mutex
	scene Scene
}

// Scene is the state of a Stage.
type Scene struct {
	Partitions map[client.TopicPartition]*StagedPartition
	Configs    map[admin.Resource]map[string]string
	Racks      map[int32]string
	// Down brokers are not listed. Dead ones are, and hang up on every request.
	Down, Dead []int32
	// Stale has the partitions that a broker tells in place of the present ones.
	Stale map[int32]map[client.TopicPartition]*StagedPartition
	// HideTopics has the ACLs allow no topic to be described, and DenyConfigs no settings.
	HideTopics, DenyConfigs bool
	// HoldMoves keeps reassignments going. Otherwise each ends once it has been listed.
	HoldMoves bool
	// MostMoving is the most reassignments that were under way at once.
	MostMoving int
	// Voters, of which the first leads, are the quorum. The Dead among them last fetched when the test began.
	Voters []int32

	began time.Time
}

// StagedPartition has Bytes on each replica that is in sync, and Copied on the others.
type StagedPartition struct {
	Leader, Epoch                   int32
	Replicas, ISR, Adding, Removing []int32
	Bytes, Copied                   int64
}

// NewStage returns a cluster without topics.
func NewStage(t testing.TB) *Stage {
	s := &Stage{Proxy: NewProxy(t, Sandbox(t).Addresses())}
	s.scene.Partitions = map[client.TopicPartition]*StagedPartition{}
	s.scene.Configs = map[admin.Resource]map[string]string{}
	s.scene.began = time.Now()
	metadata, err := Client(t, Config(s.Addresses)).Metadata(t.Context(), client.MetadataQuery{})
	Must(t, err)
	for _, broker := range metadata.Brokers {
		s.ByID = append(s.ByID, broker.Address())
	}
	s.Inject(Fault{Key: AnyKey, Do: s.serve})
	return s
}

// With reads or changes the scene.
func (s *Stage) With(use func(*Scene)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	use(&s.scene)
}

// Add makes a partition whose replicas are all in sync, and of which the first leads.
func (s *Scene) Add(topic string, id int32, replicas ...int32) *StagedPartition {
	p := &StagedPartition{Leader: replicas[0], Replicas: replicas, ISR: slices.Clone(replicas)}
	s.Partitions[client.TopicPartition{Topic: topic, Partition: id}] = p
	return p
}

func (s *Stage) serve(e *Exchange) {
	broker := int32(slices.Index(s.ByID, e.Address()) + 1)
	var dead bool
	s.With(func(scene *Scene) { dead = slices.Contains(scene.Dead, broker) })
	if dead {
		e.Cut()
		return
	}
	reply := e.Request.ResponseKind()
	if key := kmsg.Key(e.Request.Key()); key == kmsg.ApiVersions || key == kmsg.Metadata || key == kmsg.DescribeCluster {
		reply = e.Forward()
	}
	if reply != nil {
		s.With(func(scene *Scene) { scene.answer(broker, e.Request, reply) })
		e.Reply(reply)
	}
}

func (s *Scene) answer(broker int32, request kmsg.Request, response kmsg.Response) {
	switch reply := response.(type) {
	case *kmsg.ApiVersionsResponse:
		s.advertise(reply)
	case *kmsg.MetadataResponse:
		s.metadata(broker, request.(*kmsg.MetadataRequest), reply)
	case *kmsg.DescribeConfigsResponse:
		s.describeConfigs(request.(*kmsg.DescribeConfigsRequest), reply)
	case *kmsg.IncrementalAlterConfigsResponse:
		s.alterConfigs(request.(*kmsg.IncrementalAlterConfigsRequest), reply)
	case *kmsg.DescribeLogDirsResponse:
		s.logDirs(broker, reply)
	case *kmsg.DescribeQuorumResponse:
		s.quorum(reply)
	case *kmsg.ListPartitionReassignmentsResponse:
		s.listMoves(reply)
	case *kmsg.AlterPartitionAssignmentsResponse:
		s.startMoves(request.(*kmsg.AlterPartitionAssignmentsRequest), reply)
	case *kmsg.ElectLeadersResponse:
		s.elect(request.(*kmsg.ElectLeadersRequest), reply)
	}
}

func (s *Scene) advertise(reply *kmsg.ApiVersionsResponse) {
	keys := []kmsg.Key{kmsg.DescribeLogDirs, kmsg.AlterPartitionAssignments, kmsg.ElectLeaders}
	if s.Voters != nil {
		keys = append(keys, kmsg.DescribeQuorum)
	}
	for _, key := range keys {
		reply.ApiKeys = append(reply.ApiKeys, kmsg.ApiVersionsResponseApiKey{ApiKey: key.Int16(), MaxVersion: 2})
	}
}

func (s *Scene) metadata(broker int32, request *kmsg.MetadataRequest, reply *kmsg.MetadataResponse) {
	reply.Brokers = slices.DeleteFunc(reply.Brokers, func(b kmsg.MetadataResponseBroker) bool {
		return slices.Contains(s.Down, b.NodeID)
	})
	for i, b := range reply.Brokers {
		reply.Brokers[i].Rack = new(s.Racks[b.NodeID])
	}
	reply.ControllerID = broker

	view := maps.Clone(s.Partitions)
	maps.Copy(view, s.Stale[broker])
	topics := map[string][]kmsg.MetadataResponseTopicPartition{}
	for tp, p := range view {
		topics[tp.Topic] = append(topics[tp.Topic], kmsg.MetadataResponseTopicPartition{
			Partition: tp.Partition, Leader: p.Leader, LeaderEpoch: p.Epoch, Replicas: p.Replicas, ISR: p.ISR,
		})
	}
	var names []string
	for _, topic := range request.Topics {
		names = append(names, *topic.Topic)
	}
	if request.Topics == nil && !s.HideTopics {
		names = slices.Collect(maps.Keys(topics))
	}
	reply.Topics = nil
	for _, name := range names {
		topic := kmsg.NewMetadataResponseTopic()
		topic.Topic = &name
		switch {
		case s.HideTopics:
			topic.ErrorCode = int16(kafka.TopicAuthorizationFailed)
		case topics[name] == nil:
			topic.ErrorCode = int16(kafka.UnknownTopicOrPartition)
		default:
			topic.Partitions = topics[name]
		}
		reply.Topics = append(reply.Topics, topic)
	}
}
