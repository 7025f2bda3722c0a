package partitions

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/protocol/errcode"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type logDirsOptions struct {
	cli.Session
	topics, brokers string
}

// NewLogDirs returns kgo log-dirs.
func NewLogDirs(env *cli.Env) *cobra.Command {
	o := &logDirsOptions{Session: cli.Session{Env: env}}
	command := &cobra.Command{
		Use:     "log-dirs --describe",
		Short:   "Show what is on the brokers' disks (kafka-log-dirs)",
		Example: "  kgo log-dirs --describe --broker-list 1,2 --topic-list orders --output table",
	}
	command.Flags().Bool("describe", false, "print each replica's directory and size")
	command.Flags().StringVar(&o.topics, "topic-list", "", "`names` of topics, with commas (default: all)")
	command.Flags().StringVar(&o.brokers, "broker-list", "", "`ids` of brokers, with commas (default: all)")
	return o.Bind(command, func(rules *cli.Rules) { rules.Required("describe") }, o.run)
}

func (o *logDirsOptions) run(ctx context.Context) (failure error) {
	brokers, err := cli.IDs("broker-list", o.brokers)
	if err = cmp.Or(err, o.Connect(ctx)); err != nil {
		return err
	}
	cluster, err := o.Admin.DescribeCluster(ctx)
	if err != nil {
		return err
	}
	live := cluster.BrokerIDs()
	if unknown := slices.DeleteFunc(slices.Clone(brokers), func(id int32) bool { return slices.Contains(live, id) }); len(unknown) > 0 {
		return fmt.Errorf("The given brokers do not exist from --broker-list: %s. Current existent brokers: %s", cli.Numbers(unknown), cli.Numbers(live)) //nolint:staticcheck // Java's words
	} else if len(brokers) == 0 {
		brokers = live
	}

	var answers []admin.BrokerLogDirs
	topics := cli.Words(o.topics)
	for _, broker := range o.Admin.DescribeLogDirs(ctx, brokers...) {
		for i, dir := range broker.Dirs {
			broker.Dirs[i].Logs = slices.DeleteFunc(dir.Logs, func(log admin.Log) bool { return len(topics) > 0 && !slices.Contains(topics, log.Topic) })
		}
		if failure = cmp.Or(o.Fail(broker.Err, fmt.Sprint("broker ", broker.Broker)), failure); broker.Err == nil {
			answers = append(answers, broker)
		}
	}
	if o.Output == cli.Java {
		o.printAsJava(answers)
	} else {
		o.print(answers)
	}
	return failure
}

type (
	javaDirsDocument struct {
		Brokers []javaBroker `json:"brokers"`
		Version int          `json:"version"`
	}
	javaBroker struct {
		Broker  int32     `json:"broker"`
		LogDirs []javaDir `json:"logDirs"`
	}
	javaDir struct {
		Partitions []javaLog `json:"partitions"`
		Error      *string   `json:"error"`
		LogDir     string    `json:"logDir"`
	}
	javaLog struct {
		Partition string `json:"partition"`
		Size      int64  `json:"size"`
		OffsetLag int64  `json:"offsetLag"`
		IsFuture  bool   `json:"isFuture"`
	}
)

func (o *logDirsOptions) printAsJava(answers []admin.BrokerLogDirs) {
	document := javaDirsDocument{[]javaBroker{}, 1}
	var ids []int32
	for _, answer := range answers {
		broker := javaBroker{Broker: answer.Broker}
		for _, dir := range answer.Dirs {
			entry := javaDir{Partitions: []javaLog{}, LogDir: dir.Path}
			if dir.Err != nil {
				entry.Error = new(errcode.Exception(dir.Err))
			}
			for _, log := range dir.Logs {
				entry.Partitions = append(entry.Partitions, javaLog{log.String(), log.Bytes, log.OffsetLag, log.Future})
			}
			broker.LogDirs = append(broker.LogDirs, entry)
		}
		ids, document.Brokers = append(ids, answer.Broker), append(document.Brokers, broker)
	}
	o.Println("Querying brokers for log directories information\nReceived log directory information from brokers " + cli.Numbers(ids))
	o.Println(cli.CompactJSON(document))
}

type (
	dirsDocument struct {
		Dirs []dirEntry `json:"log_dirs"`
	}
	dirEntry struct {
		Broker   int32      `json:"broker"`
		Path     string     `json:"path"`
		Replicas []logEntry `json:"replicas"`
		Error    string     `json:"error,omitempty"`
	}
	logEntry struct {
		Topic      string `json:"topic"`
		Partition  int32  `json:"partition"`
		Bytes      int64  `json:"bytes"`
		LagRecords int64  `json:"lag_records"`
		Future     bool   `json:"future"`
	}
)

func (o *logDirsOptions) print(answers []admin.BrokerLogDirs) {
	document := dirsDocument{[]dirEntry{}}
	var rows [][]string
	for _, answer := range answers {
		for _, dir := range answer.Dirs {
			entry := dirEntry{answer.Broker, dir.Path, []logEntry{}, cli.ErrorText(dir.Err)}
			if dir.Err != nil {
				rows = append(rows, []string{cli.Number(answer.Broker), dir.Path, "", "", "", "offline"})
			}
			for _, log := range dir.Logs {
				entry.Replicas = append(entry.Replicas, logEntry{log.Topic, log.Partition, log.Bytes, log.OffsetLag, log.Future})
				rows = append(rows, []string{cli.Number(answer.Broker), dir.Path, log.String(), cli.Bytes(log.Bytes), cli.Number(log.OffsetLag), map[bool]string{true: "arriving"}[log.Future]})
			}
			document.Dirs = append(document.Dirs, entry)
		}
	}
	if o.Output == cli.JSON {
		cli.PrintJSON(o.Env, document)
	} else {
		o.PrintTable([]string{"Broker", "Directory", "Partition", "Size", "Lag", "State"}, rows)
	}
}
