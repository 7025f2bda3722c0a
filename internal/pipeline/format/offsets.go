package format

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

var errNotACommit = errors.New("the record is not one of __consumer_offsets")

// readCommit returns no key for the topic's other kinds of record, and no value for a deletion.
func readCommit(r *consume.Record) (key *kmsg.OffsetCommitKey, value *kmsg.OffsetCommitValue, err error) {
	const lastCommitKey = 1
	if len(r.Key) < 2 || binary.BigEndian.Uint16(r.Key) > lastCommitKey {
		return nil, nil, nil
	}
	key = new(kmsg.OffsetCommitKey)
	if err := key.ReadFrom(r.Key); err != nil {
		return nil, nil, errNotACommit
	}
	if r.Value != nil {
		value = new(kmsg.OffsetCommitValue)
		if err := value.ReadFrom(r.Value); err != nil {
			return nil, nil, errNotACommit
		}
	}
	return key, value, nil
}

type commitDocument struct {
	Key struct {
		Type int16     `json:"type"`
		Data commitKey `json:"data"`
	} `json:"key"`
	Value *commitValue `json:"value"`
}

type commitKey struct {
	Group     string `json:"group"`
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
}

type commitValue struct {
	Version int16 `json:"version"`
	Data    struct {
		Offset          int64  `json:"offset"`
		LeaderEpoch     *int32 `json:"leaderEpoch,omitempty"`
		Metadata        string `json:"metadata"`
		CommitTimestamp int64  `json:"commitTimestamp"`
		ExpireTimestamp *int64 `json:"expireTimestamp,omitempty"`
		TopicID         string `json:"topicId,omitempty"`
	} `json:"data"`
}

// The versions of a commit's value that have each field.
const withExpiry, firstWithEpoch = 1, 3

// commitAsJSON puts nothing between documents, like Kafka 4's formatter.
func commitAsJSON(out []byte, r *consume.Record) ([]byte, error) {
	key, value, err := readCommit(r)
	if key == nil {
		return out, err
	}
	var document commitDocument
	document.Key.Type = key.Version
	document.Key.Data = commitKey{key.Group, key.Topic, key.Partition}
	if value != nil {
		document.Value = &commitValue{Version: value.Version}
		data := &document.Value.Data
		data.Offset = value.Offset
		data.Metadata = value.Metadata
		data.CommitTimestamp = value.CommitTimestamp
		if value.Version >= firstWithEpoch {
			data.LeaderEpoch = &value.LeaderEpoch
		} else if value.Version == withExpiry {
			data.ExpireTimestamp = &value.ExpireTimestamp
		}
		if id := client.TopicID(value.TopicID); id != (client.TopicID{}) {
			data.TopicID = id.String()
		}
	}
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(&document)
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), err
}

// commitAsText is the formatter of releases before 4.
func commitAsText(out []byte, r *consume.Record) ([]byte, error) {
	key, value, err := readCommit(r)
	if key == nil {
		return out, err
	}
	out = fmt.Appendf(out, "[%s,%s,%d]::", key.Group, key.Topic, key.Partition)
	if value == nil {
		return append(out, "NULL\n"...), nil
	}
	epoch, expiry := "Optional.empty", "None"
	if value.Version >= firstWithEpoch && value.LeaderEpoch >= 0 {
		epoch = fmt.Sprintf("Optional[%d]", value.LeaderEpoch)
	} else if value.Version == withExpiry {
		expiry = fmt.Sprintf("Some(%d)", value.ExpireTimestamp)
	}
	return fmt.Appendf(out,
		"OffsetAndMetadata(offset=%d, leaderEpoch=%s, metadata=%s, commitTimestamp=%d, expireTimestamp=%s)\n",
		value.Offset, epoch, value.Metadata, value.CommitTimestamp, expiry), nil
}
