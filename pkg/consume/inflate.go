package consume

import (
	"runtime"
	"sync"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

const (
	// jobTarget is how much a job should inflate to: worth a goroutine, and small enough for a core's cache.
	jobTarget = 256 << 10
	// A job leaves its other batches to the reader once it has inflated jobLimit, and any that would pass
	// jobBatchLimit. So memory does not grow with how well records compress.
	jobLimit      = 8 * jobTarget
	jobBatchLimit = 16 << 20
	// leastJob is the fewest compressed bytes that are worth a goroutine.
	leastJob = 2 << 10
	// mostJobs is more than one reader can keep up with.
	mostJobs = 16
)

// inflateAhead inflates compressed batches on other cores before the reader gets to them. It only saves the reader
// work: the reader keeps the order, and inflates by itself whatever a job has left or has failed on. It belongs to
// the caller's goroutine.
type inflateAhead struct {
	slots int // how many more jobs may start
	ratio int // of inflated to compressed bytes, in the latest job
	// taken is how many inflated bytes this poll has used, and spent the jobs that only its records still use.
	taken       int
	spent, free []*inflateJob
	running     sync.WaitGroup
}

// inflateJob is neighbouring batches of one chunk.
type inflateJob struct {
	batches []record.Batch
	next    int // the batch that the reader gets to next
	done    sync.WaitGroup

	// The job's own until it is done.
	plain    [][]byte // by batch; nil for one that is left to the reader
	buffer   []byte
	inflater record.Decompressor
}

func inflateSlots() int {
	if cores := runtime.GOMAXPROCS(0); cores > 1 {
		return min(2*cores, mostJobs)
	}
	return 0
}

// plan starts jobs for the oldest batches that have none. The caller holds the consumer's lock.
func (a *inflateAhead) plan(fetched []*fetch) {
	for _, f := range fetched {
		for ; f.planned < len(f.chunks); f.planned++ {
			c := &f.chunks[f.planned]
			for c.partition.version == c.version && c.isWorthInflating() {
				if a.slots == 0 || len(a.spent) >= mostJobs {
					return
				}
				a.start(c)
			}
		}
	}
}

// unplanned is the batches that neither the reader nor a job has got to.
func (c *chunk) unplanned() []byte {
	return c.batches[len(c.batches)-min(len(c.batches), c.size-c.plannedBytes):]
}

func (c *chunk) isWorthInflating() bool {
	rest := c.unplanned()
	if len(rest) < leastJob {
		return false
	}
	batch, _, _ := record.Cut(rest) // The reader reports a failure.
	return batch != nil && (batch.Codec() != 0 || batch.Control())
}

func (a *inflateAhead) start(c *chunk) {
	job := &inflateJob{inflater: record.Decompressor{Limit: jobBatchLimit}}
	if last := len(a.free) - 1; last >= 0 {
		job = a.free[last]
		a.free = a.free[:last]
	}
	rest := c.unplanned()
	for size := 0; size*a.ratio < jobTarget; {
		batch, after, _ := record.Cut(rest)
		if batch == nil {
			break
		}
		job.batches = append(job.batches, batch)
		size += len(batch)
		rest = after
	}
	c.plannedBytes = c.size - len(rest)
	c.jobs = append(c.jobs, job)
	a.slots--
	job.done.Add(1)
	a.running.Go(job.run)
}

func (j *inflateJob) run() {
	defer j.done.Done()
	j.buffer = j.buffer[:0]
	j.plain = j.plain[:0]
	for _, batch := range j.batches {
		j.plain = append(j.plain, j.inflate(batch))
	}
}

func (j *inflateJob) inflate(batch record.Batch) []byte {
	if batch.Codec() == 0 || batch.Empty() || len(j.buffer) >= jobLimit {
		return nil
	}
	grown, err := j.inflater.Decompress(j.buffer, batch)
	if err != nil {
		return nil
	}
	plain := grown[len(j.buffer):]
	j.buffer = grown
	return plain
}

// take returns a batch's records if a job has inflated them. It must be called for each of the chunk's batches in turn.
func (a *inflateAhead) take(c *chunk, batch record.Batch) []byte {
	if len(c.jobs) > 0 && c.jobs[0].next == len(c.jobs[0].batches) {
		a.retire(c.jobs[0])
		c.jobs = c.jobs[1:]
	}
	if len(c.jobs) == 0 || &c.jobs[0].batches[c.jobs[0].next][0] != &batch[0] {
		return nil
	}
	job := c.jobs[0]
	job.done.Wait()
	plain := job.plain[job.next]
	job.next++
	if plain != nil {
		a.taken += len(plain)
		a.ratio = max(len(plain)/len(batch), 1)
	}
	return plain
}

// drop ends a chunk's jobs, which must not outlive its fetch.
func (a *inflateAhead) drop(c *chunk) {
	for _, job := range c.jobs {
		job.done.Wait()
		a.retire(job)
	}
	c.jobs = nil
	c.plannedBytes = c.size
}

func (a *inflateAhead) retire(job *inflateJob) {
	job.batches = job.batches[:0]
	job.next = 0
	a.spent = append(a.spent, job)
	a.slots++
}

// reset follows the end of the last poll's records.
func (a *inflateAhead) reset() {
	a.free = append(a.free, a.spent...)
	a.spent = a.spent[:0]
	a.taken = 0
}
