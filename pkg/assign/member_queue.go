package assign

import "container/heap"

// queuedMember comes before those with a higher key, and with the same key, before later members.
type queuedMember struct{ key, member int }

func (q queuedMember) before(other queuedMember) bool {
	return q.key < other.key || q.key == other.key && q.member < other.member
}

// memberQueue is a heap. Its first member is at index 0.
type memberQueue []queuedMember

func (q *memberQueue) Len() int           { return len(*q) }
func (q *memberQueue) Less(i, j int) bool { return (*q)[i].before((*q)[j]) }
func (q *memberQueue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *memberQueue) Push(member any)    { *q = append(*q, member.(queuedMember)) }

// Pop returns nothing, since callers look at the first member before they remove it.
func (q *memberQueue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}

func (q *memberQueue) replaceFirst(member queuedMember) {
	(*q)[0] = member
	heap.Fix(q, 0)
}
