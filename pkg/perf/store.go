package perf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/kgo-cli/kgo/internal/textfile"
)

const (
	maxResultMiB = 1024
	// maxListed is far more steps than a search takes to halve any gap to nothing.
	maxListed = 10_000
	maxParts  = 10_000
)

// Save writes the result as one line of JSON.
func (r *Result) Save(file io.Writer) error {
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// ReadResult reads a [Result] that was saved as JSON, of up to 1 GiB.
func ReadResult(file io.Reader) (*Result, error) {
	text, err := textfile.Read(file, maxResultMiB)
	if err != nil {
		return nil, err
	}
	return decodeResult(text)
}

func decodeResult(text []byte) (*Result, error) {
	r, partsText, err := decodeWithoutParts(text)
	if err != nil || partsText == nil {
		return r, err
	}
	parts := checkedList[storedPart]{check: atMost[storedPart](maxParts, "parts")}
	if err := json.Unmarshal(partsText, &parts); err != nil {
		return nil, fmt.Errorf("part %d of the result: %w", len(parts.entries)+1, err)
	}
	for _, part := range parts.entries {
		r.Parts = append(r.Parts, part.result)
	}
	return r, nil
}

// storedPart drops any parts of its own, so that a file cannot nest them without end.
type storedPart struct{ result *Result }

func (p *storedPart) UnmarshalJSON(text []byte) (err error) {
	p.result, _, err = decodeWithoutParts(text)
	return err
}

func decodeWithoutParts(text []byte) (r *Result, parts json.RawMessage, err error) {
	var file struct {
		Result
		Intervals checkedList[Interval] `json:"intervals"`
		Curve     checkedList[Step]     `json:"curve"`
		Goals     checkedList[string]   `json:"goals"`
		Notes     checkedList[string]   `json:"notes"`
		Parts     json.RawMessage       `json:"parts"`
	}
	file.Intervals.check = checkInterval
	file.Curve.check = atMost[Step](maxListed, "steps in its curve")
	file.Goals.check = atMost[string](maxListed, "goals")
	file.Notes.check = atMost[string](maxListed, "notes")
	err = json.Unmarshal(text, &file)
	r = &file.Result
	switch {
	case r.Version > resultVersion:
		return nil, nil, fmt.Errorf("the result has version %d, which needs a newer kgo", r.Version)
	case err != nil:
		return nil, nil, fmt.Errorf("it is not a saved result: %w", err)
	case r.Version < 1 || r.Setup.Kind == "":
		return nil, nil, errors.New("it is not a saved result, which --save writes; --output json prints only a summary")
	}
	r.Intervals = file.Intervals.entries
	r.Curve = file.Curve.entries
	r.Goals = file.Goals.entries
	r.Notes = file.Notes.entries
	return r, file.Parts, r.validate()
}

// checkedList stops at its first bad entry. Three bytes of JSON can make an entry that takes sixty of memory.
type checkedList[T any] struct {
	entries []T
	check   func(earlier []T, entry T) error
}

func (l *checkedList[T]) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		return json.Unmarshal(text, &l.entries)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, _ = decoder.Token() // the bracket
	for decoder.More() {
		var entry T
		if err := decoder.Decode(&entry); err != nil {
			return err
		}
		if err := l.check(l.entries, entry); err != nil {
			return err
		}
		l.entries = append(l.entries, entry)
	}
	return nil
}

func checkInterval(earlier []Interval, interval Interval) error {
	work := interval.Throughput
	inOrder := len(earlier) == 0 || interval.Index > earlier[len(earlier)-1].Index
	if !inOrder || min(int64(interval.Index), work.Records, work.Bytes, int64(work.Elapsed)) < 0 {
		return fmt.Errorf("the result's interval %d is out of order, or impossible", len(earlier))
	}
	return nil
}

func atMost[T any](limit int, what string) func([]T, T) error {
	return func(earlier []T, _ T) error {
		if len(earlier) == limit {
			return fmt.Errorf("the result has more than the limit of %d %s", limit, what)
		}
		return nil
	}
}

func (r *Result) validate() error {
	shard := r.Setup.Shard
	validShard := shard.Count >= 1 && shard.Count <= maxShards && shard.Index >= -1 && shard.Index < shard.Count
	if r.Setup.Resolution <= 0 || !validShard {
		return errors.New("the result's resolution or shard is impossible")
	}
	if last := len(r.Intervals) - 1; last >= 0 && int64(r.Intervals[last].Index) > int64(2*century/r.Setup.Resolution) {
		return fmt.Errorf("the result's interval %d is out of order, or impossible", last)
	}
	for _, phase := range []Phase{r.Total, r.Measured()} {
		a := phase.Accounts
		sum := a.Acknowledged + a.Failed + a.Unknown + a.Unsent
		if a.Planned != sum || min(a.Planned, a.Acknowledged, a.Failed, a.Unknown, a.Unsent) < 0 {
			return errors.New("the result's counts of records do not add up")
		}
	}
	return nil
}
