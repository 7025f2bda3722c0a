package format

import (
	"maps"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/pipeline"
)

// AvroClass is the formatter of kafka-avro-console-consumer.
const AvroClass = "io.confluent.kafka.formatter.AvroMessageFormatter"

// Avro is Confluent's formatter, for records whose decoders write Avro's own JSON encoding.
type Avro struct {
	// Decoded are the parts that it wants decoded.
	Decoded pipeline.Parts
	// PrintsIDs is true if each decoder must end its text with [Avro.AppendID].
	PrintsIDs bool
	Format    pipeline.Formatter

	beforeID []byte
}

// NewAvro reads the formatter's properties, most of which are those of Kafka's default formatter.
func NewAvro(settings map[string]string) (*Avro, error) {
	settings = maps.Clone(settings)
	for _, lacking := range []string{"print.value", "print.delivery", "print.epoch", "value.deserializer"} {
		delete(settings, lacking)
	}
	if strings.TrimSpace(settings["key.deserializer"]) == "io.confluent.kafka.serializers.KafkaAvroDeserializer" {
		delete(settings, "key.deserializer")
	}
	a := &Avro{Decoded: pipeline.Parts{Value: true}, beforeID: verbatim(settings, "schema.id.separator", "\t")}
	r := props.NewReader(settings)
	r.Bool("print.schema.ids", &a.PrintsIDs)
	r.Bool("print.key", &a.Decoded.Key)
	a.Decoded.Key = a.Decoded.Key && !r.Has("key.deserializer")
	parts, err := newDeserializers(settings)
	if err != nil {
		return nil, err
	}

	null := nullLiteral(settings)
	if !r.Has("headers.deserializer") { // Confluent's prints no header's value without one.
		parts.header = func(out, _ []byte) ([]byte, error) { return append(out, null...), nil }
	}
	if a.PrintsIDs {
		parts.value = asItIs(slices.Concat(null, a.beforeID, []byte("null")))
	}
	if a.PrintsIDs && a.Decoded.Key {
		parts.key = asItIs(slices.Concat(null, a.beforeID, null))
	}
	a.Format, err = fieldsFormatter(r, settings, parts)
	return a, err
}

// AppendID puts a schema's id after a key or a value.
func (a *Avro) AppendID(out []byte, id string) []byte {
	return append(append(out, a.beforeID...), id...)
}

// AvroProperties returns the names of the formatter's properties.
func AvroProperties() []string {
	return append(FormatterProperties(), "print.schema.ids", "schema.id.separator", "schema.registry.url")
}
