package schema

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/segmentio/kafka-go"
	library "github.com/twmb/avro"
	"google.golang.org/protobuf/proto"

	"github.com/kgo-cli/kgo/internal/schema/avro"
)

// Serializer returns a function for the keys or values of produce.NewTyped. A nil pointer becomes a tombstone.
//
// For Avro, T is what package github.com/twmb/avro takes, such as a struct with "avro" tags. For Protobuf it may be a
// pointer to a generated message, which then stands in for [Options.Message]. Anything else goes through encoding/json.
func Serializer[T any](schema *Schema, options Options) (func(topic string, data T) ([]byte, error), error) {
	var zero T
	if message, ok := any(zero).(proto.Message); ok && schema.Format() == Protobuf {
		options.Message = "." + string(proto.MessageName(message))
	}
	e, err := schema.Encoder(options)
	if err != nil {
		return nil, err
	}
	return func(_ string, data T) ([]byte, error) {
		if value := reflect.ValueOf(data); !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil() {
			return nil, nil
		}
		return e.appendFramed(nil, func(out []byte) ([]byte, error) { return e.appendValue(out, data) })
	}, nil
}

func (e *Encoder) appendValue(out []byte, data any) ([]byte, error) {
	if e.schema.codec.Avro != nil {
		return e.schema.codec.Avro.Parsed.AppendEncode(out, data)
	}
	if message, ok := data.(proto.Message); ok && e.message != nil {
		if err := checkMessage(message, e.message.Name()); err != nil {
			return nil, err
		}
		return proto.MarshalOptions{Deterministic: true}.MarshalAppend(out, message)
	}
	text, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	return e.appendBody(out, text)
}

func checkMessage(message proto.Message, name string) error {
	if own := string(proto.MessageName(message)); own != name {
		return fmt.Errorf("the Go value is a %s, and the record a %s", own, name)
	}
	return nil
}

// Deserializer returns the reverse of a [Serializer], for the key or value and the headers of a consumed record. A
// tombstone becomes the zero value. Fields that T lacks are skipped, and those that the record lacks stay zero.
func Deserializer[T any](d *Decoder) func(ctx context.Context, data []byte, headers []kafka.Header) (T, error) {
	return func(ctx context.Context, data []byte, headers []kafka.Header) (value T, err error) {
		if data == nil {
			return value, nil
		}
		err = d.decode(ctx, data, headers, func(b body) (err error) {
			value, err = valueOf[T](b)
			return err
		})
		return value, err
	}
}

func valueOf[T any](b body) (value T, err error) {
	if b.schema.codec.Avro != nil {
		rest, err := b.schema.codec.Avro.Parsed.Decode(b.data, &value, library.SkipUnknown())
		if err == nil && len(rest) > 0 {
			err = fmt.Errorf("%d of its %d bytes are left over after the last field", len(rest), len(b.data))
		}
		return value, err
	}
	if zero, ok := any(value).(proto.Message); ok && b.message != nil {
		if err := checkMessage(zero, b.message.Name()); err != nil {
			return value, err
		}
		message := zero.ProtoReflect().New().Interface()
		value, _ = message.(T) // It was made from a T.
		return value, proto.Unmarshal(b.data, message)
	}
	text, err := b.appendJSON(nil, avro.Plain)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}
