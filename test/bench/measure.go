//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/kgo-cli/kgo/internal/testkit/realkafka"
)

// endless starts a file again at its end.
type endless struct{ file *os.File }

func (e endless) Read(p []byte) (int, error) {
	n, err := e.file.Read(p)
	if errors.Is(err, io.EOF) {
		_, err = e.file.Seek(0, io.SeekStart)
	}
	return n, err
}

// sample is one run, from the start of its process to its exit.
type sample struct {
	wall, cpu, brokerCPU time.Duration
	peakMiB              float64
}

// measure runs a command, which must succeed.
func (b *bench) measure(ctx context.Context, c command) (sample, error) {
	process := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	var stderr bytes.Buffer
	process.Stderr = &stderr
	if c.stdin != "" {
		file, err := os.Open(c.stdin)
		if err != nil {
			return sample{}, err
		}
		defer func() { _ = file.Close() }()
		process.Stdin = file
		if c.stdinBytes > 0 {
			process.Stdin = io.LimitReader(endless{file}, c.stdinBytes)
		}
	}
	if c.stdout != "" {
		file, err := os.Create(c.stdout)
		if err != nil {
			return sample{}, err
		}
		defer func() { _ = file.Close() }()
		process.Stdout = file
	}

	brokersBefore := b.brokerCPU()
	began := time.Now()
	if err := process.Run(); err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%s", strings.Join(c.args, " "), err, &stderr)
	}
	state := process.ProcessState
	return sample{
		wall:      time.Since(began),
		cpu:       state.UserTime() + state.SystemTime(),
		brokerCPU: b.brokerCPU() - brokersBefore,
		peakMiB:   float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024,
	}, nil
}

// brokerCPU is the time that all brokers have used so far.
func (b *bench) brokerCPU() (total time.Duration) {
	const tick, userField = 10 * time.Millisecond, 13
	for id := 1; id <= realkafka.Brokers; id++ {
		pid, _ := b.PID(id)
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if fields := strings.Fields(string(stat)); len(fields) > userField+1 {
			user, _ := strconv.Atoi(fields[userField])
			system, _ := strconv.Atoi(fields[userField+1])
			total += time.Duration(user+system) * tick
		}
	}
	return total
}
