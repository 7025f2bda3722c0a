// Package produce writes records to Kafka. A record passes through interceptors, serializers ([Typed] only) and
// a partitioner into a batch, and batches go to their leaders in pipelined requests.
//
// Every record gets one [Result]: acknowledged, not written, or unknown. With idempotence, the default, an
// acknowledged record is stored once, and a partition holds a producer's records in the order of their sends.
package produce

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/internal/request/wake"
	"github.com/kgo-cli/kgo/pkg/client"
)

// ErrClosed is the error of a send after [Producer.Close], and of a record that Close gave up on.
var ErrClosed = errors.New("the producer is closed")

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

	wantMetadata, wantCoordinator, wantDelivery wake.Signal

	closing   chan struct{} // closed when sends start to be refused
	delivered chan struct{} // closed after the last callback

	// mu guards the rest, and every topic, partition, link and batch. It is not held for I/O, compression or callbacks.
	mu          sync.Mutex
	closed      bool
	wallOffset  instant // from an instant to the time since 1970
	topics      map[string]*topic
	lastTopic   *topic // spares most sends the map
	links       map[int32]*link
	refresh     refreshState
	memory      memory
	ledger      ledger
	identity    identity
	identityErr error // why there is none yet
	txn         transaction
	stats       Stats
}

// instant is a time on the monotonic clock, which costs half as much to read as the wall clock with it.
type instant = time.Duration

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
		wantDelivery:    wake.New(),
		closing:         make(chan struct{}),
		delivered:       make(chan struct{}),
		topics:          map[string]*topic{},
		links:           map[int32]*link{},
		refresh:         refreshState{done: make(chan struct{})},
		memory:          memory{limit: config.BufferMemory},
		ledger:          ledger{spare: sync.Pool{New: func() any { return new(batch) }}},
		identity:        noIdentity(),
	}
	p.lifetime, p.stop = context.WithCancel(context.Background())
	p.workers.Go(p.keepMetadata)
	p.workers.Go(p.expireBatches)
	if p.transactional() {
		p.workers.Go(p.enlistPartitions)
	} else if p.idempotent {
		p.workers.Go(p.keepIdentity)
	}
	go p.deliverResults()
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
		<-p.delivered
		return nil
	}
	close(p.closing)

	err := errors.Join(p.awaitOutcomes(ctx), p.abortIfOpen(ctx))
	p.mu.Lock()
	p.stop() // under the lock, so that no link starts after it
	p.mu.Unlock()
	p.workers.Wait()
	p.client.Close()

	p.mu.Lock()
	p.failAll(ErrClosed)
	p.ledger.final = true
	p.mu.Unlock()
	p.wantDelivery.Raise()
	<-p.delivered

	if p.config.Partitioner != nil {
		p.config.Partitioner.Close()
	}
	for _, interceptor := range p.config.Interceptors {
		interceptor.Close()
	}
	return errors.Join(err, p.takeUnreported())
}
