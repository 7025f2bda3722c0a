package perf

import (
	"errors"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// maxMixClients keeps a worker's buffers and histograms within a few gigabytes.
const maxMixClients = 4096

// Mix is several loads at once, each with the groups that read it.
type Mix struct {
	Name  string
	Loads []Load
	// These replace those of each load's workload.
	Duration, WarmupTime time.Duration
	Shard                Shard
	StartAt              time.Time
	// Prefix begins the names of the groups, and of the topics that are made. No other run may have it.
	Prefix string
	// OnProgress, if set, is called a few times a second with the share of the time that has passed.
	OnProgress func(share float64, soFar Throughput)
}

// Load is one kind of traffic in a mix.
//
// If its workload names no topic, topics are made for it and removed afterwards. Shards then divide the partitions,
// each making its own share, so that every record is read once by each group. On a topic that is named, the groups of
// every shard read all of it to find that shard's records.
type Load struct {
	// Name must differ from the others'.
	Name string
	// Workload has the rate of all the topics together, and the producers of each.
	Workload Workload
	Producer produce.Config
	// Topics is how many to make, and 1 if it is 0. Layout is each of them, but for its name, and needs Partitions.
	Topics int
	Layout admin.NewTopic
	Groups []Group
}

// Group reads all of a load, and accounts for every record. It commits its offsets, after each poll unless that is
// automatic. Its partitions are dealt out, so that no rebalance is in its figures.
type Group struct {
	// Name must differ from the load's other groups'.
	Name     string
	Consumer consume.Config
	// Consumers is how many share each topic, and 1 if it is 0.
	Consumers int
	// Backlog, if above 0, has the group stop after the warm-up until it is that many bytes of values behind. It then
	// has to catch up while the load goes on. Leftover is the share of the backlog, from 0 to 1, that may remain.
	Backlog  int64
	Leftover float64
}

// Validate returns what [RunMix] would refuse.
func (m Mix) Validate() error {
	if len(m.Loads) == 0 || m.Duration <= 0 || m.Prefix == "" {
		return errors.New("a mix needs a load, a duration above 0 and a prefix")
	}
	names := map[string]bool{}
	clients := 0
	for _, l := range m.Loads {
		if err := m.validateLoad(l); err != nil {
			return fmt.Errorf("%s: %w", l.Name, err)
		}
		perTopic := max(l.Workload.Producers, 1)
		parts := []string{l.Name}
		for _, g := range l.Groups {
			perTopic += max(g.Consumers, 1)
			parts = append(parts, l.groupName(g))
		}
		for _, name := range parts {
			if name == "" || names[name] {
				return fmt.Errorf("each load and group needs a name of its own, which %q is not", name)
			}
			names[name] = true
		}
		clients += perTopic * ((max(l.Topics, 1)-1)/max(m.Shard.Count, 1) + 1)
	}
	if clients > maxMixClients {
		return fmt.Errorf("the mix has %d producers and consumers on one worker, and the limit is %d: use more workers",
			clients, maxMixClients)
	}
	return nil
}

func (m Mix) validateLoad(l Load) error {
	const maxTopics = maxMixClients * maxShards
	w := m.workloadOf(l)
	if err := w.Validate(); err != nil {
		return err
	}
	partitions := int64(max(l.Topics, 1)) * int64(l.Layout.Partitions)
	switch {
	case w.Topic != "" && (l.Topics > 1 || l.Layout.Partitions != 0):
		return errors.New("a load has either a topic's name, or topics to make")
	case w.Topic == "" && l.Layout.Partitions < 1:
		return errors.New("a load needs a topic's name, or the partitions of one to make")
	case l.Topics < 0 || l.Topics > maxTopics:
		return fmt.Errorf("a load may have up to %d topics", maxTopics)
	case w.Topic == "" && partitions < int64(m.Shard.Count):
		return fmt.Errorf("%d workers cannot divide %d partitions", m.Shard.Count, partitions)
	}
	for _, g := range l.Groups {
		if err := g.validate(w); err != nil {
			return fmt.Errorf("group %s: %w", g.Name, err)
		}
	}
	return nil
}

func (g Group) validate(w Workload) error {
	sent := w.Rate * w.Duration.Seconds() * float64(w.Payload.RandomBytes)
	switch {
	case g.Consumers < 0 || g.Consumers > maxClients:
		return fmt.Errorf("there may be up to %d consumers", maxClients)
	case g.Backlog < 0 || !(g.Leftover >= 0 && g.Leftover <= 1):
		return errors.New("the backlog cannot be negative, and its leftover is from 0 to 1")
	case g.Backlog > 0 && w.Rate == 0:
		return errors.New("a backlog needs a load with a rate")
	case g.Backlog > 0 && w.Payload.RandomBytes > 0 && sent <= float64(g.Backlog):
		return fmt.Errorf("the load sends %.0f bytes in its duration, too few for a backlog of %d", sent, g.Backlog)
	}
	return nil
}

func (l Load) groupName(g Group) string { return l.Name + "/" + g.Name }
