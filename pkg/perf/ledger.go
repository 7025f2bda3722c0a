package perf

// ledger accounts for one producer's records by their turns.
type ledger struct {
	Delivery
	seen, failed, unknown bitset
	newest                map[int32]int64 // by partition
}

// receive reports whether the record is new.
func (l *ledger) receive(partition int32, turn int64) bool {
	if l.seen.has(turn) {
		l.Duplicated++
		return false
	}
	if l.newest == nil {
		l.newest = map[int32]int64{}
	}
	l.seen.add(turn)
	if l.Received++; turn < l.newest[partition] {
		l.OutOfOrder++
	} else {
		l.newest[partition] = turn
	}
	return true
}

// close judges the first so many turns.
func (l *ledger) close(sent int64) Delivery {
	d := l.Delivery
	for turn := range sent {
		switch seen := l.seen.has(turn); {
		case seen && l.failed.has(turn):
			d.Unexpected++
		case !seen && !l.failed.has(turn) && !l.unknown.has(turn):
			d.Lost++
		}
	}
	return d
}

func (d Delivery) plus(o Delivery) Delivery {
	return Delivery{d.Received + o.Received, d.Lost + o.Lost, d.Duplicated + o.Duplicated, d.OutOfOrder + o.OutOfOrder, d.Unexpected + o.Unexpected}
}

type bitset []uint64

func (b bitset) has(n int64) bool { return n/64 < int64(len(b)) && b[n/64]>>(n%64)&1 == 1 }

func (b *bitset) add(n int64) {
	for n/64 >= int64(len(*b)) {
		*b = append(*b, 0)
	}
	(*b)[n/64] |= 1 << (n % 64)
}
