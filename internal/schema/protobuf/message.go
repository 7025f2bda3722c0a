package protobuf

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// unknownKey holds, in base64, the fields of a message that its schema does not have, so that none is lost.
const unknownKey = "@unknown"

// Message is a message type, with all that can be worked out before the first record.
type Message struct {
	name   string
	file   *File
	fields []*field // as they are declared
	sorted []*field // by number
	// numbered is indexed by number, up to the highest that is below 256.
	numbered []*field
	byNumber map[protowire.Number]*field
	byName   map[string]*field
	oneofs   int

	// path is the message indexes, or nil for a message of an imported file.
	path                 []int
	nested, nestedInText []*Message
	mapEntry, builtIn    bool
	form                 form
}

// Path returns the message indexes that a record begins with, or nil for a message of an imported file.
func (m *Message) Path() []int { return m.path }

// Name is the full name.
func (m *Message) Name() string { return m.name }

func (m *Message) fieldAt(number protowire.Number) *field {
	if int(number) < len(m.numbered) {
		return m.numbered[number]
	}
	return m.byNumber[number]
}

type field struct {
	name   string
	key    string // in quotes, with the colon
	index  int    // among the message's fields
	number protowire.Number
	kind   protoreflect.Kind
	wire   protowire.Type
	// oneof is the index of the field's oneof, or -1.
	oneof int

	repeated, packed, required bool
	// optional is true if a field that is not set differs from one that is zero.
	optional bool

	message *Message
	enum    *enum
}

func (f *field) isMap() bool { return f.repeated && f.message != nil && f.message.mapEntry }

func (f *field) packable() bool {
	return f.repeated && f.wire != protowire.BytesType && f.wire != protowire.StartGroupType
}

type enum struct {
	name    string
	quoted  map[int32]string
	numbers map[string]int32
	isNull  bool // google.protobuf.NullValue
}

func wireType(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.DoubleKind, protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		return protowire.Fixed64Type
	case protoreflect.FloatKind, protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		return protowire.Fixed32Type
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.GroupKind:
		return protowire.StartGroupType
	}
	return protowire.VarintType
}
