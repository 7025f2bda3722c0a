package decode

import (
	"errors"
	"fmt"
	"maps"
)

// metadataType is one kind of metadata record. Its name lacks the _RECORD that all end in.
type metadataType struct {
	name  string
	value message
}

// Metadata decodes the records of __cluster_metadata and of its snapshots, or those of __remote_log_metadata.
type Metadata struct {
	types map[int]metadataType
}

// ClusterMetadata returns the decoder.
func ClusterMetadata() Metadata {
	types := nodeTypes()
	maps.Copy(types, topicTypes())
	maps.Copy(types, securityTypes())
	maps.Copy(types, clusterTypes())
	return Metadata{types: types}
}

// AppendValue appends a record's value as JSON. These records have no keys.
func (m Metadata) AppendValue(out, value []byte) ([]byte, error) {
	r := reader{rest: value}
	frameVersion := r.uvarint()
	id := r.uvarint()
	version := r.uvarint()
	t, known := m.types[id]
	switch {
	case r.failed || frameVersion != 1 || version > never:
		return out, errors.New("the value does not begin as a metadata record does")
	case !known:
		return out, UnknownTypeError(id)
	}
	r.out = fmt.Appendf(out, `{"type":"%s_RECORD","version":%d,"data":`, t.name, version)
	if err := r.read(t.value, int16(version)); err != nil {
		return out, fmt.Errorf("%s_RECORD: %w", t.name, err)
	}
	if len(r.rest) > 0 {
		return out, fmt.Errorf("%s_RECORD is followed by %d bytes", t.name, len(r.rest))
	}
	return append(r.out, '}'), nil
}

func nodeTypes() map[int]metadataType {
	endpoints := objects("endPoints", text("name"), text("host"), u16("port"), i16("securityProtocol"))
	features := objects("features", text("name"), i16("minSupportedVersion"), i16("maxSupportedVersion"))
	return map[int]metadataType{
		0: {"REGISTER_BROKER", flexible(4, i32("brokerId"), boolean("isMigratingZkBroker").since(2),
			uuid("incarnationId"), i64("brokerEpoch"), endpoints, features, text("rack"), boolean("fenced"),
			boolean("inControlledShutdown").since(1),
			list(uuid("logDirs")).since(3).tagged(0), list(uuid("cordonedLogDirs")).since(4).tagged(1))},
		1: {"UNREGISTER_BROKER", flexible(0, i32("brokerId"), i64("brokerEpoch"))},
		7: {"FENCE_BROKER", flexible(0, i32("id"), i64("epoch"))},
		8: {"UNFENCE_BROKER", flexible(0, i32("id"), i64("epoch"))},
		17: {"BROKER_REGISTRATION_CHANGE", flexible(3, i32("brokerId"), i64("brokerEpoch"), i8("fenced").tagged(0),
			i8("inControlledShutdown").since(1).tagged(1),
			list(uuid("logDirs")).since(2).tagged(2), list(uuid("cordonedLogDirs")).since(3).tagged(3))},
		27: {"REGISTER_CONTROLLER", flexible(0,
			i32("controllerId"), uuid("incarnationId"), boolean("zkMigrationReady"), endpoints, features)},
		29: {"UNREGISTER_CONTROLLER", flexible(0, i32("controllerId"))},
	}
}

func topicTypes() map[int]metadataType {
	brokers := func(name string) field { return list(i32(name)) }
	return map[int]metadataType{
		2: {"TOPIC", flexible(0, text("name"), uuid("topicId"))},
		3: {"PARTITION", flexible(2, i32("partitionId"), uuid("topicId"), brokers("replicas"), brokers("isr"),
			brokers("removingReplicas"), brokers("addingReplicas"), i32("leader"), i8("leaderRecoveryState").tagged(0),
			i32("leaderEpoch"), i32("partitionEpoch"), list(uuid("directories")).since(1),
			brokers("eligibleLeaderReplicas").since(2).tagged(1), brokers("lastKnownElr").since(2).tagged(2))},
		5: {"PARTITION_CHANGE", flexible(2, i32("partitionId"), uuid("topicId"), brokers("isr").tagged(0),
			i32("leader").tagged(1), brokers("replicas").tagged(2),
			brokers("removingReplicas").tagged(3), brokers("addingReplicas").tagged(4),
			i8("leaderRecoveryState").tagged(5), list(uuid("directories")).since(1).tagged(8),
			brokers("eligibleLeaderReplicas").since(2).tagged(6), brokers("lastKnownElr").since(2).tagged(7))},
		9:  {"REMOVE_TOPIC", flexible(0, uuid("topicId"))},
		28: {"CLEAR_ELR", flexible(0, text("topicName"))},
	}
}

func securityTypes() map[int]metadataType {
	return map[int]metadataType{
		10: {"DELEGATION_TOKEN", flexible(0, text("owner"), text("requester"), list(text("renewers")),
			i64("issueTimestamp"), i64("maxTimestamp"), i64("expirationTimestamp"), text("tokenId"))},
		26: {"REMOVE_DELEGATION_TOKEN", flexible(0, text("tokenId"))},
		11: {"USER_SCRAM_CREDENTIAL", flexible(0,
			text("name"), i8("mechanism"), blob("salt"), blob("storedKey"), blob("serverKey"), i32("iterations"))},
		22: {"REMOVE_USER_SCRAM_CREDENTIAL", flexible(0, text("name"), i8("mechanism"))},
		18: {"ACCESS_CONTROL_ENTRY", flexible(0, uuid("id"), i8("resourceType"), text("resourceName"),
			i8("patternType"), text("principal"), text("host"), i8("operation"), i8("permissionType"))},
		19: {"REMOVE_ACCESS_CONTROL_ENTRY", flexible(0, uuid("id"))},
	}
}

func clusterTypes() map[int]metadataType {
	return map[int]metadataType{
		4:  {"CONFIG", flexible(0, i8("resourceType"), text("resourceName"), text("name"), text("value"))},
		12: {"FEATURE_LEVEL", flexible(0, text("name"), i16("featureLevel"))},
		14: {"CLIENT_QUOTA", flexible(0, objects("entity", text("entityType"), text("entityName")),
			text("key"), newField("value", float64Kind), boolean("remove"))},
		15: {"PRODUCER_IDS", flexible(0, i32("brokerId"), i64("brokerEpoch"), i64("nextProducerId"))},
		20: {"NO_OP", flexible(0)},
		21: {"ZK_MIGRATION_STATE", flexible(0, i8("zkMigrationState"))},
		23: {"BEGIN_TRANSACTION", flexible(0, text("name").tagged(0))},
		24: {"END_TRANSACTION", flexible(0)},
		25: {"ABORT_TRANSACTION", flexible(0, text("reason").tagged(0))},
	}
}
