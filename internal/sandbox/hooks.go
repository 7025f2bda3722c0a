package sandbox

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// served lists the requests that get a true answer. The rest are not advertised, so clients refuse them by name.
func served(key kmsg.Key) bool {
	switch key {
	case kmsg.ApiVersions, kmsg.Metadata, kmsg.DescribeCluster, kmsg.DescribeConfigs,
		kmsg.CreateTopics, kmsg.CreatePartitions, kmsg.DeleteTopics, kmsg.DescribeTopicPartitions,
		kmsg.IncrementalAlterConfigs, kmsg.ListPartitionReassignments,
		kmsg.DescribeACLs, kmsg.CreateACLs, kmsg.DeleteACLs, kmsg.DescribeClientQuotas, kmsg.AlterClientQuotas,
		kmsg.Produce, kmsg.Fetch, kmsg.ListOffsets, kmsg.OffsetForLeaderEpoch, kmsg.DeleteRecords,
		kmsg.InitProducerID, kmsg.AddPartitionsToTxn, kmsg.AddOffsetsToTxn, kmsg.TxnOffsetCommit, kmsg.EndTxn,
		kmsg.ListTransactions, kmsg.DescribeTransactions, kmsg.DescribeProducers,
		kmsg.FindCoordinator, kmsg.JoinGroup, kmsg.SyncGroup, kmsg.Heartbeat, kmsg.LeaveGroup,
		kmsg.ConsumerGroupHeartbeat, kmsg.OffsetCommit, kmsg.OffsetFetch, kmsg.OffsetDelete,
		kmsg.ListGroups, kmsg.DescribeGroups, kmsg.ConsumerGroupDescribe, kmsg.DeleteGroups,
		kmsg.ShareGroupHeartbeat, kmsg.ShareGroupDescribe, kmsg.ShareFetch, kmsg.ShareAcknowledge,
		kmsg.DescribeShareGroupOffsets, kmsg.AlterShareGroupOffsets, kmsg.DeleteShareGroupOffsets:
		return true
	default:
		return false
	}
}

// hook may change a request before kfake sees it, and returns what finishes the reply.
type hook func(kmsg.Request) func(kmsg.Response)

func (s *Sandbox) hookFor(key kmsg.Key) hook {
	switch key {
	case kmsg.ApiVersions:
		return onReply(s, advertiseServed)
	case kmsg.Metadata:
		return onRequest(s, s.metadata)
	case kmsg.DescribeCluster:
		return onRequest(s, describeCluster)
	case kmsg.DescribeConfigs:
		return onReply(s, correctBrokerConfigs)
	case kmsg.IncrementalAlterConfigs:
		return onRequest(s, s.alterConfigs)
	case kmsg.DescribeACLs:
		return onReply(s, refuseDescribeACLs)
	case kmsg.CreateACLs:
		return onRequest(s, refuseCreateACLs)
	case kmsg.DeleteACLs:
		return onReply(s, refuseDeleteACLs)
	case kmsg.AlterClientQuotas:
		return onRequest(s, refuseQuotas)
	case kmsg.DescribeTopicPartitions:
		return onReply(s, s.describeTopicPartitions)
	case kmsg.CreateTopics:
		return onRequest(s, s.createTopics)
	case kmsg.CreatePartitions:
		return onRequest(s, s.createPartitions)
	case kmsg.DeleteTopics:
		return onReply(s, s.forgetDeleted)
	case kmsg.ListTransactions:
		return onRequest(s, listTransactions)
	case kmsg.ListGroups:
		return onRequest(s, listGroups)
	case kmsg.ConsumerGroupDescribe:
		return onReply(s, s.nameAssignedTopics)
	default:
		return nil
	}
}

// onRequest makes a hook whose two halves run with the sandbox locked.
func onRequest[Request kmsg.Request, Reply kmsg.Response](s *Sandbox, before func(Request) func(Reply)) hook {
	return func(request kmsg.Request) func(kmsg.Response) {
		var after func(Reply)
		s.locked(func() { after = before(request.(Request)) })
		return func(reply kmsg.Response) { s.locked(func() { after(reply.(Reply)) }) }
	}
}

// onReply makes a hook that leaves the request alone.
func onReply[Reply kmsg.Response](s *Sandbox, after func(Reply)) hook {
	return onRequest(s, func(kmsg.Request) func(Reply) { return after })
}

// advertiseServed hides the requests that are not served, and the features that would need them.
func advertiseServed(reply *kmsg.ApiVersionsResponse) {
	features := []string{"metadata.version", "group.version", "transaction.version"}
	reply.ApiKeys = slices.DeleteFunc(reply.ApiKeys, func(api kmsg.ApiVersionsResponseApiKey) bool {
		return !served(kmsg.Key(api.ApiKey))
	})
	reply.SupportedFeatures = slices.DeleteFunc(reply.SupportedFeatures,
		func(f kmsg.ApiVersionsResponseSupportedFeature) bool { return !slices.Contains(features, f.Name) })
	reply.FinalizedFeatures = slices.DeleteFunc(reply.FinalizedFeatures,
		func(f kmsg.ApiVersionsResponseFinalizedFeature) bool { return !slices.Contains(features, f.Name) })
	reply.SupportedFeatures = append(reply.SupportedFeatures,
		kmsg.ApiVersionsResponseSupportedFeature{Name: Feature, MinVersion: 1, MaxVersion: 1})
	reply.FinalizedFeatures = append(reply.FinalizedFeatures,
		kmsg.ApiVersionsResponseFinalizedFeature{Name: Feature, MinVersionLevel: 1, MaxVersionLevel: 1})
}

// separateTopicIDs is a control function of kfake's, which tells a Produce request's unknown topics apart by name and
// panics on two that have only ids. It replaces the made-up name of each topic that it knows, and sends none back.
func separateTopicIDs(request kmsg.Request) (kmsg.Response, error, bool) { //nolint:revive // kfake's order
	const firstWithIDs = 13
	if produce := request.(*kmsg.ProduceRequest); produce.Version >= firstWithIDs {
		for i := range produce.Topics {
			produce.Topics[i].Topic = string(produce.Topics[i].TopicID[:])
		}
	}
	return nil, nil, false
}
