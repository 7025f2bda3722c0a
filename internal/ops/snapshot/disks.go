package snapshot

import (
	"context"
	"errors"
	"fmt"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Log is a replica on disk. Its Dir is empty if there is none.
type Log struct {
	Dir   string
	Bytes int64
}

// Disks is what brokers hold.
type Disks struct {
	// Logs has the replicas in use, and Futures the copies that are to replace some in another directory.
	Logs, Futures map[admin.Replica]Log
	// Sizes has each partition's largest replica.
	Sizes map[client.TopicPartition]int64
	// Offline names the directories that brokers cannot read.
	Offline []string
}

// ReadDisks returns what it could read, also with an error.
func ReadDisks(ctx context.Context, a *admin.Admin, brokers []int32) (d Disks, err error) {
	d = Disks{
		Logs:    map[admin.Replica]Log{},
		Futures: map[admin.Replica]Log{},
		Sizes:   map[client.TopicPartition]int64{},
	}
	for _, broker := range a.DescribeLogDirs(ctx, brokers...) {
		if broker.Err != nil {
			err = errors.Join(err, fmt.Errorf("the log directories of broker %d: %w", broker.Broker, broker.Err))
		}
		for _, dir := range broker.Dirs {
			if dir.Err != nil {
				d.Offline = append(d.Offline, fmt.Sprintf("%s on broker %d", dir.Path, broker.Broker))
			}
			for _, log := range dir.Logs {
				into := d.Logs
				if log.Future {
					into = d.Futures
				}
				into[admin.Replica{TopicPartition: log.TopicPartition, Broker: broker.Broker}] = Log{dir.Path, log.Bytes}
				d.Sizes[log.TopicPartition] = max(d.Sizes[log.TopicPartition], log.Bytes)
			}
		}
	}
	return d, err
}

// InDir reports whether the replica has arrived in that directory.
func (d Disks) InDir(replica admin.Replica, dir string) bool {
	return d.Logs[replica].Dir == dir && d.Futures[replica].Dir == ""
}
