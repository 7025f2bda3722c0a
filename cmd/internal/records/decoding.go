package records

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/internal/pipeline/format"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/schema"
)

// Decoding is the flags that turn keys and values into JSON by their schemas. Close it after the run.
type Decoding struct {
	Env *cli.Env
	schemas

	avro *format.Avro // nil unless Confluent's formatter prints the records
}

// AddFlags defines --decode, --registry, and the flags for schemas in files.
func (d *Decoding) AddFlags(flags *pflag.FlagSet) {
	d.addFlags(flags, d.Env, "decode", "turn the `part` of each record, key, value or both, into JSON by its schema")
}

// Check reads those flags.
func (d *Decoding) Check(rules *cli.Rules) {
	d.check(rules)
	for _, p := range d.parts() {
		rules.Needs(p.name+"-message", p.name+"-schema-file") // In a registry's format each record names its own.
	}
}

// Attach sets the decoders. It reads schema files, but asks no registry yet.
func (d *Decoding) Attach(ctx context.Context, stages *pipeline.Stages, properties Properties) (err error) {
	stages.DecodeKey, err = d.decoder(ctx, &d.key, properties)
	if err != nil {
		return err
	}
	stages.DecodeValue, err = d.decoder(ctx, &d.value, properties)
	if err != nil {
		return err
	}
	d.warnIfUnused()
	return nil
}

// AttachFor is Attach for records that a display prints. Its formatter may ask for decoding too, and may name the
// registry.
func (d *Decoding) AttachFor(ctx context.Context, display *Display, stages *pipeline.Stages, client Properties) error {
	if err := display.load(); err != nil {
		return err
	}
	d.avro = display.avro
	if d.avro != nil {
		d.key.on = d.key.on || d.avro.Decoded.Key
		d.value.on = true
	}
	for _, p := range d.parts() {
		if p.on && d.avro == nil && display.settings[p.name+".deserializer"] != "" {
			return cli.Misusef("a %s cannot both be decoded and have a deserializer", p.name)
		}
	}
	return d.Attach(ctx, stages, client.With(display.settings))
}

// decoder is nil for a part that is not decoded.
func (d *Decoding) decoder(ctx context.Context, p *part, properties Properties) (pipeline.Decoder, error) {
	if !p.on {
		return nil, nil
	}
	decoder, err := d.schemaDecoder(ctx, p, properties)
	if err != nil {
		return nil, err
	}
	printsID := d.avro != nil && d.avro.PrintsIDs
	return func(ctx context.Context, out, data []byte, r *consume.Record) ([]byte, error) {
		out, err := decoder.AppendJSON(ctx, out, data, r.Headers)
		if err == nil && printsID {
			id, _ := decoder.SchemaID(data, r.Headers)
			out = d.avro.AppendID(out, id)
		}
		return out, graded(ctx, err)
	}, nil
}

func (d *Decoding) schemaDecoder(ctx context.Context, p *part, properties Properties) (*schema.Decoder, error) {
	options := p.options()
	options.AvroJSON = d.avro != nil
	if p.file != "" {
		local, err := schema.ReadFile(p.file)
		if err != nil {
			return nil, err
		}
		return local.Decoder(options)
	}
	registry, err := d.open(ctx, properties)
	if err != nil {
		return nil, err
	}
	return registry.Decoder(options), nil
}
