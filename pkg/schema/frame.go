package schema

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/schema/plain"
	"github.com/kgo-cli/kgo/internal/schema/protobuf"
)

// In Confluent's wire format, a record or a header of it begins with one of these, and then the schema's id or GUID.
// For Protobuf, the message indexes follow.
const (
	magicID   = 0
	magicGUID = 1
)

// maxIndexes is how deep message types may be nested in each other. protoc allows no more.
const maxIndexes = 32

// schemaID has either a number or a GUID.
type schemaID struct {
	number uint32
	guid   [16]byte
}

func (id schemaID) String() string {
	if id.guid != [16]byte{} {
		return string(plain.AppendUUID(nil, id.guid))
	}
	return strconv.FormatUint(uint64(id.number), 10)
}

// frame is a record whose schema's id has been read.
type frame struct {
	id schemaID
	// afterID is the rest of the header that has the id, or else of the record.
	afterID  []byte
	inHeader bool
	record   []byte
}

func readFrame(record []byte, headers []kafka.Header, key bool) (frame, error) {
	name := "__value_schema_id"
	if key {
		name = "__key_schema_id"
	}
	f := frame{record: record}
	start := record
	for _, header := range slices.Backward(headers) {
		if header.Key == name && header.Value != nil {
			start = header.Value
			f.inHeader = true
			break
		}
	}
	switch {
	case len(start) >= 5 && start[0] == magicID:
		f.id.number = binary.BigEndian.Uint32(start[1:])
		f.afterID = start[5:]
	case len(start) >= 17 && start[0] == magicGUID:
		f.id.guid = [16]byte(start[1:])
		f.afterID = start[17:]
	case f.inHeader:
		return f, fmt.Errorf("the header %s holds no schema's id or GUID", name)
	default:
		return f, errNoFrame
	}
	return f, nil
}

var errNoFrame = errors.New("it does not begin with a schema's id, as records in Confluent's wire format do")

// payload returns the record without its frame, and for Protobuf its message, unless that is given.
func (f *frame) payload(schema *Schema, message *protobuf.Message) ([]byte, *protobuf.Message, error) {
	rest := f.afterID
	var err error
	if file := schema.codec.Protobuf; file != nil {
		var storage [maxIndexes]int
		var path []int
		path, rest, err = readIndexes(storage[:0], rest)
		if err == nil && message == nil {
			message, err = file.MessageAt(path)
		}
	}
	if f.inHeader {
		rest = f.record
	}
	return rest, message, err
}

func readIndexes(path []int, data []byte) (_ []int, rest []byte, err error) {
	count, size := binary.Varint(data)
	if size > 0 && count == 0 { // That is short for the first message.
		return append(path, 0), data[size:], nil
	}
	for size > 0 && int64(len(path)) < count && count <= maxIndexes {
		data = data[size:]
		var index int64
		index, size = binary.Varint(data)
		path = append(path, int(index))
	}
	if size <= 0 || len(path) == 0 {
		return nil, nil, errors.New("it has no message indexes after its schema's id")
	}
	return path, data[size:], nil
}

// prefix is what a schema's records begin with.
func (s *Schema) prefix(message *protobuf.Message) ([]byte, error) {
	if !s.registered {
		return nil, nil
	}
	prefix := binary.BigEndian.AppendUint32([]byte{magicID}, uint32(s.id))
	switch {
	case message == nil:
		return prefix, nil
	case message.Path() == nil:
		return nil, fmt.Errorf("%s is defined in an import, and a record can name only its schema's own", message.Name())
	case slices.Equal(message.Path(), []int{0}):
		return append(prefix, 0), nil
	}
	prefix = binary.AppendVarint(prefix, int64(len(message.Path())))
	for _, index := range message.Path() {
		prefix = binary.AppendVarint(prefix, int64(index))
	}
	return prefix, nil
}
