package copyjob

import (
	"encoding/binary"
	"errors"
	"sort"
)

// run says that Count records from offset Source on are at the offsets from Target on. A new run begins after each
// transaction marker on either side, and after each record that was compacted, aborted or filtered out.
type run struct{ Source, Target, Count int64 }

// offsetMap is runs in the order of both offsets.
type offsetMap []run

func (m offsetMap) add(next run) offsetMap {
	if len(m) > 0 {
		last := &m[len(m)-1]
		if last.Source+last.Count == next.Source && last.Target+last.Count == next.Target {
			last.Count += next.Count
			return m
		}
	}
	return append(m, next)
}

// translate returns the target's offset of the first copied record at or after a source offset, if the map has one.
func (m offsetMap) translate(source int64) (target int64, found bool) {
	i := sort.Search(len(m), func(i int) bool { return m[i].Source+m[i].Count > source })
	if i == len(m) {
		return 0, false
	}
	return m[i].Target + max(source-m[i].Source, 0), true
}

// pack writes three varints for each run: how far each of its offsets is past the end of the run before, and its count.
func (m offsetMap) pack() (packed []byte) {
	var last run
	for _, r := range m {
		packed = binary.AppendUvarint(packed, uint64(r.Source-last.Source-last.Count))
		packed = binary.AppendUvarint(packed, uint64(r.Target-last.Target-last.Count))
		packed = binary.AppendUvarint(packed, uint64(r.Count))
		last = r
	}
	return packed
}

var errBadRuns = errors.New("its runs of offsets are damaged")

func unpack(packed []byte) (m offsetMap, err error) {
	var last run
	for len(packed) > 0 {
		var fields [3]int64
		for i := range fields {
			value, size := binary.Uvarint(packed)
			if size <= 0 || value >= 1<<61 {
				return nil, errBadRuns
			}
			fields[i] = int64(value)
			packed = packed[size:]
		}
		last = run{
			Source: last.Source + last.Count + fields[0], Target: last.Target + last.Count + fields[1], Count: fields[2],
		}
		if last.Count == 0 || max(last.Source, last.Target) >= 1<<61 {
			return nil, errBadRuns
		}
		m = append(m, last)
	}
	return m, nil
}
