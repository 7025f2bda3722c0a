package cmd

import (
	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/tool/acls"
	"github.com/kgo-cli/kgo/cmd/internal/tool/apiversions"
	"github.com/kgo-cli/kgo/cmd/internal/tool/backup"
	"github.com/kgo-cli/kgo/cmd/internal/tool/clientmetrics"
	"github.com/kgo-cli/kgo/cmd/internal/tool/cluster"
	"github.com/kgo-cli/kgo/cmd/internal/tool/configs"
	"github.com/kgo-cli/kgo/cmd/internal/tool/consume"
	"github.com/kgo-cli/kgo/cmd/internal/tool/contexts"
	"github.com/kgo-cli/kgo/cmd/internal/tool/copier"
	"github.com/kgo-cli/kgo/cmd/internal/tool/deleterecords"
	"github.com/kgo-cli/kgo/cmd/internal/tool/dumplog"
	"github.com/kgo-cli/kgo/cmd/internal/tool/features"
	"github.com/kgo-cli/kgo/cmd/internal/tool/getoffsets"
	"github.com/kgo-cli/kgo/cmd/internal/tool/groups"
	"github.com/kgo-cli/kgo/cmd/internal/tool/leaderelection"
	"github.com/kgo-cli/kgo/cmd/internal/tool/link"
	"github.com/kgo-cli/kgo/cmd/internal/tool/listgroups"
	"github.com/kgo-cli/kgo/cmd/internal/tool/logdirs"
	"github.com/kgo-cli/kgo/cmd/internal/tool/perf"
	"github.com/kgo-cli/kgo/cmd/internal/tool/produce"
	"github.com/kgo-cli/kgo/cmd/internal/tool/quorum"
	"github.com/kgo-cli/kgo/cmd/internal/tool/reassign"
	"github.com/kgo-cli/kgo/cmd/internal/tool/restore"
	"github.com/kgo-cli/kgo/cmd/internal/tool/sandbox"
	"github.com/kgo-cli/kgo/cmd/internal/tool/schemas"
	"github.com/kgo-cli/kgo/cmd/internal/tool/shareconsume"
	"github.com/kgo-cli/kgo/cmd/internal/tool/sharegroups"
	"github.com/kgo-cli/kgo/cmd/internal/tool/state"
	"github.com/kgo-cli/kgo/cmd/internal/tool/streamsgroups"
	"github.com/kgo-cli/kgo/cmd/internal/tool/streamsreset"
	"github.com/kgo-cli/kgo/cmd/internal/tool/tokens"
	"github.com/kgo-cli/kgo/cmd/internal/tool/topics"
	"github.com/kgo-cli/kgo/cmd/internal/tool/transactions"
	"github.com/kgo-cli/kgo/cmd/internal/tool/verifiable"
)

// tool is one of kgo's commands, and the Java tool that it stands in for.
type tool struct {
	command string
	// script is the Java tool's name without .sh, and class its main class without the package. Both are empty
	// for a command of kgo's own.
	script, class string
	// new is nil for a command that its parent makes.
	new func(*cli.Env) *cobra.Command
}

// job is a heading of the help, with its tools.
type job struct {
	title string
	tools []tool
}

