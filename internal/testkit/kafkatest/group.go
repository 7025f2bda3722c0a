package kafkatest

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

// JoinAndCommit makes a peer join a group, by KIP-848 if modern, and commit once it has read that many records of
// the topic. The peer stays a member until it is closed.
func JoinAndCommit(t testing.TB, addresses []string, group, topic string, modern bool, records int) *kgo.Client {
	t.Helper()
	options := []kgo.Opt{
		kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit(), kgo.Balancers(kgo.RangeBalancer()),
	}
	if modern {
		options = append(options, kgo.ServerSideBalancer())
	}
	ctx, peer := Context(t), Peer(t, addresses, options...)
	for records > 0 {
		fetches := peer.PollRecords(ctx, records)
		Must(t, fetches.Err())
		records -= fetches.NumRecords()
	}
	Must(t, peer.CommitUncommittedOffsets(ctx))
	return peer
}
