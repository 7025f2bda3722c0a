package decode

import "fmt"

// ControlType says what a control record marks.
type ControlType int16

// The ends of transactions, and what KRaft writes into its log and snapshots.
const (
	Abort ControlType = iota
	Commit
	LeaderChange
	SnapshotHeader
	SnapshotFooter
	KRaftVersion
	KRaftVoters
)

// String is Kafka's name for the type.
func (t ControlType) String() string {
	names := [...]string{
		"ABORT", "COMMIT", "LEADER_CHANGE", "SNAPSHOT_HEADER", "SNAPSHOT_FOOTER", "KRAFT_VERSION", "KRAFT_VOTERS",
	}
	if t < 0 || int(t) >= len(names) {
		return "UNKNOWN"
	}
	return names[t]
}

// Control is a control record.
type Control struct {
	Type ControlType
	// CoordinatorEpoch is that of an Abort or a Commit, and Data the JSON of KRaft's types.
	CoordinatorEpoch int32
	Data             []byte
}

// ReadControl decodes a record of a control batch. Of an unknown type it returns only the type.
func ReadControl(key, value []byte) (Control, error) {
	r := reader{rest: key}
	r.int16() // The key's version does not change where its type is.
	control := Control{Type: ControlType(r.int16())}
	if r.failed {
		return control, fmt.Errorf("the control record's key: %w", errShort)
	}

	r = reader{rest: value}
	version := r.int16()
	var err error
	switch content, ofKRaft := kraftControl(control.Type); {
	case ofKRaft:
		r.rest = value // The version is also the first field.
		err = r.read(content, version)
		control.Data = r.out
	case control.Type == Abort || control.Type == Commit:
		control.CoordinatorEpoch = int32(r.unsigned(4))
		if r.failed {
			err = errShort
		}
	}
	if err != nil {
		return control, fmt.Errorf("the %s record: %w", control.Type, err)
	}
	return control, nil
}

func kraftControl(t ControlType) (content message, ofKRaft bool) {
	switch t {
	case LeaderChange:
		voters := func(name string) field { return objects(name, i32("voterId"), uuid("voterDirectoryId").since(1)) }
		return flexible(1, i16("version"), i32("leaderId"), voters("voters"), voters("grantingVoters")), true
	case SnapshotHeader:
		return flexible(0, i16("version"), i64("lastContainedLogTimestamp")), true
	case SnapshotFooter:
		return flexible(0, i16("version")), true
	case KRaftVersion:
		return flexible(0, i16("version"), i16("kRaftVersion")), true
	case KRaftVoters:
		return flexible(0, i16("version"), objects("voters", i32("voterId"), uuid("voterDirectoryId"),
			objects("endpoints", text("name"), text("host"), u16("port")),
			object("kRaftVersionFeature", i16("minSupportedVersion"), i16("maxSupportedVersion")))), true
	default:
		return message{}, false
	}
}
