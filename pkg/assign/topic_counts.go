package assign

import "slices"

// topicCounts counts one topic's replicas on each broker. A small topic only lists them, so that memory follows the
// number of replicas, and not topics times brokers.
type topicCounts struct {
	counts []int32
	listed []node
}

func (c *topicCounts) on(b node) (count int32) {
	if c.counts != nil {
		return c.counts[b]
	}
	for _, holder := range c.listed {
		if holder == b {
			count++
		}
	}
	return count
}

// add takes a change of 1 or -1.
func (c *topicCounts) add(b node, change int32, brokers int) {
	switch {
	case c.counts != nil:
		c.counts[b] += change
	case change < 0:
		at := slices.Index(c.listed, b)
		c.listed = slices.Delete(c.listed, at, at+1)
	case len(c.listed) < brokers/8:
		c.listed = append(c.listed, b)
	default:
		c.counts = make([]int32, brokers)
		for _, holder := range append(c.listed, b) {
			c.counts[holder]++
		}
		c.listed = nil
	}
}
