package logdirs

import (
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/protocol/errcode"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type description struct {
	Dirs    []dirEntry `json:"log_dirs"`
	answers []admin.BrokerLogDirs
}

type dirEntry struct {
	Broker   int32      `json:"broker"`
	Path     string     `json:"path"`
	Replicas []logEntry `json:"replicas"`
	Error    string     `json:"error,omitempty"`
}

type logEntry struct {
	Topic      string `json:"topic"`
	Partition  int32  `json:"partition"`
	Bytes      int64  `json:"bytes"`
	LagRecords int64  `json:"lag_records"`
	Future     bool   `json:"future"`
}

func newDescription(answers []admin.BrokerLogDirs) description {
	d := description{Dirs: []dirEntry{}, answers: answers}
	for _, answer := range answers {
		for _, dir := range answer.Dirs {
			replicas := output.Map(dir.Logs, func(log admin.Log) logEntry {
				return logEntry{
					Topic: log.Topic, Partition: log.Partition, Bytes: log.Bytes, LagRecords: log.OffsetLag, Future: log.Future,
				}
			})
			entry := dirEntry{Broker: answer.Broker, Path: dir.Path, Replicas: replicas, Error: output.ErrorText(dir.Err)}
			d.Dirs = append(d.Dirs, entry)
		}
	}
	return d
}

func (d description) Table(p *output.Printer) {
	steady := ""
	if p.Width > 0 { // On a terminal, a column that is the same in all rows becomes a heading.
		steady = "in place"
	}
	table := output.NewTable("Broker", "Directory", "Partition", "Size", "Lag", "State")
	for _, answer := range d.answers {
		broker := output.Number(answer.Broker)
		for _, dir := range answer.Dirs {
			if dir.Err != nil {
				table.Add(broker, dir.Path, "", "", "", "offline")
			}
			for _, log := range dir.Logs {
				state := steady
				if log.Future {
					state = "arriving"
				}
				table.Add(broker, dir.Path, log.String(), output.Bytes(log.Bytes), output.Number(log.OffsetLag), state)
			}
		}
	}
	p.Table(table)
}

// The Java tool's own JSON, with its fields in its order.
type (
	javaDocument struct {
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

func (d description) Java(p *output.Printer) {
	ids := output.Map(d.answers, func(answer admin.BrokerLogDirs) int32 { return answer.Broker })
	brokers := output.Map(d.answers, func(answer admin.BrokerLogDirs) javaBroker {
		return javaBroker{Broker: answer.Broker, LogDirs: output.Map(answer.Dirs, javaDirOf)}
	})
	p.Println("Querying brokers for log directories information")
	p.Println("Received log directory information from brokers " + output.Numbers(ids))
	p.Println(output.CompactJSON(javaDocument{Brokers: brokers, Version: 1}))
}

func javaDirOf(dir admin.LogDir) javaDir {
	entry := javaDir{LogDir: dir.Path}
	entry.Partitions = output.Map(dir.Logs, func(log admin.Log) javaLog {
		return javaLog{Partition: log.String(), Size: log.Bytes, OffsetLag: log.OffsetLag, IsFuture: log.Future}
	})
	if dir.Err != nil {
		entry.Error = new(errcode.Exception(dir.Err))
	}
	return entry
}
