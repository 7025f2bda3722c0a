// Package dumplog is kgo dump-log, which stands in for kafka-dump-log.
package dumplog

import (
	"context"
	"errors"
	"math"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
)

// wholeFile is Java's default for --max-bytes.
const wholeFile = math.MaxInt32

type options struct {
	env *cli.Env

	files                  []string
	deep, printData        bool
	skipRecordMetadata     bool
	maxBytes               int64
	verifyOnly, sanityOnly bool
	keyClass, valueClass   string
	decoder                decoder
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env}
	return cli.Command{
		Use:   "dump-log --files FILE[,FILE...]",
		Short: "Print and check a broker's segments, indexes and snapshots (kafka-dump-log)",
		Long: `Print and check a broker's segments, indexes and snapshots (kafka-dump-log).

It reads .log, .index, .timeindex, .txnindex, .snapshot and .checkpoint files, and writes to none. After damage, such
as a torn tail or a wrong checksum, it goes on as far as it can, and then exits with 1.`,
		Example: `  kgo dump-log --files orders-0/00000000000000000000.log --print-data-log
  kgo dump-log --files orders-0/00000000000000000000.index --verify-index-only
  kgo dump-log --files __consumer_offsets-7/00000000000000000000.log --offsets-decoder --output json`,
		Flags:  o.addFlags,
		Rules:  o.check,
		Action: cli.Action{ReadOnly: true, Run: o.run},
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.String("files", "", "the `files` to read, with commas")
	flags.BoolVar(&o.deep, "deep-iteration", false, "print each record of a batch, without its key and value")
	flags.BoolVar(&o.printData, "print-data-log", false, "print each record with its key and value, as any decoder does")
	flags.BoolVar(&o.skipRecordMetadata, "skip-record-metadata", false, "print only the key and value of a record")
	flags.Int64Var(&o.maxBytes, "max-bytes", 0, "read only the batches in the first `bytes` of each segment")
	flags.BoolVar(&o.verifyOnly, "verify-index-only", false, "compare an index with its segment, and print no entries")
	flags.BoolVar(&o.sanityOnly, "index-sanity-check", false, "only check an index as a starting broker does")

	flags.Bool(offsetsFlag, false, "decode the records of __consumer_offsets")
	flags.Bool(transactionsFlag, false, "decode the records of __transaction_state")
	flags.Bool(shareStateFlag, false, "decode the records of __share_group_state")
	flags.Bool(metadataFlag, false, "decode the records of __cluster_metadata and its snapshots")
	flags.Bool(remoteMetadataFlag, false, "decode the records of __remote_log_metadata")
	flags.StringVar(&o.keyClass, "key-decoder-class", "", "`class` that reads keys: "+decoderClasses)
	flags.StringVar(&o.valueClass, "value-decoder-class", "", "`class` that reads values, as for keys")
	cli.OptionalValue(flags, "key-decoder-class")
	cli.OptionalValue(flags, "value-decoder-class")

	// Java needs this to check an index that points to large batches. kgo reads only their headers.
	flags.Int64("max-message-size", 0, "`bytes`")
	flags.Lookup("max-message-size").Hidden = true
}

func (o *options) check(rules *cli.Rules) {
	rules.Required("files")
	for path := range strings.SplitSeq(rules.Value("files"), ",") {
		if path := strings.TrimSpace(path); path != "" {
			o.files = append(o.files, path)
		}
	}
	rules.Check(len(o.files) > 0, "--files names no file")
	rules.Check(o.maxBytes >= 0, "--max-bytes cannot be negative")
	if !rules.Has("max-bytes") || o.maxBytes == wholeFile {
		o.maxBytes = math.MaxInt64
	}
	o.chooseDecoder(rules)
	o.deep = o.deep || o.printData
}

func (o *options) run(ctx context.Context) (output.Result, error) {
	d := &dumper{options: o, out: newWriter(&o.env.Printer, o.deep), findings: findings{printer: &o.env.Printer}}
	var failures cli.Failures
	read := 0
	for _, path := range o.files {
		known, err := d.dump(ctx, path)
		if errors.Is(err, errOutput) { // The skeleton knows whether that is a failure.
			return nil, failures.Err()
		}
		failures.AddFor(path, err)
		if ctx.Err() != nil {
			break
		}
		if known {
			read++
		}
	}
	d.findings.print()
	if read == 0 && len(failures) == 0 {
		failures.Add(errors.New("nothing was read, since no name ends in " + knownEndings))
	}
	return nil, failures.Err()
}
