package consume

import (
	"context"
	"fmt"
	"net"
	"slices"
	"time"

	kafkaprotocol "github.com/segmentio/kafka-go/protocol"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/request/wake"
	"github.com/kgo-cli/kgo/pkg/client"
)

// sharePartition is a partition as share sessions name it.
type sharePartition struct {
	client.TopicPartition
	topicID client.TopicID
}

// acknowledgements are runs of offsets, by partition.
type acknowledgements = map[sharePartition][]Acknowledgement

// shareFetcher is the goroutine and the connection that hold the share session with one broker. The session ends with
// the connection, and the broker then releases its records.
type shareFetcher struct {
	*ShareConsumer
	broker int32
	wake   wake.Signal
	done   chan struct{}

	// requests outlives the consumer's lifetime, so that the last acknowledgements can be sent.
	requests context.Context
	abandon  context.CancelFunc

	// Guarded by the consumer's lock.
	assigned  map[sharePartition]bool
	inSession map[sharePartition]bool
	session   int   // counts the sessions
	epoch     int32 // of the next request
	granted   int   // how many records the next fetch, or the one in flight, may acquire
	held      int   // offsets that are acquired, and have no final acknowledgement yet
	queued    acknowledgements
	inFlight  acknowledgements
	dueBy     time.Time // zero unless a fetch is in flight
	trouble   error     // why the last request failed
	idle      bool      // the last fetch brought nothing
	throttled bool
	resting   bool // after a failure, or for a quota
	closing   bool

	conn *client.Conn // the goroutine's own
}

// fetcherFor is for a caller that holds c.mu, while the consumer lives.
func (c *ShareConsumer) fetcherFor(broker int32) *shareFetcher {
	for _, f := range c.fetchers {
		if f.broker == broker {
			return f
		}
	}
	f := &shareFetcher{
		ShareConsumer: c, broker: broker, wake: wake.New(), done: make(chan struct{}),
		assigned: map[sharePartition]bool{}, inSession: map[sharePartition]bool{}, queued: acknowledgements{},
	}
	f.requests, f.abandon = context.WithCancel(context.WithoutCancel(c.lifetime))
	c.fetchers = append(c.fetchers, f)
	go f.run()
	return f
}

func (f *shareFetcher) run() {
	defer close(f.done)
	defer f.abandon()
	defer f.endSession(errSessionEnded)
	for failures := 0; f.requests.Err() == nil; {
		send := f.plan()
		if send == nil {
			f.wake.Await(f.requests)
			continue
		}
		pause, failure := send()
		if failure == nil {
			failures = 0
		} else {
			failures++
			operation := fmt.Sprint("share fetch from broker ", f.broker)
			pause = max(pause, retryDelay(&f.config.Client, operation, failures, failure))
		}
		f.finishTurn(pause)
	}
}

// finishTurn lets the other brokers go first, also during the pause.
func (f *shareFetcher) finishTurn(pause time.Duration) {
	f.locked(func() {
		at := slices.Index(f.fetchers, f)
		f.fetchers = append(slices.Delete(f.fetchers, at, at+1), f)
		f.resting = pause > 0
		f.grantTurns()
		f.wantPoll.Raise()
	})
	if pause > 0 {
		backoff.Sleep(f.lifetime, pause)
		f.locked(func() {
			f.resting = false
			f.grantTurns()
		})
	}
}

// closePatience lets a fetch with the default fetch.max.wait.ms end by itself.
const closePatience = time.Second

// beginClosing lets a fetch in flight end. A broker notices a hang-up only after it has responded, and keeps its old
// view of the group's offsets as long as any session lasts: a member that came in between would not see a reset.
// The caller holds the consumer's lock.
func (f *shareFetcher) beginClosing() {
	f.closing = true
	switch {
	case f.epoch == 0:
		f.abandon()
	case !f.dueBy.IsZero() && !f.isAcknowledging():
		time.AfterFunc(closePatience, f.abandon)
	}
	f.wake.Raise()
}

func (f *shareFetcher) isAcknowledging() bool { return len(f.queued) > 0 || len(f.inFlight) > 0 }

// RoundTrip implements kafka.RoundTripper. It connects only for a session's first request.
func (f *shareFetcher) RoundTrip(
	ctx context.Context, _ net.Addr, request kafkaprotocol.Message,
) (kafkaprotocol.Message, error) {
	if f.conn == nil {
		conn, err := f.client.Connect(ctx, client.BrokerID(f.broker))
		if err != nil {
			return nil, err
		}
		f.conn = conn
	}
	return f.conn.RoundTrip(ctx, wire.Patiently(request, f.config.FetchMaxWait))
}

// endSession hangs up, and fails the acknowledgements that have no outcome.
func (f *shareFetcher) endSession(cause error) {
	if f.conn != nil {
		f.conn.Close()
		f.conn = nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.settleRest(f.inFlight, cause)
	f.settleRest(f.queued, errSessionEnded)
	clear(f.inSession)
	f.session++
	f.epoch = 0
	f.held = 0
	f.granted = 0
	f.dueBy = time.Time{}
	f.idle = false
}

// onFailed deals with the failure of a whole request, and returns it.
func (f *shareFetcher) onFailed(err error) error {
	f.endSession(err)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.onTrouble(err)
	return err
}

// onTrouble is for a caller that holds the consumer's lock.
func (f *shareFetcher) onTrouble(err error) {
	f.trouble = err
	if worthRetrying(err) {
		f.wantMetadata.Raise()
	} else if !f.closing {
		f.fail(err)
	}
}

// settle notes the broker's verdict on a partition's acknowledgements. The caller holds the consumer's lock.
func (f *shareFetcher) settle(part sharePartition, err error) {
	for _, run := range f.inFlight[part] {
		f.noteOutcome(run, err)
	}
	delete(f.inFlight, part)
}

func (f *shareFetcher) settleRest(rest acknowledgements, err error) {
	for _, runs := range rest {
		for _, run := range runs {
			f.noteOutcome(run, err)
		}
	}
	clear(rest)
}

func (f *shareFetcher) noteOutcome(run Acknowledgement, err error) {
	if run.Type != noRecord {
		run.Err = err
		f.outcomes = append(f.outcomes, run)
	}
}
