package decode

import "maps"

// protocolTypeField is the one that says what a classic group's members have in their bytes.
const protocolTypeField = "protocolType"

// Offsets decodes __consumer_offsets: commits, and the state of classic, consumer, share and streams groups.
func Offsets() Coordinator {
	types := classicGroupTypes()
	maps.Copy(types, consumerGroupTypes())
	maps.Copy(types, shareGroupTypes())
	maps.Copy(types, streamsGroupTypes())
	return Coordinator{types: types}
}

func groupKey() []field  { return []field{text("groupId")} }
func memberKey() []field { return []field{text("groupId"), text("memberId")} }
func partitions() field  { return list(i32("partitions")) }

func targetAssignmentMetadata() recordType {
	return recordType{groupKey(), flexible(0, i32("assignmentEpoch"), i64("assignmentTimestamp").tagged(0))}
}

func targetAssignment() recordType {
	return recordType{memberKey(), flexible(0, objects("topicPartitions", uuid("topicId"), partitions()))}
}

func currentAssignment(held ...field) recordType {
	epochs := []field{i32("memberEpoch"), i32("previousMemberEpoch"), i8("state")}
	return recordType{memberKey(), flexible(0, append(epochs, held...)...)}
}

func classicGroupTypes() map[int16]recordType {
	commitKey := []field{text("group"), text("topic"), i32("partition")}
	subscription := newField("subscription", embeddedKind,
		list(text("topics")), blob("userData"), objects("ownedPartitions", text("topic"), partitions()).since(1),
		i32("generationId").since(2), text("rackId").since(3))
	assignment := newField("assignment", embeddedKind,
		objects("assignedPartitions", text("topic"), partitions()), blob("userData"))
	return map[int16]recordType{
		0: {commitKey, fixed(i64("offset"), text("metadata"), i64("commitTimestamp"))},
		1: {commitKey, message{newest: 4, flexibleFrom: 4, fields: []field{
			i64("offset"), i32("leaderEpoch").since(3), text("metadata"), i64("commitTimestamp"),
			i64("expireTimestamp").since(1).until(1), uuid("topicId").tagged(0),
		}}},
		2: {[]field{text("group")}, message{newest: 4, flexibleFrom: 4, fields: []field{
			text(protocolTypeField), i32("generation"), text("protocol"), text("leader"),
			i64("currentStateTimestamp").since(2),
			objects("members", text("memberId"), text("groupInstanceId").since(3), text("clientId"), text("clientHost"),
				i32("rebalanceTimeout").since(1), i32("sessionTimeout"), subscription, assignment),
		}}},
	}
}

func consumerGroupTypes() map[int16]recordType {
	held := func(name string) field {
		return objects(name, uuid("topicId"), partitions(), list(i32("assignmentEpochs")).tagged(0))
	}
	classicMember := object("classicMemberMetadata",
		i32("sessionTimeoutMs"), objects("supportedProtocols", text("name"), blob("metadata")))
	return map[int16]recordType{
		3: {groupKey(), flexible(0, i32("epoch"), i64("metadataHash").tagged(0))},
		4: {groupKey(), flexible(0, objects("topics", uuid("topicId"), text("topicName"), i32("numPartitions"),
			objects("partitionMetadata", i32("partition"), list(text("racks")))))},
		5: {memberKey(), flexible(0, text("instanceId"), text("rackId"), text("clientId"), text("clientHost"),
			list(text("subscribedTopicNames")), text("subscribedTopicRegex"), i32("rebalanceTimeoutMs"),
			text("serverAssignor"), classicMember.orNull().tagged(0))},
		6: targetAssignmentMetadata(),
		7: targetAssignment(),
		8: currentAssignment(held("assignedPartitions"), held("partitionsPendingRevocation")),
		16: {
			[]field{text("groupId"), text("regularExpression")},
			flexible(0, list(text("topics")), i64("version"), i64("timestamp")),
		},
	}
}

func shareGroupTypes() map[int16]recordType {
	return map[int16]recordType{
		10: {memberKey(), flexible(0,
			text("rackId"), text("clientId"), text("clientHost"), list(text("subscribedTopicNames")))},
		11: {groupKey(), flexible(0, i32("epoch"), i64("metadataHash"))},
		12: targetAssignmentMetadata(),
		13: targetAssignment(),
		14: currentAssignment(objects("assignedPartitions", uuid("topicId"), partitions())),
		15: {groupKey(), flexible(0,
			objects("initializingTopics", uuid("topicId"), text("topicName"), partitions()),
			objects("initializedTopics", uuid("topicId"), text("topicName"), partitions()),
			objects("deletingTopics", uuid("topicId"), text("topicName")))},
	}
}

func streamsGroupTypes() map[int16]recordType {
	pairs := func(name string) field { return objects(name, text("key"), text("value")) }
	tasks := func(name string) field {
		return objects(name, text("subtopologyId"), partitions(), list(i32("assignmentEpochs")).tagged(0))
	}
	topics := func(name string) field {
		return objects(name, text("name"), i32("partitions"), i16("replicationFactor"), pairs("topicConfigs"))
	}
	return map[int16]recordType{
		17: {groupKey(), flexible(0, i32("epoch"), i64("metadataHash"), i32("validatedTopologyEpoch").tagged(0),
			pairs("lastAssignmentConfigs").tagged(1),
			i32("storedDescriptionTopologyEpoch").tagged(2), i32("failedDescriptionTopologyEpoch").tagged(3))},
		19: {memberKey(), flexible(0, text("instanceId"), text("rackId"), text("clientId"), text("clientHost"),
			i32("rebalanceTimeoutMs"), i32("topologyEpoch"), text("processId"),
			object("userEndpoint", text("host"), u16("port")).orNull(), pairs("clientTags"))},
		20: targetAssignmentMetadata(),
		21: {memberKey(), flexible(0, tasks("activeTasks"), tasks("standbyTasks"), tasks("warmupTasks"))},
		22: currentAssignment(tasks("activeTasks"), tasks("standbyTasks"), tasks("warmupTasks"),
			tasks("activeTasksPendingRevocation"), tasks("standbyTasksPendingRevocation"),
			tasks("warmupTasksPendingRevocation")),
		23: {groupKey(), flexible(0, i32("epoch"), objects("subtopologies",
			text("subtopologyId"), list(text("sourceTopics")), list(text("sourceTopicRegex")),
			topics("stateChangelogTopics"), list(text("repartitionSinkTopics")), topics("repartitionSourceTopics"),
			objects("copartitionGroups",
				list(i16("sourceTopics")), list(i16("sourceTopicRegex")), list(i16("repartitionSourceTopics")))))},
	}
}
