package cluster

import (
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// A partition's problems, the worst first.
const offline, underMinISR, underReplicated = "offline", "under-min-isr", "under-replicated"

// problemOf does not hold a min.insync.replicas against a partition that has all of its replicas in sync.
func problemOf(p admin.Partition, minISR int) string {
	switch {
	case p.Leader == client.NoLeader:
		return offline
	case !p.UnderReplicated():
		return ""
	case len(p.ISR) < minISR:
		return underMinISR
	default:
		return underReplicated
	}
}

func isGone(err error) bool { return errors.Is(err, kafka.UnknownTopicOrPartition) }

func (s *Snapshot) judge() {
	s.Problems = []string{}
	for _, broker := range s.Brokers {
		if !broker.Live {
			s.Problems = append(s.Problems, fmt.Sprintf("broker %d is down", broker.ID))
		}
	}
	for _, dir := range s.Disks.Offline {
		s.Problems = append(s.Problems, "the log directory "+dir+" is offline")
	}
	counts := map[string]int{}
	for _, p := range s.Partitions {
		counts[p.Problem]++
	}
	for _, problem := range []string{offline, underMinISR, underReplicated} {
		if n := counts[problem]; n > 0 {
			s.Problems = append(s.Problems, fmt.Sprintf("%d %s partition%s", n, problem, cli.Plural(n)))
		}
	}
	s.Healthy = len(s.Problems) == 0
}
