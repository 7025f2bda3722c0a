package copyjob

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/units"
	"github.com/kgo-cli/kgo/pkg/client"
)

func deletes(settings map[string]string) bool {
	return strings.Contains(cmp.Or(settings["cleanup.policy"], "delete"), "delete")
}

// bytesKept is the size past which a partition deletes its oldest records. Only a user who may describe the cluster
// can learn a partition's size, so a smaller limit on the target is a warning and not a refusal.
func bytesKept(settings map[string]string) int64 {
	kept, err := strconv.ParseInt(settings["retention.bytes"], 10, 64)
	if err != nil || kept < 0 || !deletes(settings) {
		return math.MaxInt64
	}
	return kept
}

// retention is 0 for a topic that deletes nothing by age, or that counts the age from the copy.
func (t targetTopic) retention() time.Duration {
	millis, err := strconv.ParseInt(t.settings["retention.ms"], 10, 64)
	if err != nil || millis < 0 || millis > time.Now().UnixMilli() || !deletes(t.settings) ||
		t.settings[timestampType] == "LogAppendTime" {
		return 0
	}
	return time.Duration(max(millis, 1)) * time.Millisecond
}

// checkRetention looks at the first records that are still to copy, since retention deletes a log from its start.
func (p *plan) checkRetention(ctx context.Context, progress saved) error {
	byRetention := map[time.Duration][]client.TopicPartition{}
	next := move.Offsets{}
	for _, tp := range p.partitions() {
		value, _, _ := progress.find(p.key(tp))
		next[tp] = max(value.Next, p.spans[tp].Start)
		if value.Map == "" {
			next[tp] = p.spans[tp].From
		}
		if retention := p.route(tp.Topic).target.retention(); retention > 0 && next[tp] < p.spans[tp].Until {
			byRetention[retention] = append(byRetention[retention], tp)
		}
	}
	for retention, partitions := range byRetention {
		kept, err := p.job.Source.Locate(ctx, move.At(time.Now().Add(-retention)), partitions)
		if err != nil {
			return err
		}
		var first move.Offsets // Compaction may have left nothing at the offset that a log starts with.
		for _, tp := range partitions {
			if kept[tp] > next[tp] && first == nil {
				first, err = p.job.Source.Locate(ctx, 0, partitions)
				if err != nil {
					return err
				}
			}
			if expired := min(kept[tp], p.spans[tp].Until) - max(next[tp], first[tp]); expired > 0 {
				age := units.FormatMillis(retention.Milliseconds())
				return fmt.Errorf("up to %d records of %v are older than the retention.ms of %q on the target (%s), "+
					"which would delete them at once: raise it (--config retention.ms=-1 for a new topic), "+
					"or give --from-time -%s or --accept-expiry", expired, tp, p.route(tp.Topic).target.name, age, age)
			}
		}
	}
	return nil
}
