package assign

import "slices"

// topicCounts counts each topic's replicas on each broker. Topics are numbered from 0.
//
// A large topic has a column in a table. The table has a row for each broker, because a search compares many topics
// on the same two brokers. A small topic only lists the broker of each replica, so that memory follows the number of
// replicas, and not topics times brokers.
type topicCounts struct {
	columns []int32   // by topic
	rows    [][]int32 // by broker and column
	listed  [][]node  // by topic
}

// noColumn is the column of a small topic.
const noColumn = -1

// newTopicCounts takes how many replicas each topic will have, and starts with every count at 0.
func newTopicCounts(replicas []int, brokers int) topicCounts {
	c := topicCounts{
		columns: slices.Repeat([]int32{noColumn}, len(replicas)),
		rows:    make([][]int32, brokers),
		listed:  make([][]node, len(replicas)),
	}
	var width int32
	for topic, count := range replicas {
		if count > brokers/8 {
			c.columns[topic] = width
			width++
		}
	}
	for b := range c.rows {
		c.rows[b] = make([]int32, width)
	}
	return c
}

func (c *topicCounts) on(topic int32, b node) (count int32) {
	if column := c.columns[topic]; column != noColumn {
		return c.rows[b][column]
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
	switch column := c.columns[topic]; {
	case column != noColumn:
		c.rows[b][column] += change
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
