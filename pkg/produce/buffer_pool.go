package produce

import (
	"math/bits"
	"slices"

	"github.com/kgo-cli/kgo/internal/request/wake"
)

const smallestBuffer = 256

// bufferPool keeps batches within buffer.memory. Buffers come in powers of two and are reused, and the spare
// ones count toward the limit too.
type bufferPool struct {
	limit     int
	used      int  // by batches, and by the entries of their records
	overdraw  bool // set under one hold of the lock, for a send that must not wait
	spare     [bits.UintSize][][]byte
	spareSize int
	waiters   []*waiter // oldest first, so that small records cannot starve a large one
}

type waiter struct {
	need  int
	woken wake.Signal
}

func (m *bufferPool) has(size int) bool { return m.used+size <= m.limit || m.overdraw }

// bufferSize rounds size up to one that is reused, unless that would waste much of the limit.
func (m *bufferPool) bufferSize(size int) int {
	if rounded := 1 << bits.Len(uint(max(size, smallestBuffer)-1)); rounded <= m.limit/2 {
		return rounded
	}
	return size
}

// take returns an empty buffer of exactly that capacity.
func (m *bufferPool) take(size int) []byte {
	m.used += size
	if class, reusable := sizeClass(size); reusable && len(m.spare[class]) > 0 {
		return m.pop(class)
	}
	for class := 0; m.spareSize > 0 && m.used+m.spareSize > m.limit; {
		if len(m.spare[class]) == 0 {
			class++
		} else {
			m.pop(class)
		}
	}
	return make([]byte, 0, size)
}

func (m *bufferPool) pop(class int) []byte {
	last := len(m.spare[class]) - 1
	buffer := m.spare[class][last]
	m.spare[class] = slices.Delete(m.spare[class], last, last+1)
	m.spareSize -= cap(buffer)
	return buffer
}

func (m *bufferPool) give(buffer []byte) {
	m.used -= cap(buffer)
	if class, reusable := sizeClass(cap(buffer)); reusable {
		m.spare[class] = append(m.spare[class], buffer[:0])
		m.spareSize += cap(buffer)
	}
}

func sizeClass(size int) (class int, reusable bool) {
	return bits.TrailingZeros(uint(size)), bits.OnesCount(uint(size)) == 1
}

func (m *bufferPool) join(need int) *waiter {
	w := &waiter{need: need, woken: wake.New()}
	m.waiters = append(m.waiters, w)
	return w
}

func (m *bufferPool) serves(w *waiter) bool { return m.waiters[0] == w && m.has(w.need) }

func (m *bufferPool) leave(w *waiter) {
	m.waiters = slices.DeleteFunc(m.waiters, func(other *waiter) bool { return other == w })
}

// wakeNext wakes the oldest waiter once there is room for a good many batches, not for each one.
func (m *bufferPool) wakeNext() {
	if len(m.waiters) > 0 && m.has(max(m.waiters[0].need, m.limit/64)) {
		m.waiters[0].woken.Raise()
	}
}
