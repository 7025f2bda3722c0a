package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/pkg/consume"
)

// memory is a source of one partition, which notes how far it would commit.
type memory struct {
	records        []consume.Record
	perPoll, given int
}

func newMemory(partition, count, perPoll int) *memory {
	m := &memory{records: make([]consume.Record, count), perPoll: perPoll}
	for i := range m.records {
		m.records[i] = consume.Record{Offset: int64(i), Value: []byte("v")}
		m.records[i].Partition = int32(partition)
	}
	return m
}

func (m *memory) Poll(_ context.Context, limit int) ([]consume.Record, error) {
	from := m.given
	m.given = min(from+min(limit, m.perPoll), len(m.records))
	if from == m.given {
		return nil, io.EOF
	}
	return m.records[from:m.given], nil
}

func (m *memory) TakeBack(records []consume.Record) { m.given -= len(records) }

type sinkFunc func(Batch) error

func (f sinkFunc) Write(_ context.Context, batch Batch) error { return f(batch) }

var errBad = errors.New("bad")

func place(out []byte, r *consume.Record) ([]byte, error) {
	return fmt.Appendf(out, "%d:%d\n", r.Partition, r.Offset), nil
}

// fates says which records each stage would stop.
type fates struct{ undecodable, dropped, failing func(*consume.Record) bool }

func anyPipeline(t *rapid.T) (*Pipeline, fates) {
	every := func(name string) func(*consume.Record) bool {
		n := rapid.SampledFrom([]int64{3, 7, 501, 1 << 40}).Draw(t, name)
		return func(r *consume.Record) bool { return r.Offset%n == n-1 }
	}
	f := fates{undecodable: every("undecodable"), dropped: every("dropped"), failing: every("failing")}
	p := &Pipeline{Limit: rapid.SampledFrom([]int64{0, 1, 200, 999, NoLimit}).Draw(t, "limit")}
	p.Format = place
	if rapid.Bool().Draw(t, "decodes") {
		p.DecodeValue = func(_ context.Context, out, data []byte, r *consume.Record) ([]byte, error) {
			if f.undecodable(r) {
				return nil, errBad
			}
			return append(out, data...), nil
		}
	}
	if rapid.Bool().Draw(t, "filters") {
		p.Filter = func(_ context.Context, r *consume.Record) (bool, error) {
			if f.failing(r) {
				return false, errBad
			}
			return !f.dropped(r), nil
		}
	}
	if rapid.Bool().Draw(t, "skips") {
		p.Skip = func(error) {}
	}
	return p, f
}

// Whatever ends a run, each source has given up exactly the records whose fate the sink and the counts show.
func TestEveryRecordIsAccountedForInOrder(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		p, f := anyPipeline(rt)
		writes := rapid.SampledFrom([]int{2, 1 << 30}).Draw(rt, "writes")
		written := map[int32]string{}
		p.Sink = sinkFunc(func(batch Batch) error {
			writes--
			if writes < 0 {
				return errBad
			}
			written[batch.Records[0].Partition] += string(batch.Text)
			return nil
		})
		for partition := range rapid.IntRange(1, 3).Draw(rt, "sources") {
			count, perPoll := rapid.IntRange(0, 1500).Draw(rt, "count"), rapid.IntRange(1, 700).Draw(rt, "per poll")
			p.Sources = append(p.Sources, newMemory(partition, count, perPoll))
		}

		err := p.Run(t.Context())
		var want Counts
		for partition, source := range p.Sources {
			var text []byte
			m := source.(*memory)
			for r := range slices.Values(m.records[:m.given]) {
				want.Read++
				switch {
				case p.Decodes() && f.undecodable(&r):
					want.Skipped++
				case p.Filters() && f.failing(&r):
					want.FilterFailed++
				case !p.Filters() || !f.dropped(&r):
					want.Passed++
					text, _ = place(text, &r)
				}
			}
			if written[int32(partition)] != string(text) {
				rt.Fatalf("partition %d has given %d, and the sink has\n%s", partition, m.given, written[int32(partition)])
			}
			if err == nil && m.given < len(m.records) && p.Counts().Processed < p.Limit {
				rt.Fatalf("partition %d has ended at %d", partition, m.given)
			}
		}
		got := p.Counts()
		want.Processed = got.Processed
		want.FirstFilterFailure = got.FirstFilterFailure
		if got != want || got.Processed > p.Limit || p.Skip == nil && got.Skipped > 0 {
			rt.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestAFatalErrorIsNeverSkipped(t *testing.T) {
	p := &Pipeline{Sources: []Source{newMemory(0, 5, 5)}, Limit: NoLimit, Skip: func(error) {}}
	p.DecodeValue = func(context.Context, []byte, []byte, *consume.Record) ([]byte, error) { return nil, Fatal(errBad) }
	err := p.Run(t.Context())
	if !errors.Is(err, errBad) || !strings.Contains(err.Error(), "at offset 0") || p.Counts().Read > 0 {
		t.Errorf("%v, %+v", err, p.Counts())
	}
}

func TestNothingIsAllocatedForEachRecord(t *testing.T) {
	const records = 100_000
	source := newMemory(0, records, 2000)
	stages := Stages{Format: func(out []byte, r *consume.Record) ([]byte, error) { return append(out, r.Value...), nil }}
	filtering := stages
	filtering.Filter = func(context.Context, *consume.Record) (bool, error) { return true, nil }
	for _, stages := range []Stages{stages, filtering} {
		count := testing.AllocsPerRun(1, func() {
			source.given = 0
			p := &Pipeline{Sources: []Source{source}, Stages: stages, Sink: Writer{Out: io.Discard}, Limit: NoLimit}
			if err := p.Run(t.Context()); err != nil || p.Counts().Passed != records {
				t.Error(err, p.Counts())
			}
		})
		if count > records/100 {
			t.Errorf("%v allocations", count)
		}
	}
}
