// Package produce writes records to Kafka. A record passes through interceptors, serializers ([Typed] only) and
// a partitioner into a batch, and batches go to their leaders in pipelined requests.
//
// Every record gets one [Result]: acknowledged, not written, or unknown. With idempotence, the default, an
// acknowledged record is stored once, and a partition holds a producer's records in the order of their sends.
// Errors say what to do next: see [ErrRetriable]. Package transact joins a producer and a consumer, exactly once.
//
// The parts have the names that they have in Java's producer. The accumulator keeps a queue of batches for each
// partition, in memory from the buffer pool. A sender for each broker drains those queues into in-flight requests.
// The transaction manager talks to the coordinators.
package produce

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/internal/request/wake"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Producer sends records. It is safe for concurrent use, and one is enough for a program.
type Producer struct {
	config      Config
	idempotent  bool
	client      *client.Client
	started     time.Time // the zero of all instants
	compressors compressors

	lifetime context.Context // of the workers
	stop     context.CancelFunc
	workers  sync.WaitGroup // all but the one that runs callbacks

	wantMetadata, wantCoordinator, wantCallbacks wake.Signal

	closing       chan struct{} // closed when sends start to be refused
	callbacksDone chan struct{} // closed after the last callback

	// mu guards the rest, and every topic, partition, sender and batch.
	// It is not held for I/O, compression or callbacks.
	mu            sync.Mutex
	closed        bool
	wallOffset    instant // from an instant to the time since 1970
	topics        map[string]*topic
	lastTopic     *topic // spares most sends the map
	senders       map[int32]*sender
	refresh       refreshState
	memory        bufferPool
	incomplete    incompleteBatches
	reporting     bool // callbacks are running
	unreported    unreportedFailures
	producerID    producerIDAndEpoch
	producerIDErr error // why there is none yet
	txn           transactionManager
	retries       []client.RetryEvent // for the hook, which is called without the lock
	stats         Stats
}

// instant is a time on the monotonic clock, which costs half as much to read as the wall clock with it.
type instant = time.Duration

// never is later than any instant.
const never = instant(math.MaxInt64)

func (p *Producer) now() instant { return time.Since(p.started) }

// New checks config and starts a producer, which connects when it is first used. The caller must close it.
func New(config Config) (*Producer, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	cluster, err := client.New(config.Client)
	if err != nil {
		return nil, err
	}
	p := &Producer{
		config:          config,
		idempotent:      config.Idempotent(),
		client:          cluster,
		started:         time.Now(),
		compressors:     newCompressors(config),
		wantMetadata:    wake.New(),
		wantCoordinator: wake.New(),
		wantCallbacks:   wake.New(),
		closing:         make(chan struct{}),
		callbacksDone:   make(chan struct{}),
		topics:          map[string]*topic{},
		senders:         map[int32]*sender{},
		refresh:         refreshState{done: make(chan struct{})},
		memory:          bufferPool{limit: config.BufferMemory},
		incomplete:      incompleteBatches{spare: sync.Pool{New: func() any { return new(batch) }}},
		producerID:      noProducerID(),
	}
	p.lifetime, p.stop = context.WithCancel(context.Background())
	p.workers.Go(p.maintainMetadata)
	p.workers.Go(p.expireBatches)
	if p.transactional() {
		p.workers.Go(p.addNewPartitions)
	} else if p.idempotent {
		p.workers.Go(p.maintainProducerID)
	}
	go p.runCallbacks()
	return p, nil
}

// Close refuses further sends, flushes, aborts an open transaction and releases everything. If ctx ends first,
// the records that are left fail with [ErrClosed]. Either way every callback has run when it returns, so it
// must not be called from one. Its error is that of the flush and the abort.
func (p *Producer) Close(ctx context.Context) error {
	p.mu.Lock()
	again := p.closed
	p.closed = true
	p.mu.Unlock()
	if again {
		<-p.callbacksDone
		return nil
	}
	close(p.closing)

	flushErr := p.awaitOutcomes(ctx)
	abortErr := p.abortIfOpen(ctx)
	p.mu.Lock()
	p.stop() // under the lock, so that no sender starts after it
	p.mu.Unlock()
	p.workers.Wait()
	p.client.Close()

	p.mu.Lock()
	p.failAll(ErrClosed)
	p.incomplete.final = true
	p.mu.Unlock()
	p.wantCallbacks.Raise()
	<-p.callbacksDone

	if p.config.Partitioner != nil {
		p.config.Partitioner.Close()
	}
	for _, interceptor := range p.config.Interceptors {
		interceptor.Close()
	}
	unreported := p.takeUnreported()
	return errors.Join(flushErr, abortErr, unreported)
}
