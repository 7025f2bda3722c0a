package perf

// deliveryCheck accounts for one producer's records by their turns.
type deliveryCheck struct {
	Delivery
	seen, failed, unknown bitset
	newest                map[int32]int64 // by partition
}

// receive reports whether the record is new.
func (c *deliveryCheck) receive(partition int32, turn int64) bool {
	if c.seen.has(turn) {
		c.Duplicated++
		return false
	}
	if c.newest == nil {
		c.newest = map[int32]int64{}
	}
	c.seen.add(turn)
	c.Received++
	if turn < c.newest[partition] {
		c.OutOfOrder++
	} else {
		c.newest[partition] = turn
	}
	return true
}

// judge accounts for the first so many turns.
func (c *deliveryCheck) judge(sent int64) Delivery {
	d := c.Delivery
	for turn := range sent {
		switch seen := c.seen.has(turn); {
		case seen && c.failed.has(turn):
			d.Unexpected++
		case !seen && !c.failed.has(turn) && !c.unknown.has(turn):
			d.Lost++
		}
	}
	return d
}

func (d Delivery) plus(o Delivery) Delivery {
	return Delivery{
		Received:   d.Received + o.Received,
		Lost:       d.Lost + o.Lost,
		Duplicated: d.Duplicated + o.Duplicated,
		OutOfOrder: d.OutOfOrder + o.OutOfOrder,
		Unexpected: d.Unexpected + o.Unexpected,
	}
}

type bitset []uint64

func (b bitset) has(n int64) bool { return n/64 < int64(len(b)) && b[n/64]>>(n%64)&1 == 1 }

func (b *bitset) add(n int64) {
	for n/64 >= int64(len(*b)) {
		*b = append(*b, 0)
	}
	(*b)[n/64] |= 1 << (n % 64)
}
