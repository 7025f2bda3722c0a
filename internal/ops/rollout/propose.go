package rollout

import (
	"context"
	"errors"
	"fmt"

	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/assign"
)

// Request says what to plan for.
type Request struct {
	Topics  map[string]bool
	Brokers []assign.Broker
	// Factor is the replication factor to reach, or 0 to keep each partition's.
	Factor  int
	ByBytes bool
	Seed    uint64
}

// Proposal is the planner's answer to a Request.
type Proposal struct {
	assign.Plan
	// Current has the planned partitions as they are now, and Untouched all others.
	Current, Untouched []assign.Placement
}

// Propose plans the fewest moves that balance the topics over the brokers.
func Propose(ctx context.Context, cluster *snapshot.Snapshot, request Request) (p Proposal, err error) {
	for _, partition := range cluster.Partitions {
		placement := partition.Placement()
		switch {
		case !request.Topics[partition.Topic]:
			p.Untouched = append(p.Untouched, placement)
		case request.ByBytes && partition.Bytes == nil:
			unsized := fmt.Errorf("--balance bytes needs sizes, and that of %v is not known", partition.ID())
			return Proposal{}, errors.Join(unsized, cluster.DisksErr)
		default:
			placement.Factor = request.Factor
			p.Current = append(p.Current, placement)
		}
	}
	rebalance := assign.Rebalance{Partitions: p.Current, Brokers: request.Brokers, Seed: request.Seed}
	if request.ByBytes {
		p.Plan, err = rebalance.ByBytesContext(ctx)
	} else {
		p.Plan, err = rebalance.ByCountContext(ctx)
	}
	return p, err
}
