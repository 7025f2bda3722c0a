package sandbox_test

import (
	"maps"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
)

// withTopic starts a sandbox whose broker 1 leads the topic t, which has three records.
func withTopic(t *testing.T) (peer *kgo.Client, addresses []string, id [16]byte) {
	t.Helper()
	t.Parallel()
	cluster := kafkatest.Sandbox(t)
	addresses = cluster.Addresses()
	kafkatest.CreateTopic(t, addresses, admin.NewTopic{Name: "t", Replicas: assign.Replicas{0: {1}}})
	kafkatest.Fill(t, addresses, "t", 1, 3)
	return kafkatest.Peer(t, addresses), addresses, cluster.Fake.TopicInfo("t").TopicID
}

// ask sends a request at the newest version that both sides have.
func ask[Reply kmsg.Response](t *testing.T, to kmsg.Requestor, request kmsg.Request) Reply {
	t.Helper()
	reply, err := to.Request(kafkatest.Context(t), request)
	kafkatest.Must(t, err)
	return reply.(Reply)
}

func TestItAdvertisesOnlyTheFeaturesThatItHas(t *testing.T) {
	peer, _, _ := withTopic(t)
	request := kmsg.NewPtrApiVersionsRequest()
	request.ClientSoftwareName = "test"
	request.ClientSoftwareVersion = "1"
	levels := map[string]int16{}
	for _, feature := range ask[*kmsg.ApiVersionsResponse](t, peer, request).FinalizedFeatures {
		levels[feature.Name] = feature.MaxVersionLevel
	}
	delete(levels, "metadata.version")
	if !maps.Equal(levels, map[string]int16{"group.version": 1, "transaction.version": 2, "kgo.sandbox": 1}) {
		t.Errorf("it has %v", levels)
	}
}

func TestEachUnknownTopicIDIsRefused(t *testing.T) {
	peer, _, _ := withTopic(t)
	produce, metadata := kmsg.NewPtrProduceRequest(), kmsg.NewPtrMetadataRequest()
	for _, id := range [][16]byte{{1}, {2}} {
		partitions := []kmsg.ProduceRequestTopicPartition{{Partition: 0}}
		produce.Topics = append(produce.Topics, kmsg.ProduceRequestTopic{TopicID: id, Partitions: partitions})
		metadata.Topics = append(metadata.Topics, kmsg.MetadataRequestTopic{TopicID: id})
	}
	refused := 0
	for _, topic := range ask[*kmsg.ProduceResponse](t, peer.Broker(1), produce).Topics {
		if topic.Partitions[0].ErrorCode == kerr.UnknownTopicID.Code {
			refused++
		}
	}
	for _, topic := range ask[*kmsg.MetadataResponse](t, peer.Broker(1), metadata).Topics {
		if topic.ErrorCode == kerr.UnknownTopicID.Code {
			refused++
		}
	}
	if refused != 4 {
		t.Errorf("%d of 4 were refused", refused)
	}
}

func TestAFetchSessionEndsWithATopicDeletedByID(t *testing.T) {
	peer, _, id := withTopic(t)
	partition := kmsg.NewFetchRequestTopicPartition()
	partition.PartitionMaxBytes = 1 << 20
	request := kmsg.NewPtrFetchRequest()
	request.SessionEpoch = 0
	request.Topics = []kmsg.FetchRequestTopic{{TopicID: id, Partitions: []kmsg.FetchRequestTopicPartition{partition}}}
	full := ask[*kmsg.FetchResponse](t, peer.Broker(1), request)
	if full.Version != 18 || full.SessionID == 0 || len(full.Topics[0].Partitions[0].RecordBatches) == 0 {
		t.Fatalf("the first fetch got %+v", full)
	}

	request.SessionID = full.SessionID
	request.SessionEpoch++
	request.Topics[0].Partitions[0].FetchOffset = 3
	if reply := ask[*kmsg.FetchResponse](t, peer.Broker(1), request); reply.ErrorCode != 0 || len(reply.Topics) > 0 {
		t.Fatalf("at the end of the log it got %+v", reply)
	}

	deletion := &kmsg.DeleteTopicsRequest{Topics: []kmsg.DeleteTopicsRequestTopic{{TopicID: id}}}
	kafkatest.Must(t, kerr.ErrorForCode(ask[*kmsg.DeleteTopicsResponse](t, peer, deletion).Topics[0].ErrorCode))
	request.SessionEpoch++
	request.Topics = nil
	if reply := ask[*kmsg.FetchResponse](t, peer.Broker(1), request); reply.Topics[0].Partitions[0].ErrorCode == 0 {
		t.Errorf("after the deletion it got %+v", reply)
	}
}

func TestRepliesHaveNoNullsThatJavaCannotRead(t *testing.T) {
	peer, _, _ := withTopic(t)
	for _, validateOnly := range []bool{true, false} {
		request := kmsg.NewPtrCreateTopicsRequest()
		request.ValidateOnly = validateOnly
		request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: "u", NumPartitions: 2, ReplicationFactor: 3}}
		created := ask[*kmsg.CreateTopicsResponse](t, peer, request).Topics[0]
		if created.Configs == nil || created.NumPartitions != 2 || created.ReplicationFactor != 3 {
			t.Errorf("%+v", created)
		}
	}
	described := ask[*kmsg.DescribeTopicPartitionsResponse](t, peer, kmsg.NewPtrDescribeTopicPartitionsRequest())
	if p := described.Topics[0].Partitions[0]; p.EligibleLeaderReplicas == nil || p.LastKnownELR == nil {
		t.Errorf("%+v", p)
	}
}

func TestGroupFiltersIgnoreLetterCase(t *testing.T) {
	peer, addresses, _ := withTopic(t)
	kafkatest.JoinAndCommit(t, addresses, "g", "t", false, 1)
	for _, c := range []struct {
		request kmsg.ListGroupsRequest
		want    int
	}{
		{kmsg.ListGroupsRequest{TypesFilter: []string{"Classic", "Consumer"}, StatesFilter: []string{"STABLE"}}, 1},
		{kmsg.ListGroupsRequest{TypesFilter: []string{"Consumer"}}, 0},
		{kmsg.ListGroupsRequest{StatesFilter: []string{"Empty"}}, 0},
	} {
		if reply := ask[*kmsg.ListGroupsResponse](t, peer, &c.request); len(reply.Groups) != c.want {
			t.Errorf("%+v lists %+v", c.request, reply.Groups)
		}
	}
}

func TestItClaimsNoRacksAndNoControllers(t *testing.T) {
	peer, addresses, _ := withTopic(t)
	request := kmsg.NewPtrDescribeClusterRequest()
	if rack := ask[*kmsg.DescribeClusterResponse](t, peer, request).Brokers[0].Rack; rack != nil {
		t.Errorf("a broker is in the rack %s", *rack)
	}
	request.EndpointType = 2
	if reply := ask[*kmsg.DescribeClusterResponse](t, peer, request); reply.ErrorCode == 0 {
		t.Errorf("the controllers are %+v", reply.Brokers)
	}
	broker := admin.Resource{Type: admin.BrokerResource, Name: "1"}
	settings := map[string]string{}
	for _, config := range kafkatest.Admin(t, addresses).DescribeConfigs(t.Context(), broker)[0].Configs {
		settings[config.Name] = config.Value
	}
	if settings["broker.rack"] != "" || settings["default.replication.factor"] != "1" {
		t.Errorf("the settings are %v", settings)
	}
}
