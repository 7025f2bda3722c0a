package perf

import (
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/java/javatime"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// shardFlags make a command one of several workers.
type shardFlags struct{ shard, startAt string }

func (f *shardFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.shard, "shard", "", "send only part `I/N` of the workload, with I from 0")
	flags.StringVar(&f.startAt, "start-at", "",
		"begin at this `time`, such as 2026-01-31T12:00:00Z, which all shards share")
}

func (f *shardFlags) check(rules *cli.Rules) (shard perf.Shard, startAt time.Time) {
	rules.Needs("shard", "start-at")
	rules.Needs("shard", "save", "results-topic")
	checkPublishing(rules)
	if f.shard != "" {
		indexText, countText, _ := strings.Cut(f.shard, "/")
		index, indexErr := strconv.Atoi(indexText)
		count, countErr := strconv.Atoi(countText)
		rules.Check(indexErr == nil && countErr == nil && count > 0, "--shard must be such as 0/4")
		shard = perf.Shard{Index: index, Count: count}
	}
	if f.startAt != "" {
		var err error
		startAt, err = javatime.ParseTime(f.startAt)
		rules.Refuse("--start-at", err)
	}
	return shard, startAt
}