// jobs is the one table of tools.
func jobs() []job {
	return []job{
		{"Topics and settings", []tool{
			{"topics", "kafka-topics", "TopicCommand", topics.New},
			{"configs", "kafka-configs", "ConfigCommand", configs.New},
			{"client-metrics", "kafka-client-metrics", "ClientMetricsCommand", clientmetrics.New},
			{"get-offsets", "kafka-get-offsets", "GetOffsetShell", getoffsets.New},
			{"delete-records", "kafka-delete-records", "DeleteRecordsCommand", deleterecords.New},
		}},
		{"Records", []tool{
			{"produce", "kafka-console-producer", "ConsoleProducer", produce.New},
			{"consume", "kafka-console-consumer", "ConsoleConsumer", consume.New},
			{"share-consume", "kafka-console-share-consumer", "ConsoleShareConsumer", shareconsume.New},
			{"schemas", "", "", schemas.New},
			{"avro-produce", "kafka-avro-console-producer", "ConsoleProducer", produce.NewAvro},
			{"avro-consume", "kafka-avro-console-consumer", "ConsoleConsumer", consume.NewAvro},
		}},
		{"Moving records", []tool{
			{"copy", "", "", copier.New},
			{"backup", "", "", backup.New},
			{"restore", "", "", restore.New},
		}},
		{"Groups", []tool{
			{"groups", "kafka-consumer-groups", "ConsumerGroupCommand", groups.New},
			{"share-groups", "kafka-share-groups", "ShareGroupCommand", sharegroups.New},
			{"list-groups", "kafka-groups", "GroupsCommand", listgroups.New},
			{"streams-groups", "kafka-streams-groups", "StreamsGroupCommand", streamsgroups.New},
			{"streams-application-reset", "kafka-streams-application-reset", "StreamsResetter", streamsreset.New},
		}},
		{"Brokers and partitions", []tool{
			{"cluster", "kafka-cluster", "ClusterTool", func(env *cli.Env) *cobra.Command {
				return cluster.New(env, apiversions.NewUnderCluster(env))
			}},
			{"reassign", "kafka-reassign-partitions", "ReassignPartitionsCommand", reassign.New},
			{"leader-election", "kafka-leader-election", "LeaderElectionCommand", leaderelection.New},
			{"log-dirs", "kafka-log-dirs", "LogDirsCommand", logdirs.New},
			{"dump-log", "kafka-dump-log", "DumpLogSegments", dumplog.New},
			{"transactions", "kafka-transactions", "TransactionsCommand", transactions.New},
			{"metadata-quorum", "kafka-metadata-quorum", "MetadataQuorumCommand", quorum.New},
			{"features", "kafka-features", "FeatureCommand", features.New},
			{"broker-api-versions", "kafka-broker-api-versions", "BrokerApiVersionsCommand", apiversions.New},
		}},
		{"Declared state", []tool{
			{"export", "", "", state.NewExport},
			{"diff", "", "", state.NewDiff},
			{"apply", "", "", state.NewApply},
		}},
		{"Security", []tool{
			{"acls", "kafka-acls", "AclCommand", acls.New},
			{"delegation-tokens", "kafka-delegation-tokens", "DelegationTokenCommand", tokens.New},
		}},
		{"Benchmarks and tests", []tool{
			{"perf", "", "", perf.New},
			{"perf producer", "kafka-producer-perf-test", "ProducerPerformance", nil},
			{"perf consumer", "kafka-consumer-perf-test", "ConsumerPerformance", nil},
			{"perf share-consumer", "kafka-share-consumer-perf-test", "ShareConsumerPerformance", nil},
			{"perf e2e", "kafka-e2e-latency", "EndToEndLatency", nil},
			{"verifiable-producer", "kafka-verifiable-producer", "VerifiableProducer", verifiable.NewProducer},
			{"verifiable-consumer", "kafka-verifiable-consumer", "VerifiableConsumer", verifiable.NewConsumer},
			{
				"verifiable-share-consumer", "kafka-verifiable-share-consumer", "VerifiableShareConsumer",
				verifiable.NewShareConsumer,
			},
			{"sandbox", "", "", sandbox.New},
		}},
		{"Setting up", []tool{
			{"context", "", "", contexts.New},
			{"link", "", "", func(env *cli.Env) *cobra.Command { return link.New(env, javaTools()) }},
			{"completion", "", "", newCompletion},
		}},
	}
}

func javaTools() (all link.JavaTools) {
	for _, job := range jobs() {
		for _, t := range job.tools {
			if t.script != "" {
				all = append(all, link.JavaTool{Script: t.script, Class: t.class, Command: t.command})
			}
		}
	}
	return all
}
