package records

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"sync"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/internal/schema/codec"
	"github.com/kgo-cli/kgo/internal/textfile"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
	"github.com/kgo-cli/kgo/pkg/schema"
)

// AvroReaderClass is the line reader of kafka-avro-console-producer.
const AvroReaderClass = "io.confluent.kafka.formatter.AvroMessageReader"

// AvroReaderProperties returns the names of the properties that it has beyond those of Kafka's reader.
func AvroReaderProperties() []string {
	names := []string{"schema.registry.url", "auto.register", "auto.register.schemas", "use.latest.version"}
	for _, name := range []string{"schema", "schema.file", "schema.id", "refs", "subject.name.strategy"} {
		names = append(names, "key."+name, "value."+name)
	}
	return append(names, "key.serializer", "use.schema.id")
}

// avroReader finds schemas by the properties of Confluent's reader.
type avroReader struct {
	registry *schema.Registry
	settings *props.Reader
	topic    string
	dryRun   bool

	registers, usesLatest bool
	usesID                int // -1 for none
}

// AttachAvroReader is Attach for the reader of kafka-avro-console-producer, with its settings. Like that, it registers
// a schema with the first record, unless the settings say otherwise.
func (e *Encoding) AttachAvroReader(
	ctx context.Context, loader *pipeline.Loader, settings client.Properties, properties Properties,
) (err error) {
	s := props.NewReader(settings)
	r := &avroReader{settings: s, topic: loader.Template.Topic, dryRun: e.Env.DryRun, registers: true, usesID: -1}
	var hasKeys bool
	s.Bool("parse.key", &hasKeys)
	s.Bool("auto.register.schemas", &r.registers)
	s.Bool("auto.register", &r.registers)
	s.Bool("use.latest.version", &r.usesLatest)
	s.Int("use.schema.id", &r.usesID, -1)
	for _, key := range []string{
		"key.metadata", "value.metadata", "key.rule.set", "value.rule.set", "use.latest.with.metadata", "use.schema.guid",
		"key.schema.id.serializer", "value.schema.id.serializer", "context.name.strategy",
	} {
		s.Only(key, "is not supported")
	}
	s.Only("normalize.schemas", "is not supported", "false")
	if s.Err() != nil {
		return cli.Usage(s.Err())
	}

	r.registry, err = e.open(ctx, properties)
	if err != nil {
		return err
	}
	switch serializer := s.Get("key.serializer"); {
	case hasKeys && serializer != "":
		loader.EncodeKey, err = plainKeys(serializer)
	case hasKeys:
		loader.EncodeKey, err = r.encoder(ctx, "key")
	}
	if err != nil {
		return err
	}
	loader.EncodeValue, err = r.encoder(ctx, "value")
	return err
}

func (r *avroReader) encoder(ctx context.Context, part string) (pipeline.Encoder, error) {
	given, text, err := r.given(ctx, part)
	if err != nil {
		return nil, err
	}
	subject, err := r.subject(part, text)
	if err != nil {
		return nil, err
	}
	prepare := sync.OnceValues(func() (*schema.Encoder, error) {
		used, err := r.used(ctx, subject, given)
		if err != nil {
			return nil, err
		}
		return used.Encoder(schema.Options{Key: part == "key", AvroJSON: true})
	})
	return func(_ context.Context, out, text []byte, _ *produce.Record) ([]byte, error) {
		encoder, err := prepare()
		if err != nil {
			return nil, pipeline.Fatal(err)
		}
		out, err = encoder.AppendRecord(out, text)
		if isNull(text) { // Where the schema allows null, it makes a tombstone.
			return nil, err
		}
		return out, err
	}, nil
}

// given returns the schema that the settings give, and its text unless they give its id.
func (r *avroReader) given(ctx context.Context, part string) (given *schema.Schema, text string, err error) {
	key := part + ".schema"
	switch {
	case r.settings.Has(key + ".id"):
		id, err := strconv.Atoi(r.settings.Get(key + ".id"))
		if err != nil {
			return nil, "", cli.Misusef("%s.id must be a number", key)
		}
		given, err = r.registry.ByID(ctx, id)
		return given, "", err
	case r.settings.Has(key):
		text = r.settings.Get(key)
	case r.settings.Has(key + ".file"):
		text, err = readSchema(r.settings.Get(key + ".file"))
	default:
		err = cli.Misusef("give the %s's schema in one of the properties %s, %[2]s.id and %[2]s.file", part, key)
	}
	if err != nil {
		return nil, "", err
	}
	var references []schema.Reference
	err = json.Unmarshal([]byte(cmp.Or(r.settings.Get(part+".refs"), "[]")), &references)
	if err != nil {
		return nil, "", cli.Misusef(`%s.refs must be a list such as [{"name":"a.B","subject":"b","version":1}]`, part)
	}
	given, err = r.registry.Parse(ctx, schema.Avro, text, references...)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", key, err)
	}
	return given, text, nil
}

func readSchema(path string) (string, error) {
	return textfile.Parse(path, codec.MaxMiB, func(text []byte) (string, error) { return string(text), nil })
}

// used returns the schema that records are written with, by the order of Confluent's serializer.
func (r *avroReader) used(ctx context.Context, subject string, given *schema.Schema) (*schema.Schema, error) {
	switch {
	case subject == "", r.registers && r.dryRun:
		return given, nil
	case r.registers:
		return r.registry.Register(ctx, subject, given)
	case r.usesID >= 0:
		return r.registry.ByID(ctx, r.usesID)
	case r.usesLatest:
		return r.registry.Latest(ctx, subject)
	default:
		return r.registry.Lookup(ctx, subject, given)
	}
}
