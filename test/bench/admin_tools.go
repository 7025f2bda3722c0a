//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/kgo-cli/kgo/internal/testkit/realkafka"
)

// adminGoal is how many times faster than Java's each admin tool is meant to be.
const adminGoal = 50

// adminLine is a command line that both a Java tool and kgo take, and that can be run again and again.
type adminLine struct {
	// script is the Java tool's name between "kafka-" and ".sh", and command is kgo's.
	script, command string
	// In flags, CLUSTER stands for --bootstrap-server and its value, TOPIC for a topic, GROUP for a group that has
	// read it, and FILE for a file that names its first partition.
	flags string
}

func adminLines() []adminLine {
	return []adminLine{
		{"topics", "topics", "CLUSTER --describe --topic TOPIC"},
		{"consumer-groups", "groups", "CLUSTER --describe --group GROUP"},
		{"configs", "configs", "CLUSTER --describe --all --topic TOPIC"},
		{"reassign-partitions", "reassign", "CLUSTER --list"},
		{"leader-election", "leader-election", "CLUSTER --election-type preferred --topic TOPIC --partition 0"},
		{"get-offsets", "get-offsets", "CLUSTER --topic TOPIC"},
		{"log-dirs", "log-dirs", "CLUSTER --describe --topic-list TOPIC"},
		{"delete-records", "delete-records", "CLUSTER --offset-json-file FILE"},
		{"broker-api-versions", "broker-api-versions", "CLUSTER"},
		{"cluster", "cluster", "cluster-id CLUSTER"},
		{"metadata-quorum", "metadata-quorum", "CLUSTER describe --status"},
		{"features", "features", "CLUSTER describe"},
		{"transactions", "transactions", "CLUSTER describe-producers --topic TOPIC --partition 0"},
		{"acls", "acls", "CLUSTER --list --topic TOPIC"},
		{"share-groups", "share-groups", "CLUSTER --list"},
		{"groups", "list-groups", "CLUSTER --list"},
		{"streams-groups", "streams-groups", "CLUSTER --list"},
		{"streams-application-reset", "streams-application-reset",
			"CLUSTER --application-id GROUP --input-topics TOPIC --dry-run"},
		{"client-metrics", "client-metrics", "CLUSTER --list"},
	}
}

// adminTools runs on the suite's cluster, since some of the tools need an authorizer.
func (b *bench) adminTools(ctx context.Context) (err error) {
	secured := *b
	if len(b.SASLAddresses) == 0 {
		secured.Cluster, err = realkafka.StartSuite(ctx)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, secured.Stop()) }()
	}
	if err := secured.timeAdminTools(ctx); err != nil {
		return err
	}
	return secured.describeTokens(ctx) // That tool needs a login, and so has a table of its own.
}

func (b *bench) timeAdminTools(ctx context.Context) error {
	topic := b.name("administered")
	group := b.name("administered")
	file := b.file("partition.json")
	text := fmt.Appendf(nil, `{"version":1,"partitions":[{"topic":%q,"partition":0,"offset":0}]}`, topic)
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return err
	}
	commit := b.kgo("groups", "--reset-offsets --to-latest --execute --topic "+topic+" --group "+group)
	if err := b.runAll(ctx, append(b.withLines(topic, 1000), commit)...); err != nil {
		return err
	}

	fill := strings.NewReplacer(
		"CLUSTER", "--bootstrap-server "+b.Bootstrap(), "TOPIC", topic, "GROUP", group, "FILE", file)
	printHeader(fmt.Sprintf("Admin tools, from start to exit (median of %d)", b.rounds),
		"Command", "kgo, ms", "Java, ms", "Times faster", fmt.Sprintf("At least %d", adminGoal))
	for _, line := range adminLines() {
		flags := fill.Replace(line.flags)
		results, err := b.race(ctx, comparison{warmUps: 30, contenders: []command{
			program("kgo", b.Kgo, line.command+" "+flags),
			program("Java", b.JavaTool(line.script), flags),
		}})
		if err != nil {
			return err
		}
		printAdminRow(line, results)
	}
	return b.runAll(ctx, b.delete(topic)...)
}

func printAdminRow(line adminLine, results []result) {
	typed := strings.Fields(line.command + " " + strings.ReplaceAll(line.flags, "CLUSTER", ""))
	ours := results[0].median(seconds)
	theirs := results[1].median(seconds)
	reached := "no"
	if theirs >= adminGoal*ours {
		reached = "yes"
	}
	printRow("`"+strings.Join(typed, " ")+"`",
		threeDigits(1000*ours), threeDigits(1000*theirs), threeDigits(theirs/ours), reached)
}
