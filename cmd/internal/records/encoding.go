package records

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/produce"
	"github.com/kgo-cli/kgo/pkg/schema"
)

// Encoding is the flags that turn JSON into keys and values by their schemas. Close it after the run.
type Encoding struct {
	Env *cli.Env
	schemas

	keySubject, valueSubject string
}

// AddFlags defines --encode, --registry, and the flags that say which schemas to use.
func (e *Encoding) AddFlags(flags *pflag.FlagSet) {
	e.addFlags(flags, e.Env, "encode", "read the `part` of each line, key, value or both, as JSON, and encode it by "+
		"its subject's latest schema")
	flags.StringVar(&e.keySubject, "key-subject", "", "`subject` of the keys' schema (default: TOPIC-key)")
	flags.StringVar(&e.valueSubject, "value-subject", "", "`subject` of the values' schema (default: TOPIC-value)")
}

// Check reads those flags.
func (e *Encoding) Check(rules *cli.Rules) {
	e.check(rules)
	for _, p := range e.parts() {
		rules.Check(p.on || !rules.Has(p.name+"-subject"), "--"+p.name+"-subject needs --encode "+p.name)
	}
}

// Attach fetches the schemas for the loader's topic, and sets its encoders. It registers nothing.
func (e *Encoding) Attach(ctx context.Context, loader *pipeline.Loader, properties Properties) (err error) {
	topic := loader.Template.Topic
	loader.EncodeKey, err = e.encoder(ctx, &e.key, topic, e.keySubject, properties)
	if err != nil {
		return err
	}
	loader.EncodeValue, err = e.encoder(ctx, &e.value, topic, e.valueSubject, properties)
	if err != nil {
		return err
	}
	e.warnIfUnused()
	return nil
}

// encoder is nil for a part that is not encoded.
func (e *Encoding) encoder(
	ctx context.Context, p *part, topic, subject string, properties Properties,
) (pipeline.Encoder, error) {
	if !p.on {
		return nil, nil
	}
	found, err := e.find(ctx, p, topic, subject, properties)
	if err != nil {
		return nil, err
	}
	encoder, err := found.Encoder(p.options())
	if err != nil {
		return nil, err
	}
	// A record that was dumped may have a header that names its old schema, which readers would believe.
	header := "__" + p.name + "_schema_id"
	return func(_ context.Context, out, text []byte, record *produce.Record) ([]byte, error) {
		record.Headers = slices.DeleteFunc(record.Headers, func(h kafka.Header) bool { return h.Key == header })
		if isNull(text) { // That is how a tombstone is printed.
			return nil, nil
		}
		return encoder.AppendRecord(out, text)
	}, nil
}

func isNull(json []byte) bool { return string(bytes.TrimSpace(json)) == "null" }

// find gives a file's schema an id only if a flag brings a registry in, so that the bytes written do not depend on
// the environment.
func (e *Encoding) find(
	ctx context.Context, p *part, topic, subject string, properties Properties,
) (found *schema.Schema, err error) {
	if p.file != "" {
		found, err = schema.ReadFile(p.file)
		if err != nil || !e.hasFlag && subject == "" {
			return found, err
		}
	}
	registry, err := e.open(ctx, properties)
	if err != nil {
		return nil, err
	}
	subject = cmp.Or(subject, topic+"-"+p.name)
	if found != nil {
		found, err = registry.Lookup(ctx, subject, found)
	} else {
		found, err = registry.Latest(ctx, subject)
	}
	if errors.Is(err, schema.ErrNotFound) {
		return nil, fmt.Errorf("%w; kgo schemas --register adds a schema to the subject %q", err, subject)
	}
	return found, err
}
