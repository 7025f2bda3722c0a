package protobuf_test

import (
	"math"
	"math/rand/v2"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// maker makes random messages with the library.
type maker struct {
	*rand.Rand
	root protoreflect.MessageDescriptor
	// sign is that of all durations, so that two can be merged.
	sign int64
}

func pick[T any](m maker, from ...T) T { return from[m.IntN(len(from))] }

func marshal(message proto.Message) []byte {
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	if err != nil {
		panic(err)
	}
	return data
}

func (m maker) message(of protoreflect.MessageDescriptor, depth int) *dynamicpb.Message {
	message := dynamicpb.NewMessage(of)
	if known := m.wellKnown(of.FullName(), depth); known != nil {
		_ = proto.Unmarshal(marshal(known), message)
		return message
	}
	for i := range of.Fields().Len() {
		field := of.Fields().Get(i)
		left := m.IntN(3) == 0 || field.Message() != nil && (depth <= 0 || m.IntN(2) == 0)
		switch {
		case left && field.Cardinality() != protoreflect.Required:
		case field.IsMap():
			for range m.IntN(3) {
				message.Mutable(field).Map().Set(m.value(field.MapKey(), 0).MapKey(), m.value(field.MapValue(), depth))
			}
		case field.IsList():
			for range m.IntN(3) {
				message.Mutable(field).List().Append(m.value(field, depth))
			}
		default:
			message.Set(field, m.value(field, depth))
		}
	}
	return message
}

func (m maker) wellKnown(name protoreflect.FullName, depth int) proto.Message {
	nanos := pick(m, 0, 5e8, 1e3, m.Int64N(1e9))
	value, _ := structpb.NewValue(pick[any](m, nil, 1.5, "a", true, []any{nil, []any{}}, map[string]any{"@type": nil}))
	switch name {
	case "google.protobuf.Timestamp":
		return timestamppb.New(time.Unix(m.Int64N(3e11)-6e10, nanos))
	case "google.protobuf.Duration":
		return durationpb.New(time.Duration(m.sign * (m.Int64N(3)*1e9 + nanos)))
	case "google.protobuf.FieldMask":
		return &fieldmaskpb.FieldMask{Paths: pick(m, nil, []string{"a_b.c", "d1"})}
	case "google.protobuf.Value":
		return value
	case "google.protobuf.Any":
		inner := pick[proto.Message](m, value, timestamppb.New(time.Unix(1, nanos)), m.message(m.root, depth-1))
		return &anypb.Any{TypeUrl: "example.com/" + string(proto.MessageName(inner)), Value: marshal(inner)}
	}
	return nil
}

func (m maker) value(field protoreflect.FieldDescriptor, depth int) protoreflect.Value {
	bits := pick(m, 0, 1, math.MaxUint64, 1<<63, 1<<31, m.Uint64())
	float := pick(m, 0, math.Copysign(0, -1), 3, 0.1, 1e30, math.Inf(1), m.NormFloat64())
	text := pick(m, "", "a", "\"é\"\n😀", "@type")
	switch field.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return protoreflect.ValueOf(m.message(field.Message(), depth-1))
	case protoreflect.EnumKind:
		values := field.Enum().Values()
		if field.Enum().Name() == "Colour" && m.IntN(4) == 0 {
			return protoreflect.ValueOfEnum(77)
		}
		return protoreflect.ValueOf(values.Get(m.IntN(values.Len())).Number())
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(bits == 0)
	case protoreflect.StringKind:
		return protoreflect.ValueOf(text)
	case protoreflect.BytesKind:
		return protoreflect.ValueOf([]byte(text + pick(m, "", "\xff\xfe")))
	case protoreflect.FloatKind:
		return protoreflect.ValueOf(float32(float))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOf(float)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return protoreflect.ValueOf(int32(bits))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOf(uint32(bits))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOf(bits)
	}
	return protoreflect.ValueOf(int64(bits))
}
