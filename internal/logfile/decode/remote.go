package decode

// The types of record in __remote_log_metadata.
const (
	remoteSegment  = "REMOTE_LOG_SEGMENT_METADATA"
	remoteUpdate   = "REMOTE_LOG_SEGMENT_METADATA_UPDATE"
	remoteDeletion = "REMOTE_PARTITION_DELETE_METADATA"
	remoteSnapshot = "REMOTE_LOG_SEGMENT_METADATA_SNAPSHOT"
)

// RemoteLogMetadata decodes __remote_log_metadata, whose records are framed as those of KRaft's log are.
func RemoteLogMetadata() Metadata {
	partition := object("topicIdPartition", text("name"), uuid("id"), i32("partition"))
	segmentID := object("remoteLogSegmentId", partition, uuid("id"))
	segment := func(id field) message {
		return flexible(0, id, i64("startOffset"), i64("endOffset"), i32("brokerId"), i64("maxTimestampMs"),
			i64("eventTimestampMs"), objects("segmentLeaderEpochs", i32("leaderEpoch"), i64("offset")),
			i32("segmentSizeInBytes"), blob("customMetadata"), i8("remoteLogSegmentState"),
			boolean("txnIndexEmpty").tagged(0))
	}
	return Metadata{types: map[int]metadataType{
		0: {remoteSegment, segment(segmentID)},
		1: {remoteUpdate, flexible(0,
			segmentID, i32("brokerId"), i64("eventTimestampMs"), blob("customMetadata"), i8("remoteLogSegmentState"))},
		2: {remoteDeletion, flexible(0,
			partition, i32("brokerId"), i64("eventTimestampMs"), i8("remotePartitionDeleteState"))},
		3: {remoteSnapshot, segment(uuid("segmentId"))},
	}}
}
