package wire

import "github.com/twmb/franz-go/pkg/kmsg"

// The reasons that several rows share.
const (
	notInKafkaGo    = "kafka-go does not have it"
	copiesRecords   = "kafka-go copies every record"
	swapsFields     = "kafka-go reads the error code and the throttle time in each other's place"
	emptyIsNull     = "kafka-go sends an empty config value as null"
	noMutationQuota = "kafka-go stops before the version that obeys the controller mutation quota (KIP-599)"
	noTransactionV2 = "kafka-go stops before transaction version 2 (v5, KIP-890)"
)

// apis is the one table of messages, by API key. It is never written to.
//
// The newest version is pinned, because a later one may change what a field means: OffsetCommit 10, OffsetFetch 10
// and TxnOffsetCommit 6 drop topic names, for example. The oldest is the lowest that some service still needs.
var apis = [...]API{
	// Records.
	kmsg.Produce: byHand(3, 13, copiesRecords).to(Leader).changes(Always),
	kmsg.Fetch:   byHand(4, 18, copiesRecords).to(Leader),
	kmsg.ListOffsets: fromKmsg(1, 11, "kafka-go stops before the special times from -3 on (v7)").to(Leader).
		since(7, "3.0").since(8, "3.5").since(9, "3.9").since(11, "4.2"),
	kmsg.OffsetForLeaderEpoch: fromKmsg(2, 4, notInKafkaGo).to(Leader),
	kmsg.DeleteRecords:        fromKmsg(0, 2, notInKafkaGo).to(Leader).changes(Always),

	// Connections and discovery.
	kmsg.ApiVersions:      fromKmsg(0, 4, "kafka-go stops before features (v3)").onControllers(),
	kmsg.SASLHandshake:    fromKafkaGo(1).onControllers(),
	kmsg.SASLAuthenticate: fromKafkaGo(1).onControllers(),
	kmsg.Metadata:         fromKmsg(1, 13, "kafka-go stops before topic ids (v10)").changes(IfCreatingTopics),
	kmsg.FindCoordinator:  fromKmsg(0, 4, "kafka-go stops before batched look-ups (v4)"),
	kmsg.DescribeCluster:  fromKmsg(0, 2, notInKafkaGo).onControllers().since(0, "2.8").since(1, "3.7").since(2, "4.0"),

	// Topics and partitions.
	kmsg.DescribeTopicPartitions: fromKmsg(0, 0, notInKafkaGo).since(0, "3.8"),
	kmsg.CreateTopics:            fromKmsg(2, 7, emptyIsNull).toController().changes(UnlessValidating),
	kmsg.CreatePartitions:        fromKmsg(0, 3, noMutationQuota).toController().changes(UnlessValidating),
	kmsg.DeleteTopics:            fromKmsg(1, 6, noMutationQuota).toController().changes(Always),
	kmsg.ElectLeaders: fromKmsg(1, 2, "kafka-go cannot send the null list that means all partitions").
		toController().changes(Always),
	kmsg.AlterPartitionAssignments: fromKmsg(0, 0, "kafka-go cannot send the null replicas that cancel").
		toController().changes(Always),
	kmsg.ListPartitionReassignments: fromKafkaGo(0).toController(),
	kmsg.DescribeLogDirs:            fromKmsg(1, 4, notInKafkaGo).to(NamedBroker),
	kmsg.AlterReplicaLogDirs:        fromKmsg(1, 2, notInKafkaGo).to(NamedBroker).changes(Always),

	// Configs, quotas and credentials. The caller names the broker for a broker's own configs and loggers.
	kmsg.DescribeConfigs:              fromKmsg(1, 4, "kafka-go reads a null value as an empty one").onControllers(),
	kmsg.IncrementalAlterConfigs:      fromKmsg(0, 1, emptyIsNull).onControllers().changes(UnlessValidating),
	kmsg.AlterConfigs:                 fromKmsg(0, 2, emptyIsNull).onControllers().changes(UnlessValidating),
	kmsg.ListConfigResources:          fromKmsg(0, 1, notInKafkaGo).since(0, "3.7").since(1, "4.1"),
	kmsg.DescribeClientQuotas:         fromKafkaGo(1).since(0, "2.6"),
	kmsg.AlterClientQuotas:            fromKafkaGo(1).onControllers().changes(UnlessValidating).since(0, "2.6"),
	kmsg.DescribeUserSCRAMCredentials: fromKafkaGo(0).onControllers().since(0, "2.7"),
	kmsg.AlterUserSCRAMCredentials:    fromKafkaGo(0).toController().changes(Always).since(0, "2.7"),

	// ACLs and delegation tokens.
	kmsg.DescribeACLs:            fromKafkaGo(3).onControllers(),
	kmsg.CreateACLs:              fromKafkaGo(3).onControllers().changes(Always),
	kmsg.DeleteACLs:              fromKafkaGo(3).onControllers().changes(Always),
	kmsg.DescribeDelegationToken: fromKmsg(1, 3, notInKafkaGo).onControllers(),
	kmsg.CreateDelegationToken:   fromKmsg(1, 3, notInKafkaGo).onControllers().changes(Always).since(3, "3.3"),
	kmsg.RenewDelegationToken:    fromKmsg(1, 2, notInKafkaGo).onControllers().changes(Always),
	kmsg.ExpireDelegationToken:   fromKmsg(1, 2, notInKafkaGo).onControllers().changes(Always),

	// Consumer groups. Taking part in a group changes it.
	kmsg.ListGroups: fromKmsg(0, 5, "kafka-go stops before states (v4) and types (v5)").to(NamedBroker).
		since(4, "2.6").since(5, "3.8"),
	kmsg.DescribeGroups: fromKafkaGo(5).to(GroupCoordinator),
	kmsg.DeleteGroups:   fromKafkaGo(2).to(GroupCoordinator).changes(Always),
	kmsg.JoinGroup:      fromKafkaGo(7).to(GroupCoordinator).changes(Always),
	kmsg.SyncGroup:      fromKafkaGo(5).to(GroupCoordinator).changes(Always),
	kmsg.Heartbeat:      fromKmsg(0, 4, swapsFields).to(GroupCoordinator).changes(Always),
	kmsg.LeaveGroup:     fromKmsg(0, 5, swapsFields).to(GroupCoordinator).changes(Always),
	kmsg.OffsetFetch:    fromKmsg(1, 8, "kafka-go stops before batched groups (v8)").to(GroupCoordinator),
	kmsg.OffsetCommit: fromKmsg(2, 9, "kafka-go stops before member epochs (v9, KIP-848)").
		to(GroupCoordinator).changes(Always),
	kmsg.OffsetDelete:           fromKafkaGo(0).to(GroupCoordinator).changes(Always),
	kmsg.ConsumerGroupDescribe:  fromKmsg(0, 1, notInKafkaGo).to(GroupCoordinator).since(0, "4.0"),
	kmsg.ConsumerGroupHeartbeat: fromKmsg(0, 1, notInKafkaGo).to(GroupCoordinator).changes(Always).since(0, "4.0"),

	// Share and streams groups. Only brokers talk to a share coordinator. A ShareFetch acquires records.
	kmsg.ShareGroupHeartbeat:       fromKmsg(1, 1, notInKafkaGo).to(GroupCoordinator).changes(Always).since(1, "4.1"),
	kmsg.ShareGroupDescribe:        fromKmsg(1, 1, notInKafkaGo).to(GroupCoordinator).since(1, "4.1"),
	kmsg.ShareFetch:                fromKmsg(1, 2, notInKafkaGo).to(Leader).changes(Always).since(1, "4.1"),
	kmsg.ShareAcknowledge:          fromKmsg(1, 2, notInKafkaGo).to(Leader).changes(Always).since(1, "4.1"),
	kmsg.DescribeShareGroupOffsets: fromKmsg(0, 1, notInKafkaGo).to(GroupCoordinator).since(0, "4.1"),
	kmsg.AlterShareGroupOffsets:    fromKmsg(0, 0, notInKafkaGo).to(GroupCoordinator).changes(Always).since(0, "4.1"),
	kmsg.DeleteShareGroupOffsets:   fromKmsg(0, 0, notInKafkaGo).to(GroupCoordinator).changes(Always).since(0, "4.1"),
	kmsg.StreamsGroupDescribe:      fromKmsg(0, 1, notInKafkaGo).to(GroupCoordinator).since(0, "4.2"),

	// Transactions. AddPartitionsToTxn 4 and later are for brokers.
	kmsg.InitProducerID:       fromKafkaGo(4).to(TransactionCoordinator).changes(Always),
	kmsg.AddPartitionsToTxn:   fromKafkaGo(3).to(TransactionCoordinator).changes(Always),
	kmsg.AddOffsetsToTxn:      fromKafkaGo(3).to(TransactionCoordinator).changes(Always),
	kmsg.EndTxn:               fromKmsg(0, 5, noTransactionV2).to(TransactionCoordinator).changes(Always),
	kmsg.TxnOffsetCommit:      fromKmsg(0, 5, noTransactionV2).to(GroupCoordinator).changes(Always),
	kmsg.ListTransactions:     fromKmsg(0, 2, notInKafkaGo).to(NamedBroker).since(0, "3.0").since(1, "3.8"),
	kmsg.DescribeTransactions: fromKmsg(0, 0, notInKafkaGo).to(TransactionCoordinator).since(0, "3.0"),
	kmsg.DescribeProducers:    fromKmsg(0, 0, notInKafkaGo).to(Leader).since(0, "2.8"),
	kmsg.WriteTxnMarkers:      fromKmsg(0, 1, notInKafkaGo).to(Leader).changes(Always),

	// KRaft. A broker forwards these to the active controller.
	kmsg.DescribeQuorum:       fromKmsg(0, 2, notInKafkaGo).onControllers(),
	kmsg.UpdateFeatures:       fromKmsg(0, 2, notInKafkaGo).toController().changes(UnlessValidating).since(0, "2.7"),
	kmsg.UnregisterBroker:     fromKmsg(0, 0, notInKafkaGo).onControllers().changes(Always),
	kmsg.UnregisterController: fromKmsg(0, 0, notInKafkaGo).onControllers().changes(Always).since(0, "4.4"),
	kmsg.AddRaftVoter:         fromKmsg(0, 1, notInKafkaGo).onControllers().changes(Always).since(0, "3.9"),
	kmsg.RemoveRaftVoter:      fromKmsg(0, 0, notInKafkaGo).onControllers().changes(Always).since(0, "3.9"),
}
