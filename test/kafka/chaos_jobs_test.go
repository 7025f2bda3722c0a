//go:build kafka

package kafka_test

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/pkg/produce"
)

// chaosOffsets has an offset for each partition of the load's topic.
type chaosOffsets [chaosPartitions]int64

// acknowledgedEnds is how far the partitions reach at least, on the producer's word.
type acknowledgedEnds struct {
	mu   sync.Mutex
	ends chaosOffsets
}

func (a *acknowledgedEnds) add(result produce.Result) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if result.Outcome == produce.Acknowledged {
		a.ends[result.Partition] = max(a.ends[result.Partition], result.Offset+1)
	}
}

func (a *acknowledgedEnds) now() chaosOffsets {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.ends
}

// chaosJob is `kgo consume --until-end --group`, run again and again as a scheduler would, and often killed.
type chaosJob struct {
	*chaos
	random   *rand.Rand
	protocol string

	group string
	// printed is how far the group's runs have come, and done how far they had come at their last exit code 0.
	printed, done chaosOffsets
	// outcomes counts the runs by their exit code, which is -1 for one that was killed.
	outcomes map[int]int
}

func (c *chaos) startJobs() (verdict func()) {
	var jobs []*chaosJob
	for protocol := range groupProtocols() {
		j := &chaosJob{chaos: c, protocol: protocol, outcomes: map[int]int{}}
		j.random = rand.New(rand.NewPCG(*chaosSeed, uint64(len(protocol))))
		j.startOver()
		jobs = append(jobs, j)
		c.busy.Go(j.repeat)
	}
	return func() {
		var finishing sync.WaitGroup
		for _, j := range jobs {
			finishing.Go(j.finish)
		}
		finishing.Wait()
	}
}

// startOver takes a new group, which begins with records that only the remote store has.
func (j *chaosJob) startOver() {
	j.group = unique("chaos-job")
	j.printed = chaosOffsets{}
	j.done = chaosOffsets{}
}

func (j *chaosJob) repeat() {
	for ticks := time.Tick(time.Second); !j.isCalm() && !j.Failed(); <-ticks {
		var killAfter int64
		if left := j.acknowledged() - j.printed.total(); left > 0 && j.random.IntN(2) == 0 {
			killAfter = 1 + j.random.Int64N(left)
		}
		code := j.run(killAfter)
		if code == 0 && j.random.IntN(3) == 0 {
			j.startOver()
		}
	}
}

// finish wants one more run to do all that is left, now that nothing is in its way.
func (j *chaosJob) finish() {
	code := j.run(0)
	if code != 0 || j.printed != j.ends.now() {
		j.Errorf("the last %s job exits with %d at %v of %v", j.protocol, code, j.printed, j.ends.now())
	}
	if j.outcomes[-1] == 0 {
		j.Errorf("no %s job was killed", j.protocol)
	}
	j.Logf("%s jobs by exit code, with -1 for killed: %v", j.protocol, j.outcomes)
}

// run kills the job once it has printed that many lines, unless that is 0. It returns the exit code.
func (j *chaosJob) run(killAfter int64) int {
	line := "--topic " + chaosTopic + " --group " + j.group + " --from-beginning --until-end" + j.user.flags +
		"--formatter-property print.partition=true --formatter-property print.offset=true " +
		"--formatter-property print.value=false --command-property auto.commit.interval.ms=100 " +
		"--command-property client.rack=b --command-property group.protocol=" + j.protocol
	if j.protocol == "classic" { // The next run has to wait until the session of a killed one is over.
		line += " --command-property session.timeout.ms=6000 --command-property heartbeat.interval.ms=500"
	}
	p := consumer.kgo(j.T, line)
	p.Stdout = nil
	owed := j.ends.now()
	stdout, err := p.StdoutPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		j.Error(err)
		return 1
	}
	breach := j.follow(stdout, killAfter, func() { _ = p.Process.Kill() })
	_ = p.Wait() // Its code tells.
	code := p.ProcessState.ExitCode()
	j.outcomes[code]++
	switch {
	case breach != nil:
		j.Errorf("a %s job %v\n%s", j.protocol, breach, &p.stderr)
	case code == 0 && !j.printed.reach(owed):
		j.Errorf("a %s job exits with 0 at %v, though it began after %v\n%s", j.protocol, j.printed, owed, &p.stderr)
	case code == 0:
		j.done = j.printed
	case code > 0:
		j.Logf("a %s job exits with %d: %s", j.protocol, code, &p.stderr)
	}
	return code
}

// follow reads all that a run prints, and returns its first breach. A run may repeat what a killed one printed.
func (j *chaosJob) follow(stdout io.Reader, killAfter int64, kill func()) (breach error) {
	least := j.done
	var hasBegun [chaosPartitions]bool
	lines := bufio.NewReader(stdout)
	for count := int64(1); ; count++ {
		line, err := lines.ReadString('\n')
		if err != nil {
			return breach
		}
		partition, offset := placeOf(line)
		switch {
		case breach != nil:
		case offset > j.printed[partition] || hasBegun[partition] && offset > least[partition]:
			breach = fmt.Errorf("skips to %d of partition %d, after %v", offset, partition, j.printed)
		case offset < least[partition]:
			breach = fmt.Errorf("repeats %d of partition %d, after %d", offset, partition, least[partition]-1)
		}
		hasBegun[partition] = true
		least[partition] = offset + 1
		j.printed[partition] = max(j.printed[partition], offset+1)
		if count == killAfter {
			kill()
		}
	}
}

// placeOf reads a line such as "Partition:1\tOffset:20". It is quick, since a long run has hundreds of millions.
func placeOf(line string) (partition int, offset int64) {
	first, second, _ := strings.Cut(strings.TrimSpace(line), "\tOffset:")
	partition, _ = strconv.Atoi(strings.TrimPrefix(first, "Partition:"))
	offset, _ = strconv.ParseInt(second, 10, 64)
	return partition, offset
}

func (offsets chaosOffsets) reach(least chaosOffsets) bool {
	for partition, offset := range offsets {
		if offset < least[partition] {
			return false
		}
	}
	return true
}

func (offsets chaosOffsets) total() (records int64) {
	for _, offset := range offsets {
		records += offset
	}
	return records
}
