package assign

import (
	"context"
	"slices"
)

// plan chooses the leaders and returns the result. It writes into l.given, so the layout is of no use afterwards.
func (l *layout) plan(ctx context.Context) (Plan, error) {
	leaders, err := l.chooseLeaders(ctx)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Partitions: l.given, BoundBytes: l.bytesBound()}
	bytes := slices.Clone(l.pinnedBytes)
	for i := range l.items {
		it := &l.items[i]
		p := &plan.Partitions[i]
		var added []int32
		for _, b := range l.now(it) {
			bytes[b] += p.Bytes
			if l.movesTo(it, b) == 1 {
				added = append(added, l.brokers[b].ID)
			}
		}
		plan.Moves += len(added)
		plan.MovedBytes += int64(len(added)) * p.Bytes

		leader := l.brokers[leaders[i]].ID
		if len(p.Replicas) > 0 && p.Replicas[0] != leader {
			plan.LeaderChanges++
		}
		p.Replicas = l.replicaList(it, p.Replicas, added)
		moveToFront(p.Replicas, leader)
		p.Factor = 0
	}
	plan.FullestBytes = slices.Max(bytes)
	return plan, nil
}

// replicaList returns the ids of the item's brokers in their old order. Each added one takes the place of one that
// left, and any further ones come last.
func (l *layout) replicaList(it *item, before, added []int32) []int32 {
	replicas := make([]int32, 0, it.factor)
	for _, id := range before {
		if b, listed := l.index[id]; listed && slices.Contains(l.now(it), b) {
			replicas = append(replicas, id)
		} else if len(added) > 0 {
			replicas = append(replicas, added[0])
			added = added[1:]
		}
	}
	return append(replicas, added...)
}

// moveToFront keeps the order of the other replicas.
func moveToFront(replicas []int32, leader int32) {
	copy(replicas[1:], replicas[:slices.Index(replicas, leader)])
	replicas[0] = leader
}
