package perf

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/tool/perf/workloadfile"
	"github.com/kgo-cli/kgo/internal/suggest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// trafficFlags describe a workload together with the topic that is made for it. A sweep has a set of them for each
// variant, and a workload file for each load.
type trafficFlags struct {
	workloadFlags
	layout    admin.NewTopic
	configs   []string
	consumers int
}

func (f *trafficFlags) add(flags *pflag.FlagSet) {
	flags.Int32Var(&f.layout.Partitions, "partitions", 0, "`number` of partitions of a topic (default: the cluster's)")
	flags.Int16Var(&f.layout.ReplicationFactor, "replication-factor", 0,
		"`number` of replicas of a partition (default: the cluster's)")
	flags.StringArrayVar(&f.configs, "config", nil, "setting of a topic as `key=value`; may be repeated")
	flags.IntVar(&f.consumers, "consumers", 0,
		"read records back with this `number` of consumers, and time them from end to end")
	f.addRateFlag(flags)
	f.addRecordFlags(flags)
	f.addShapeFlags(flags)
}

func (f *trafficFlags) check(rules *cli.Rules) {
	f.checkRecords(rules)
	f.checkRate(rules)
	rules.Check(f.layout.Partitions > 0 || !rules.Has("partitions"), "--partitions must be greater than 0")
	rules.Check(f.layout.ReplicationFactor > 0 || !rules.Has("replication-factor"),
		"--replication-factor must be greater than 0")
	rules.Check(f.consumers >= 0, "--consumers must be 0 or more")
	var err error
	f.layout.Configs, err = cli.ReadSettings("", "config", f.configs)
	rules.Refuse("", err)
}

// parseFlags treats flags that come from elsewhere as those of a command line.
func parseFlags(given workloadfile.Flags, define func(*pflag.FlagSet), check func(*cli.Rules)) error {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	define(flags)
	var args, known []string
	flags.VisitAll(func(flag *pflag.Flag) { known = append(known, flag.Name) })
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%q is not a key here%s", name, suggest.Hint(name, known))
		}
		for _, value := range given[name] {
			args = append(args, "--"+name+"="+value)
		}
	}
	args, err := cli.Normalize(flags, args)
	if err != nil {
		return err
	}
	if err := flags.Parse(args); err != nil {
		return err
	}
	rules := cli.NewRules(flags)
	check(rules)
	return rules.Err()
}

// topicPrefix is the flag that begins the names of the topics and groups that a command makes.
type topicPrefix struct{ text string }

func (p *topicPrefix) add(flags *pflag.FlagSet) {
	flags.StringVar(&p.text, "topic-prefix", "kgo-perf-", "`text` that begins the names of what is made and removed")
}

func (p *topicPrefix) check(rules *cli.Rules) {
	rules.Check(regexp.MustCompile(`^[-._a-zA-Z0-9]{0,200}$`).MatchString(p.text),
		"--topic-prefix may have up to 200 letters, digits, dots, hyphens and underscores")
}

// forRun adds what tells one run from another. Shards, which have a start time, all come to the same.
func (p *topicPrefix) forRun(startAt time.Time, runID string) string {
	var shared string
	if !startAt.IsZero() {
		shared = fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Append(nil, startAt.UnixNano(), runID)))
	}
	return p.text + cmp.Or(shared, strings.ToLower(rand.Text()[:8])) + "-"
}
