package copyjob

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// share is one process's part of a job. It depends on no list of partitions, so processes that have seen different
// lists still agree on who has which.
type share struct {
	Rank    int `json:"rank"`
	Members int `json:"members"`
}

func (s share) has(tp client.TopicPartition) bool {
	return (int64(crc32.ChecksumIEEE([]byte(tp.Topic)))+int64(tp.Partition))%int64(s.Members) == int64(s.Rank)
}

// errInterrupted ends a term whose share or plan is out of date.
var errInterrupted = errors.New("the job's partitions are shared out anew")

// membership is a process's place in the job's consumer group on the target. The group hands out ranks, and no
// partitions. It only spreads the work: claims keep the copy exact.
type membership struct {
	consumer *consume.Consumer
	stop     context.CancelFunc
	stopped  chan struct{}

	mu      sync.Mutex
	share   share // zero until the first assignment
	err     error
	endTerm context.CancelCauseFunc
}

func (j *Job) join(ctx context.Context) (*membership, error) {
	m := &membership{stopped: make(chan struct{}), endTerm: func(error) {}}
	config := j.Target.Consumer
	config.Group = j.groupID()
	config.Protocol = consume.ClassicProtocol
	config.AutoCommit = false
	config.CreateTopics = false
	config.Assignors = []assign.Assignor{{Name: "kgo-copy-1", Assign: rank, OnAssignment: m.accept}}
	var err error
	m.consumer, err = consume.New(config)
	if err != nil {
		return nil, err
	}
	// The member must outlast an interrupt, until the last commit is made.
	polling, stop := context.WithCancel(context.WithoutCancel(ctx))
	m.stop = stop
	go m.poll(polling, j.ProgressTopic)
	return m, nil
}

func rank(group assign.Group) (map[string]assign.Share, error) {
	shares := map[string]assign.Share{}
	for i, member := range group.Members {
		data, _ := json.Marshal(share{Rank: i, Members: len(group.Members)})
		shares[member.ID] = assign.Share{UserData: data}
	}
	return shares, nil
}

func (m *membership) poll(ctx context.Context, topic string) {
	defer close(m.stopped)
	err := m.consumer.Subscribe(topic)
	for err == nil {
		_, err = m.consumer.Poll(ctx)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.err = fmt.Errorf("the job's group on the target: %w", err)
	m.endTerm(errInterrupted)
}

func (m *membership) accept(assigned assign.Share) {
	var next share
	err := json.Unmarshal(assigned.UserData, &next)
	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil || next.Rank < 0 || next.Rank >= next.Members {
		m.err = errors.New("the job's group on the target has a member that is not kgo")
	}
	if next != m.share || m.err != nil {
		m.share = next
		m.endTerm(errInterrupted)
	}
}

// await returns the share once the group is settled. It calls end when that share no longer holds.
func (m *membership) await(ctx context.Context, end context.CancelCauseFunc, limit time.Duration) (share, error) {
	for began := time.Now(); ctx.Err() == nil; backoff.Sleep(ctx, 5*time.Millisecond) {
		rebalancing := m.consumer.Rebalancing()
		m.mu.Lock()
		current, err := m.share, m.err
		settled := current.Members > 0 && !rebalancing
		if settled {
			m.endTerm = end
		}
		m.mu.Unlock()
		if settled || err != nil {
			return current, err
		}
		if trouble := m.consumer.Status().Trouble; trouble != nil && time.Since(began) > limit {
			return share{}, fmt.Errorf("joining the job's group on the target: %w", trouble)
		}
	}
	return share{}, ctx.Err()
}

func (m *membership) leave(ctx context.Context) {
	m.stop()
	<-m.stopped
	ctx, cancel := grace.Extend(ctx)
	defer cancel()
	_ = m.consumer.Close(ctx) // It commits nothing, and the group forgets a member that could not leave.
}
