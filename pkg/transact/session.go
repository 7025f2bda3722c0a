// Package transact reads records from Kafka, transforms them and writes the results, exactly once. The output and the
// group's offsets commit in one transaction, so a read_committed reader sees the results of each input record once,
// however members crash, stall or rebalance.
//
// [Session.Run] is the whole loop. Poll, Send, Commit and Abort are for programs that choose their own transactions.
// It needs Kafka 2.5 or later. Effects outside Kafka are not part of the transaction, and may be repeated.
package transact

import (
	"context"
	"errors"
	"fmt"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// Config holds a session's settings. Both sides must name the same cluster.
type Config struct {
	// Consumer needs a Group. It always reads committed records, and never commits by itself.
	Consumer consume.Config
	// Producer needs a TransactionalID that no other running session has. A session that takes over the id of one
	// that crashed ends its open transaction at once. Otherwise readers wait for transaction.timeout.ms.
	Producer produce.Config
}

// Session is a member of a consumer group with a transactional producer. It is for one goroutine at a time.
type Session struct {
	consumer *consume.Consumer
	producer *produce.Producer

	state state
	// starts has the first offset that the open transaction has read of each partition.
	starts map[client.TopicPartition]int64
	// rewound refuses Send and Commit from a rewind until the next Poll. The records at hand will be read again, so
	// their results must not get into the next transaction.
	rewound error
	fatal   error
}

type state int8

const (
	ready      state = iota // no transaction is open
	open                    // it takes records
	committing              // it has its offsets, and the coordinator may have the commit
	aborting                // it will never commit, and the coordinator has yet to confirm that
)

// New checks config and starts a session. Subscribe through [Session.Consumer]. The caller must close it.
func New(config Config) (*Session, error) {
	if config.Consumer.Group == "" || config.Producer.TransactionalID == "" {
		return nil, errors.New("a session needs a group.id and a transactional.id")
	}
	s := &Session{starts: map[client.TopicPartition]int64{}}
	consumer, err := consume.New(s.watch(config.Consumer))
	if err != nil {
		return nil, err
	}
	producer, err := produce.New(config.Producer)
	if err != nil {
		_ = consumer.Close(context.Background()) // It has not connected.
		return nil, err
	}
	s.consumer = consumer
	s.producer = producer
	return s, nil
}

// watch makes the consumer tell the session of what ends a transaction, before it tells the caller.
func (s *Session) watch(config consume.Config) consume.Config {
	config.AutoCommit = false
	config.ReadCommitted = true
	config.OnRevoked = s.rewindBefore(config.OnRevoked)
	config.OnLost = s.rewindBefore(config.OnLost)
	onWarning := config.OnWarning
	config.OnWarning = func(warning error) {
		if errors.Is(warning, consume.ErrTopicRecreated) { // No offset says any more what has been transformed.
			s.fatal = fmt.Errorf("%w: %w", produce.ErrFatal, warning)
		}
		if onWarning != nil {
			onWarning(warning)
		}
	}
	return config
}

type rebalanceCallback = func(context.Context, []client.TopicPartition)

func (s *Session) rewindBefore(next rebalanceCallback) rebalanceCallback {
	return func(ctx context.Context, partitions []client.TopicPartition) {
		for _, tp := range partitions {
			if _, read := s.starts[tp]; read && s.state == open {
				_ = s.abort(ctx, errRebalanced) // Poll returns the error.
			}
		}
		if next != nil {
			next(ctx, partitions)
		}
	}
}

// Consumer is for subscribing, pausing and asking for the status. Do not poll, commit or close it, and seek only
// before the first Poll of a transaction or in OnAssigned.
func (s *Session) Consumer() *consume.Consumer { return s.consumer }

// Poll returns records as [consume.Consumer.Poll] does, and makes them part of the open transaction, which it begins
// if need be. If the group takes away a partition that the transaction has read, the error is [ErrRewound].
func (s *Session) Poll(ctx context.Context) ([]consume.Record, error) {
	if err := s.begin(ctx); err != nil {
		return nil, err
	}
	s.rewound = nil
	records, err := s.consumer.Poll(ctx)
	if refusal := s.check(); refusal != nil {
		return nil, refusal
	}
	for i := range records {
		r := &records[i]
		if i > 0 && r.TopicPartition == records[i-1].TopicPartition {
			continue
		}
		if _, read := s.starts[r.TopicPartition]; !read {
			s.starts[r.TopicPartition] = r.Offset
		}
	}
	return records, err
}

// Send copies a record into the open transaction. Its errors are those of [Session.Commit], which also reports
// a record that fails later.
func (s *Session) Send(ctx context.Context, record produce.Record) error {
	if err := s.check(); err != nil {
		return err
	}
	if err := s.begin(ctx); err != nil {
		return s.abort(ctx, err)
	}
	if err := s.producer.Send(ctx, record, nil); err != nil {
		return s.abort(ctx, err)
	}
	return nil
}

// Close aborts an open transaction, leaves the group and releases everything. If ctx has ended, it only releases.
func (s *Session) Close(ctx context.Context) error {
	producerErr := s.producer.Close(ctx)
	if s.state == committing {
		producerErr = errors.Join(errors.New("the last commit did not finish, and may have happened"), producerErr)
	}
	s.state = ready
	s.fatal = produce.ErrClosed
	consumerErr := s.consumer.Close(ctx)
	return errors.Join(producerErr, consumerErr)
}

// check says why the transaction at hand takes no more.
func (s *Session) check() error {
	if s.fatal != nil {
		return s.fatal
	}
	return s.rewound
}
