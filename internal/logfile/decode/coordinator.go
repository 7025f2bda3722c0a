package decode

import (
	"errors"
	"fmt"
	"strconv"
)

// UnknownTypeError is the type of a record that a later release of Kafka wrote, or that is in another topic.
type UnknownTypeError int

func (e UnknownTypeError) Error() string { return fmt.Sprintf("record type %d is unknown", int(e)) }

// recordType is one kind of record in a coordinator's topic. Its key is never flexible.
type recordType struct {
	key   []field
	value message
}

// Coordinator decodes the records of one coordinator's topic.
type Coordinator struct {
	types map[int16]recordType
}

// AppendKey appends a record's key as JSON.
func (c Coordinator) AppendKey(out, key []byte) ([]byte, error) {
	id, t, err := c.typeOf(key)
	if err != nil {
		return out, err
	}
	r := reader{rest: key[2:], out: appendNumbered(out, "type", id)}
	if err := r.read(fixed(t.key...), 0); err != nil {
		return out, fmt.Errorf("the key: %w", err)
	}
	return append(r.out, '}'), nil
}

// AppendValue appends as JSON a value that is not null. The key tells its type.
func (c Coordinator) AppendValue(out, key, value []byte) ([]byte, error) {
	_, t, err := c.typeOf(key)
	if err != nil {
		return out, err
	}
	r := reader{rest: value}
	version := r.int16()
	r.out = appendNumbered(out, "version", version)
	if err := r.read(t.value, version); err != nil {
		return out, fmt.Errorf("the value: %w", err)
	}
	return append(r.out, '}'), nil
}

func (c Coordinator) typeOf(key []byte) (int16, recordType, error) {
	r := reader{rest: key}
	id := r.int16()
	t, known := c.types[id]
	switch {
	case r.failed:
		return 0, t, errors.New("the key is missing, or too short to have a type")
	case !known:
		return 0, t, UnknownTypeError(id)
	default:
		return id, t, nil
	}
}

// appendNumbered opens the object around a key or a value. Java has the number as a string.
func appendNumbered(out []byte, name string, n int16) []byte {
	out = append(out, `{"`+name+`":"`...)
	out = strconv.AppendInt(out, int64(n), 10)
	return append(out, `","data":`...)
}

// TransactionLog decodes __transaction_state.
func TransactionLog() Coordinator {
	return Coordinator{types: map[int16]recordType{
		0: {[]field{text("transactionalId")}, message{newest: 1, flexibleFrom: 1, fields: []field{
			i64("producerId"), i64("previousProducerId").tagged(0), i64("nextProducerId").tagged(1),
			i16("producerEpoch"), i16("nextProducerEpoch").tagged(3), i32("transactionTimeoutMs"),
			newField("transactionStatus", transactionStateKind),
			objects("transactionPartitions", text("topic"), list(i32("partitionIds"))),
			i64("transactionLastUpdateTimestampMs"), i64("transactionStartTimestampMs"),
			i16("clientTransactionVersion").tagged(2),
		}}},
	}}
}

// ShareGroupState decodes __share_group_state.
func ShareGroupState() Coordinator {
	key := []field{text("groupId"), uuid("topicId"), i32("partition")}
	completed := i32("deliveryCompleteCount").tagged(0)
	batches := objects("stateBatches", i64("firstOffset"), i64("lastOffset"), i8("deliveryState"), i16("deliveryCount"))
	return Coordinator{types: map[int16]recordType{
		0: {key, flexible(0, i32("snapshotEpoch"), i32("stateEpoch"), i32("leaderEpoch"), i64("startOffset"), completed,
			i64("createTimestamp"), i64("writeTimestamp"), batches)},
		1: {key, flexible(0, i32("snapshotEpoch"), i32("leaderEpoch"), i64("startOffset"), completed, batches)},
	}}
}
