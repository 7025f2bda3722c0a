// Package transacttest proves exactly-once sessions against any cluster, with members that are killed and fenced.
package transacttest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
	"github.com/kgo-cli/kgo/pkg/transact"
)

// Job copies one topic to another, partition by partition.
type Job struct {
	T         *testing.T
	Addresses []string
	In, Out   string
	Protocol  consume.Protocol
}

// Config is that of the member with the given name, which is also its static id in the group.
func (j Job) Config(name string) transact.Config {
	config := transact.Config{Consumer: consume.DefaultConfig(), Producer: produce.DefaultConfig()}
	config.Consumer.Client = kafkatest.Config(j.Addresses)
	config.Consumer.Group = j.In
	config.Consumer.InstanceID = name
	config.Consumer.Protocol = j.Protocol
	config.Consumer.Reset = consume.Beginning()
	config.Consumer.HeartbeatInterval = 100 * time.Millisecond
	config.Consumer.FetchMaxWait = 50 * time.Millisecond
	config.Consumer.MaxPollRecords = 20
	config.Producer.Client = config.Consumer.Client
	config.Producer.TransactionalID = j.In + "-" + name
	return config
}

// Start returns a session that has subscribed, and is released with the test.
func (j Job) Start(config transact.Config) *transact.Session {
	session, err := transact.New(config)
	kafkatest.Must(j.T, err)
	kafkatest.Must(j.T, session.Consumer().Subscribe(j.In))
	j.T.Cleanup(func() { Kill(session) })
	return session
}

// Kill ends a session as a crash would: it neither aborts nor leaves its group.
func Kill(session *transact.Session) {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	_ = session.Close(ended)
}

// Result is the output for a record.
func (j Job) Result(in consume.Record) produce.Record {
	return produce.Record{Topic: j.Out, Partition: &in.Partition, Value: in.Value}
}

// Verify fails the test unless the output is the input, once and in order.
func (j Job) Verify() {
	j.T.Helper()
	in, out := j.values(j.In), j.values(j.Out)
	for partition, want := range in {
		if !slices.Equal(out[partition], want) {
			j.T.Errorf("partition %d has %d results for %d records, or has them in another order",
				partition, len(out[partition]), len(want))
		}
	}
}

func (j Job) values(topic string) map[int32][]string {
	values := map[int32][]string{}
	for record := range kafkatest.Log(j.T, j.Addresses, topic) {
		values[record.Partition] = append(values[record.Partition], string(record.Value))
	}
	return values
}

// Survive runs two members to the end of the input. Each is in turn killed, fenced by its successor, and aborted,
// after a seeded number of records, of at most every.
func (j Job) Survive(seed uint64, every int) {
	var faults [3]atomic.Int64
	var members sync.WaitGroup
	for member := range 2 {
		members.Go(func() {
			random := rand.New(rand.NewPCG(seed, uint64(member)))
			config := j.Config(fmt.Sprint("member-", member))
			config.Consumer.Until = consume.End()
			for life := member; ; life++ {
				fault := life % len(faults)
				if !j.live(config, fault, 1+random.IntN(every)) {
					return
				}
				faults[fault].Add(1)
			}
		})
	}
	members.Wait()
	for fault := range faults {
		if faults[fault].Load() == 0 {
			j.T.Errorf("fault %d never fired", fault)
		}
	}
	j.Verify()
}

// The faults of Survive.
const (
	killed = iota
	fenced
	failed
)

// live runs one session, and reports whether the fault ended it.
func (j Job) live(config transact.Config, fault, after int) bool {
	ctx, crash := context.WithCancel(kafkatest.Context(j.T))
	defer crash()
	session := j.Start(config)
	defer Kill(session)
	errFault := errors.New("the transform failed")
	err := session.Run(ctx, func(ctx context.Context, in consume.Record) error {
		time.Sleep(time.Millisecond) // so that a life has several transactions
		after--
		switch {
		case after != 0:
		case fault == killed:
			crash()
		case fault == fenced:
			j.Fence(ctx, config.Producer)
		case fault == failed:
			return errFault
		}
		return session.Send(ctx, j.Result(in))
	})
	expected := [...]error{killed: context.Canceled, fenced: produce.ErrFenced, failed: errFault}[fault]
	if err != nil && !errors.Is(err, expected) {
		j.T.Errorf("fault %d ended a session with: %v", fault, err)
		return false
	}
	return err != nil
}

// Fence starts another producer with the same transactional id.
func (j Job) Fence(ctx context.Context, config produce.Config) {
	successor, err := produce.New(config)
	if err == nil {
		err = successor.Begin(ctx)
		_ = successor.Close(ctx)
	}
	if err != nil {
		j.T.Error(err)
	}
}

// OutliveMembership has a member stall with results in its open transaction, until another has done all the work.
// Its commit must then fail, although nobody has fenced its producer.
func (j Job) OutliveMembership() {
	ctx := kafkatest.Context(j.T)
	config := j.Config("zombie")
	config.Consumer.InstanceID = ""
	config.Consumer.MaxPollInterval = time.Second
	zombie := j.Start(config)
	for sent := false; !sent; {
		records, err := zombie.Poll(ctx)
		kafkatest.Must(j.T, err)
		for _, in := range records {
			kafkatest.Must(j.T, zombie.Send(ctx, j.Result(in)))
			sent = true
		}
	}

	config = j.Config("heir")
	config.Consumer.Until = consume.End()
	heir := j.Start(config)
	kafkatest.Must(j.T, heir.Run(ctx, func(ctx context.Context, in consume.Record) error {
		return heir.Send(ctx, j.Result(in))
	}))
	if err := zombie.Commit(ctx); !errors.Is(err, transact.ErrRewound) {
		j.T.Errorf("the commit of a member that was replaced: %v", err)
	}
	j.Verify()
}
