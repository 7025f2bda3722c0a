package pipeline

import (
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// ErrIdle says that the brokers have shown, for the whole idle time, that there is nothing to read.
var ErrIdle = errors.New("no record came")

// Trouble and throttling often pass within moments, as while a topic is created or a leader moves.
const (
	failAfter         = time.Second
	warnOfTroubleIn   = 3 * time.Second
	warnOfThrottledIn = 500 * time.Millisecond
)

// watch tells a consumer that has nothing to read from one that cannot read.
type watch struct {
	idle time.Duration
	// bounded is true if the consumer reads to an end.
	bounded bool
	// patience is how long trouble is waited out, and joinPatience the longest that a rebalance can take.
	patience, joinPatience time.Duration
	warn                   func(string)

	now                          time.Time
	status                       consume.Status
	troubleSince, throttledSince time.Time
	saidTrouble, saidThrottled   bool
}

func newWatch(config consume.Config, idle time.Duration, warn func(string)) *watch {
	return &watch{
		idle:         idle,
		bounded:      config.Until != consume.Position{},
		patience:     config.Client.APITimeout,
		joinPatience: config.MaxPollInterval + config.SessionTimeout,
		warn:         warn,
	}
}

// fetchWaitWithin shortens fetch.max.wait.ms to fit an idle time, since only a fetch that has returned shows that there
// is nothing to read.
func fetchWaitWithin(idle, wait time.Duration) time.Duration {
	if idle <= 0 {
		return wait
	}
	return min(wait, max(idle/2, 10*time.Millisecond))
}

func (w *watch) interval() time.Duration {
	const longest = 100 * time.Millisecond
	if w.idle == 0 {
		return longest
	}
	return min(max(w.idle/20, 5*time.Millisecond), longest)
}

// observe warns of each period of trouble, and of throttling once.
func (w *watch) observe(status consume.Status, now time.Time) {
	w.status = status
	w.now = now
	if status.Trouble == nil || w.troubleSince.IsZero() {
		w.troubleSince = now
		w.saidTrouble = false
	}
	if !status.Throttled || w.throttledSince.IsZero() {
		w.throttledSince = now
	}
	if !w.saidTrouble && !w.coordinatorIsStarting() && w.passed(warnOfTroubleIn, w.troubleSince) {
		w.saidTrouble = true
		w.warn(fmt.Sprintf("cannot read, and still trying: %v", status.Trouble))
	}
	if !w.saidThrottled && w.passed(warnOfThrottledIn, w.throttledSince) {
		w.saidThrottled = true
		w.warn("reading is slow because " + throttled)
	}
}

const throttled = "the brokers hold records back: a quota or a slow remote store is the limit"

// verdict returns the error, if there is one, that ends a poll that began then.
func (w *watch) verdict(began time.Time) error {
	status := &w.status
	troubled := status.Trouble != nil
	switch {
	case troubled && (w.bounded || w.idle > 0) && w.passed(w.patience, began, w.troubleSince):
		return w.stalled("default.api.timeout.ms", w.patience, status.Trouble)
	case w.idle == 0 || !w.passed(w.idle, began):
		return nil
	case troubled && !w.coordinatorIsStarting() && w.passed(failAfter, w.troubleSince):
		return w.stalled("the timeout", w.idle, status.Trouble)
	case status.CaughtUp && w.passed(w.idle, status.AssignedAt):
		return ErrIdle
	case status.AssignedAt.IsZero() && w.passed(w.idle+w.joinPatience, began):
		return w.stalled("the longest rebalance", w.joinPatience, errors.New("the group has not finished rebalancing"))
	case status.CaughtUp || status.AssignedAt.IsZero() || !w.passed(w.idle+w.patience, began, status.AssignedAt):
		return nil
	case status.Throttled:
		return w.stalled("default.api.timeout.ms", w.patience, errors.New(throttled))
	default:
		return w.stalled("default.api.timeout.ms", w.patience, errors.New("the brokers have records, but send none"))
	}
}

// passed reports whether the duration has passed since each of the times.
func (w *watch) passed(duration time.Duration, since ...time.Time) bool {
	for _, start := range since {
		if w.now.Sub(start) < duration {
			return false
		}
	}
	return true
}

// coordinatorIsStarting is true while a new cluster makes its offsets topic, or a coordinator loads it.
func (w *watch) coordinatorIsStarting() bool {
	code, _ := errors.AsType[kafka.Error](w.status.Trouble)
	return code == kafka.GroupCoordinatorNotAvailable || code == kafka.GroupLoadInProgress ||
		code == kafka.NotCoordinatorForGroup
}

func (*watch) stalled(limit string, duration time.Duration, cause error) error {
	message := fmt.Sprintf("could not read within %s of %d ms", limit, duration.Milliseconds())
	return fmt.Errorf("%w: %w", &client.Error{Code: kafka.RequestTimedOut, Message: message}, cause)
}
