package assign

import "slices"

// topicCounts counts each topic's replicas on each broker. Topics are numbered from 0.
//
// A large topic has a row in a table, with a count for each broker. A small topic only lists the broker of each
// replica, so that memory follows the number of replicas, and not topics times brokers.
type topicCounts struct {
	table     []int32
	rowStarts []int32  // by topic: where its row begins in table
	listed    [][]node // by topic
}

// noRow is the row start of a small topic.
const noRow = -1

// newTopicCounts takes how many replicas each topic will have, and starts with every count at 0.
func newTopicCounts(replicas []int, brokers int) topicCounts {
	c := topicCounts{
		rowStarts: slices.Repeat([]int32{noRow}, len(replicas)),
		listed:    make([][]node, len(replicas)),
	}
	size := 0
	for topic, count := range replicas {
		if count > brokers/8 {
			c.rowStarts[topic] = int32(size)
			size += brokers
		}
	}
	c.table = make([]int32, size)
	return c
}

func (c *topicCounts) on(topic int32, b node) (count int32) {
	if row := c.rowStarts[topic]; row != noRow {
		return c.table[row+int32(b)]
	}
	for _, holder := range c.listed[topic] {
		if holder == b {
			count++
		}
	}
	return count
}

// add takes a change of 1 or -1.
func (c *topicCounts) add(topic int32, b node, change int32) {
	switch row := c.rowStarts[topic]; {
	case row != noRow:
		c.table[row+int32(b)] += change
	case change > 0:
		c.listed[topic] = append(c.listed[topic], b)
	default:
		at := slices.Index(c.listed[topic], b)
		c.listed[topic] = slices.Delete(c.listed[topic], at, at+1)
	}
}

// gain says how much a shift evens the topic out. It is half of what the shift takes off the sum of squares of the
// topic's counts, and negative if the shift makes them less even.
func (c *topicCounts) gain(topic int32, from, to node) int32 {
	return c.on(topic, from) - c.on(topic, to) - 1
}

// numberTopics gives each topic a number, and returns how many replicas each number will have.
func numberTopics(given, pinned []Placement) (numbers map[string]int32, replicas []int) {
	numbers = map[string]int32{}
	add := func(topic string, count int) {
		number, known := numbers[topic]
		if !known {
			number = int32(len(replicas))
			numbers[topic] = number
			replicas = append(replicas, 0)
		}
		replicas[number] += count
	}
	for _, p := range given {
		add(p.Topic, p.plannedFactor())
	}
	for _, p := range pinned {
		add(p.Topic, len(p.Replicas))
	}
	return numbers, replicas
}
