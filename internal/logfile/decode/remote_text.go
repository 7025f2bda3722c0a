package decode

import (
	"encoding/json"
	"fmt"
	"strings"
)

// remoteRecord has the fields of all four types of record, which encoding/json matches in any letter case.
type remoteRecord struct {
	RemoteLogSegmentID               remoteSegmentID
	SegmentID                        string
	TopicIDPartition                 remotePartition
	StartOffset, EndOffset           int64
	MaxTimestampMs, EventTimestampMs int64
	BrokerID, SegmentSizeInBytes     int32
	SegmentLeaderEpochs              []struct{ LeaderEpoch, Offset int64 }
	CustomMetadata                   []byte
	RemoteLogSegmentState            int8
	RemotePartitionDeleteState       int8
	TxnIndexEmpty                    bool
}

type remotePartition struct {
	Name, ID  string
	Partition int32
}

func (p remotePartition) String() string { return fmt.Sprintf("%s:%s-%d", p.ID, p.Name, p.Partition) }

type remoteSegmentID struct {
	TopicIDPartition remotePartition
	ID               string
}

func (s remoteSegmentID) String() string {
	return fmt.Sprintf("RemoteLogSegmentId{topicIdPartition=%v, id=%s}", s.TopicIDPartition, s.ID)
}

// AppendRemoteText appends what Java prints for a record, given the JSON that [RemoteLogMetadata] made of it. Only
// this topic's records does Java not print as JSON.
func AppendRemoteText(out, document []byte) ([]byte, error) {
	var decoded struct {
		Type string
		Data remoteRecord
	}
	if err := json.Unmarshal(document, &decoded); err != nil {
		return out, err
	}
	r := decoded.Data
	switch strings.TrimSuffix(decoded.Type, "_RECORD") {
	case remoteSegment:
		return fmt.Appendf(out, "RemoteLogSegmentMetadata{remoteLogSegmentId=%v, startOffset=%d, endOffset=%d, "+
			"brokerId=%d, maxTimestampMs=%d, eventTimestampMs=%d, %s}", r.RemoteLogSegmentID, r.StartOffset, r.EndOffset,
			r.BrokerID, r.MaxTimestampMs, r.EventTimestampMs, r.contents()), nil
	case remoteSnapshot:
		return fmt.Appendf(out, "RemoteLogSegmentMetadataSnapshot{segmentId=%s, startOffset=%d, endOffset=%d, "+
			"maxTimestampMs=%d, %s}", r.SegmentID, r.StartOffset, r.EndOffset, r.MaxTimestampMs, r.contents()), nil
	case remoteUpdate:
		return fmt.Appendf(out, "RemoteLogSegmentMetadataUpdate{remoteLogSegmentId=%v, %s, eventTimestampMs=%d, "+
			"brokerId=%d}", r.RemoteLogSegmentID, r.status(), r.EventTimestampMs, r.BrokerID), nil
	default:
		state := stateName(r.RemotePartitionDeleteState,
			"DELETE_PARTITION_MARKED", "DELETE_PARTITION_STARTED", "DELETE_PARTITION_FINISHED")
		return fmt.Appendf(out, "RemotePartitionDeleteMetadata{topicPartition=%v, state=%s, eventTimestampMs=%d, "+
			"brokerId=%d}", r.TopicIDPartition, state, r.EventTimestampMs, r.BrokerID), nil
	}
}

// contents is the text that a segment and its snapshot end with.
func (r remoteRecord) contents() string {
	epochs := make([]string, len(r.SegmentLeaderEpochs))
	for i, epoch := range r.SegmentLeaderEpochs {
		epochs[i] = fmt.Sprintf("%d=%d", epoch.LeaderEpoch, epoch.Offset)
	}
	return fmt.Sprintf("segmentLeaderEpochs={%s}, segmentSizeInBytes=%d, %s, txnIdxEmpty=%t",
		strings.Join(epochs, ", "), r.SegmentSizeInBytes, r.status(), r.TxnIndexEmpty)
}

// status is the text of the fields that an update changes.
func (r remoteRecord) status() string {
	custom := "Optional.empty"
	if r.CustomMetadata != nil {
		custom = fmt.Sprintf("Optional[CustomMetadata{%d bytes}]", len(r.CustomMetadata))
	}
	state := stateName(r.RemoteLogSegmentState,
		"COPY_SEGMENT_STARTED", "COPY_SEGMENT_FINISHED", "DELETE_SEGMENT_STARTED", "DELETE_SEGMENT_FINISHED")
	return "customMetadata=" + custom + ", state=" + state
}
