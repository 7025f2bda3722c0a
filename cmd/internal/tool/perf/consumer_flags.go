package perf

import (
	"time"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/java/javatime"
)

const defaultIdleMillis = 10000

// consumerFlags are those that kafka-consumer-perf-test and kafka-share-consumer-perf-test have alike.
type consumerFlags struct {
	dateFormat                    string
	records                       int64
	timeoutMillis, intervalMillis int64
	hideHeader                    bool
}

func (f *consumerFlags) addRecordsFlag(flags *pflag.FlagSet) {
	flags.Int64Var(&f.records, "num-records", 0, "`number` of records to read")
	cli.OldNames(flags, "num-records", "messages")
}

func (f *consumerFlags) addTimeoutFlag(flags *pflag.FlagSet) {
	flags.Int64Var(&f.timeoutMillis, "timeout", defaultIdleMillis,
		"give up after this many `milliseconds` without a record")
	cli.OptionalValue(flags, "timeout")
	flags.Lookup("timeout").NoOptDefVal = output.Number(defaultIdleMillis)
}

func (f *consumerFlags) addReportFlags(flags *pflag.FlagSet) {
	flags.Int64Var(&f.intervalMillis, "reporting-interval", 5000, "`milliseconds` in an interval")
	flags.StringVar(&f.dateFormat, "date-format", "yyyy-MM-dd HH:mm:ss:SSS", "Java `pattern` for times")
	flags.BoolVar(&f.hideHeader, "hide-header", false, "leave out the line of titles")
}

func (f *consumerFlags) checkTimes(rules *cli.Rules, now time.Time) {
	rules.Check(f.timeoutMillis > 0, "--timeout must be greater than 0")
	rules.Check(f.intervalMillis > 0, "--reporting-interval must be greater than 0")
	_, err := javatime.Format(f.dateFormat, now)
	rules.Refuse("--date-format", err)
}

func (f *consumerFlags) date(t time.Time) string {
	text, _ := javatime.Format(f.dateFormat, t) // checkTimes has tried the pattern.
	return text
}

func (f *consumerFlags) warnOfTimeout(p *output.Printer) {
	p.Printf("WARNING: Exiting before consuming the expected number of records: timeout (%d ms) exceeded. "+
		"You can use the --timeout option to increase the timeout.\n", f.timeoutMillis)
}
