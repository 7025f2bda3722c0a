// Package records has the flags that commands which read records share, so that each flag means the same in all.
package records

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/internal/pipeline/format"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Display is the flags that say how records are printed. Call its methods in the order in which they stand here.
type Display struct {
	Env *cli.Env

	template, class, file              string
	pairs                              []string
	keyDeserializer, valueDeserializer string
	skipsOnError                       bool

	byTemplate pipeline.Formatter // nil without --format
	table      *table             // nil for other formats
	settings   client.Properties  // nil until they are loaded
	avro       *format.Avro       // nil for other formatters
}

// DisplayHelp lists the verbs of --format and the formatter's properties, for a command's help.
const DisplayHelp = `Verbs of --format: ` + format.TemplateHelp + `.

Formatter properties: print.timestamp, print.partition, print.offset, print.headers, print.key,
print.value, key.separator, line.separator, headers.separator, null.literal, key.deserializer, value.deserializer,
headers.deserializer.`

// AddFlags defines --format, and the flags of Java's console consumers.
func (d *Display) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&d.template, "format", "", "print each record by this `string` of kcat's -f, such as '%k %s\\n'")
	flags.StringVar(&d.class, "formatter", "",
		"`class` of one of Kafka's formatters: Default, Logging, NoOp or OffsetsMessageFormatter")
	flags.StringArrayVar(&d.pairs, "formatter-property", nil, "what to print, as `key=value`; may be repeated")
	cli.OldNames(flags, "formatter-property", "property")
	flags.StringVar(&d.file, "formatter-config", "", "`file` of formatter properties")
	flags.StringVar(&d.keyDeserializer, "key-deserializer", "", "`class` of one of Kafka's deserializers, for keys")
	flags.StringVar(&d.valueDeserializer, "value-deserializer", "",
		"`class` of one of Kafka's deserializers, for values")
	flags.BoolVar(&d.skipsOnError, "skip-message-on-error", false,
		"report a record that cannot be decoded or formatted, and go on")
}

// Check adds the rules of those flags.
func (d *Display) Check(rules *cli.Rules) {
	if rules.Has(javaFlags()...) {
		rules.AsJava("--output json and table print whole records, and take no formatter or deserializer")
	}
	if !rules.Has("format") {
		return
	}
	rules.Excludes("format", javaFlags()...)
	rules.AsJava("--output json and table print whole records, and take no --format")
	isOutput := new(output.Format).Set(d.template) == nil
	rules.Check(!isOutput, "--format takes verbs such as %s; did you mean --output "+d.template+"?")
	var err error
	d.byTemplate, err = format.Template(d.template)
	rules.Refuse("--format", err)
}

func javaFlags() []string {
	return []string{"formatter", "formatter-property", "formatter-config", "key-deserializer", "value-deserializer"}
}

// Flags returns the names of the flags that shape a record's text.
func (*Display) Flags() []string { return append(javaFlags(), "format") }

// Attach gives a pipeline its Format, Sink and Skip. Its decoders must be set. With commits, each record is written
// out before the next poll, where a table would otherwise wait a moment for more rows.
func (d *Display) Attach(p *pipeline.Pipeline, commits bool) (err error) {
	if err := d.load(); err != nil {
		return err
	}
	p.Sink = pipeline.Writer{Out: d.Env.Stdout}
	if d.skipsOnError {
		p.Skip = d.skip
	}
	switch {
	case d.byTemplate != nil:
		p.Format = d.byTemplate
	case d.Env.Format == output.FormatJSON:
		p.Format = format.JSON(p.Decoded())
	case d.Env.Format == output.FormatTable:
		d.table = newTable(&d.Env.Printer, !commits)
		p.Format = format.Cells(p.Decoded())
		p.Sink = pipeline.Writer{Out: d.table}
	case d.avro != nil && p.Decodes():
		p.Format = d.avro.Format
	default:
		p.Format, err = format.Java(d.class, d.settings)
	}
	return cli.Usage(err)
}

func (d *Display) skip(err error) {
	d.Env.EndProgress()
	d.Env.LogError(fmt.Errorf("skipping %w", err))
}

// Finish completes the output of a run that ended with that error, or nil. It returns the first failure of the two.
func (d *Display) Finish(ended error) error {
	if pipeline.Skippable(ended) {
		ended = fmt.Errorf("%w; --skip-message-on-error goes on after such a record", ended)
	}
	if d.table == nil || errors.Is(ended, pipeline.ErrBlocked) {
		return ended
	}
	err := d.table.finish()
	return cmp.Or(ended, err)
}

// load reads the formatter's settings once, since their file may be a pipe.
func (d *Display) load() (err error) {
	if d.settings != nil {
		return nil
	}
	d.settings, err = cli.ReadSettings(d.file, "formatter-property", d.pairs)
	if err != nil {
		return err
	}
	if d.keyDeserializer != "" {
		d.settings["key.deserializer"] = d.keyDeserializer
	}
	if d.valueDeserializer != "" {
		d.settings["value.deserializer"] = d.valueDeserializer
	}
	if strings.TrimSpace(d.class) != format.AvroClass {
		WarnOfTypos(d.Env, d.settings, format.FormatterProperties())
		return nil
	}
	WarnOfTypos(d.Env, d.settings, format.AvroProperties())
	d.avro, err = format.NewAvro(d.settings)
	return cli.Usage(err)
}

// WarnOfTypos names the settings that are nearly among the known ones. Java's tools say nothing of them, and so
// does kgo under their names.
func WarnOfTypos(env *cli.Env, settings client.Properties, known []string) {
	if env.AsJavaTool {
		return
	}
	for _, warning := range format.Misspelled(settings, known) {
		env.LogWarning(output.Harmless(warning))
	}
}
