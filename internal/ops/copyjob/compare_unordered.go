package copyjob

import (
	"context"
	"encoding/binary"
	"hash/maphash"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/protocol/record"
)

// compareUnordered is for a topic whose keys were hashed anew. It compares the number of records and the sum of their
// hashes, and so cannot say which differ.
func (p *plan) compareUnordered(ctx context.Context, r *route) (result Comparison, err error) {
	targets := move.Topic{Name: r.target.name, Partitions: r.target.partitions}.List()
	a, b, err := p.openSides(ctx, r.source.List(), targets)
	if err != nil {
		return result, err
	}
	defer a.close()
	defer b.close()
	seed := maphash.MakeSeed()
	want, wantSum, err := sumRecords(ctx, a, seed, r.target.keepsTimestamps())
	if err != nil {
		return result, err
	}
	got, gotSum, err := sumRecords(ctx, b, seed, r.target.keepsTimestamps())
	if got == want && gotSum == wantSum {
		return Comparison{Equal: want}, err
	}
	result = Comparison{Different: min(got, want), Missing: max(want-got, 0), Extra: max(got-want, 0)}
	result.differ("the %d records of %q on the target are not the %d of the source", got, r.target.name, want)
	return result, err
}

func sumRecords(ctx context.Context, s *side, seed maphash.Seed, timestamps bool) (count int64, sum uint64, err error) {
	var builder record.Builder
	buffer := make([]byte, record.HeaderSize)
	for {
		if err := s.advance(ctx); err != nil || s.ended {
			return count, sum, err
		}
		builder.Reset(buffer)
		builder.Append(0, &s.Current.Content, s.Current.Size())
		buffer = builder.Finish()
		if timestamps {
			buffer = binary.AppendVarint(buffer, s.Current.Timestamp)
		}
		count++
		sum += maphash.Bytes(seed, buffer)
	}
}
