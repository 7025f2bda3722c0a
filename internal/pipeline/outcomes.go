package pipeline

import (
	"container/list"
	"fmt"
	"io"
	"sync"

	"github.com/kgo-cli/kgo/pkg/produce"
)

// LineError is why a line was not acknowledged.
type LineError struct {
	Number  uint64
	Outcome produce.Outcome
	Err     error
}

func (e *LineError) Error() string {
	if e.Outcome == produce.Unknown {
		return fmt.Sprintf("line %d may not have been written: %v", e.Number, e.Err)
	}
	return fmt.Sprintf("line %d was not written: %v", e.Number, e.Err)
}

func (e *LineError) Unwrap() error { return e.Err }

// LineCounts say what has become of a loader's lines. Of those that a run did not get to, Failed has only the one
// that stopped it.
type LineCounts struct{ Acknowledged, Failed, Unknown int64 }

// outcomes is the part of a loader that the producer's callbacks share with it.
type outcomes struct {
	mu sync.Mutex // guards all but Acknowledged, which is the callbacks' alone
	LineCounts
	report   func(*LineError)
	failed   *failedLines // nil without FailedTo
	onResult func(produce.Result)
}

// tracked is a line that awaits its outcome.
type tracked struct {
	// done takes the result of a send whose Tag is the line's number.
	done    func(produce.Result)
	place   *list.Element
	crowded bool
}

func (o *outcomes) start(report func(*LineError), failedTo io.Writer) {
	o.report = report
	o.onResult = o.count // All lines share it, unless they are kept.
	if failedTo != nil {
		o.failed = newFailedLines(failedTo)
	}
}

func (o *outcomes) track(line []byte) tracked {
	if o.failed == nil {
		return tracked{done: o.onResult}
	}
	place, crowded := o.failed.add(line)
	done := func(result produce.Result) {
		o.count(result)
		o.failed.settle(place, result.Outcome != produce.Acknowledged)
	}
	return tracked{done: done, place: place, crowded: crowded}
}

// forget undoes track.
func (o *outcomes) forget(line tracked) {
	if o.failed != nil {
		o.failed.settle(line.place, false)
	}
}

func (o *outcomes) count(result produce.Result) {
	if result.Outcome == produce.Acknowledged {
		o.Acknowledged++
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if result.Outcome == produce.Unknown {
		o.Unknown++
	} else {
		o.Failed++
	}
	o.report(&LineError{Number: result.Tag, Outcome: result.Outcome, Err: result.Err})
}

func (o *outcomes) countStop() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.Failed++
}
