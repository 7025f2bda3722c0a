package health

import (
	"context"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// fetchTimeout is the default of controller.quorum.fetch.timeout.ms. A live voter fetches several times within it.
const fetchTimeout = 2 * time.Second

// QuorumRisk is what a Stop would leave of the KRaft quorum.
type QuorumRisk struct {
	Voters []int32 `json:"voters"`
	// Remaining are voters that stay, and that were seen to be caught up. The count ends at a Majority.
	Remaining []int32 `json:"remaining_voters"`
	Majority  int     `json:"majority"`
}

// quorumRisk counts on a voter only if it catches up after the first look. The leader's record of one that has just
// died looks as good as any other.
func quorumRisk(ctx context.Context, a *admin.Admin, first admin.Quorum, stopping []int32) (*QuorumRisk, error) {
	risk := &QuorumRisk{Majority: len(first.Voters)/2 + 1}
	for _, voter := range first.Voters {
		risk.Voters = append(risk.Voters, voter.ID)
	}
	slices.Sort(risk.Voters)
	staying := snapshot.Without(risk.Voters, stopping)
	if len(staying) == len(risk.Voters) {
		return nil, nil
	}

	since := first.LeaderReplica().LastCaughtUp
	deadline := time.Now().Add(fetchTimeout)
	for quorum := first; ; {
		risk.Remaining = caughtUp(quorum, staying, since)
		if len(risk.Remaining) >= min(risk.Majority, len(staying)) || time.Now().After(deadline) {
			return risk, nil
		}
		if !backoff.Sleep(ctx, 50*time.Millisecond) {
			return nil, ctx.Err()
		}
		var err error
		quorum, err = a.DescribeQuorum(ctx)
		if err != nil {
			return nil, err
		}
	}
}

func caughtUp(quorum admin.Quorum, candidates []int32, since time.Time) []int32 {
	ids := []int32{}
	for _, voter := range quorum.Voters {
		current := voter.LastCaughtUp.After(since)
		if since.IsZero() { // Before Kafka 3.3 the leader tells no times.
			current = voter.LogEndOffset >= quorum.HighWatermark
		}
		if slices.Contains(candidates, voter.ID) && (current || voter.ID == quorum.Leader) {
			ids = append(ids, voter.ID)
		}
	}
	slices.Sort(ids)
	return ids
}
