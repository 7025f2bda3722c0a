package records

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/internal/pipeline/format"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// This file stands in for the Java classes that the properties of Confluent's reader may name.

// subject is empty if it would be named after a schema that was given by its id, which needs no subject.
func (r *avroReader) subject(part, text string) (string, error) {
	key := part + ".subject.name.strategy"
	class := cmp.Or(r.settings.Get(key), "TopicNameStrategy")
	strategy := strings.TrimPrefix(class, "io.confluent.kafka.serializers.subject.")
	switch name := recordName(text); {
	case strategy == "TopicNameStrategy":
		return r.topic + "-" + part, nil
	case strategy != "RecordNameStrategy" && strategy != "TopicRecordNameStrategy":
		return "", cli.Misusef("%s=%s: kgo has only Confluent's TopicName, RecordName and TopicRecordNameStrategy",
			key, class)
	case text == "":
		return "", nil
	case name == "":
		return "", cli.Misusef("%s=%s needs the schema of a record", key, class)
	case strategy == "RecordNameStrategy":
		return name, nil
	default:
		return r.topic + "-" + name, nil
	}
}

// recordName is empty for a schema without a name.
func recordName(text string) string {
	var named struct{ Name, Namespace string }
	_ = json.Unmarshal([]byte(text), &named) // A union or a primitive type has none.
	if named.Name == "" || named.Namespace == "" || strings.Contains(named.Name, ".") {
		return named.Name
	}
	return named.Namespace + "." + named.Name
}

// plainKeys encodes keys as one of Kafka's serializers does. It is nil for those that keep the text.
func plainKeys(class string) (pipeline.Encoder, error) {
	name := format.KafkaClass(class)
	size, isNumber := map[string]int{"ShortSerializer": 2, "IntegerSerializer": 4, "LongSerializer": 8}[name]
	switch {
	case name == "StringSerializer":
		return nil, nil
	case !isNumber:
		return nil, cli.Misusef("key.serializer=%s: kgo has only Kafka's for String, Short, Integer and Long", class)
	}
	return func(_ context.Context, out, text []byte, _ *produce.Record) ([]byte, error) {
		number, err := strconv.ParseInt(string(text), 10, 8*size)
		if err != nil {
			return nil, fmt.Errorf("it is not a whole number of %d bits", 8*size)
		}
		return append(out, binary.BigEndian.AppendUint64(nil, uint64(number))[8-size:]...), nil
	}, nil
}
