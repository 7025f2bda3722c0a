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

type bench struct {
	*realkafka.Cluster
	rounds int
	scale  float64
	// peer is the program that runs the Go clients, and discarding the address of the broker that keeps nothing.
	peer, discarding string
}

// command is a program and its arguments, as one line.
type command struct {
	name, line string
	// stdin and stdout are files. Without the second, the output is thrown away.
	stdin, stdout string
	// stdinBytes, if set, pipes that much of stdin in, over and over.
	stdinBytes int64
}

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

func (b *bench) measure(ctx context.Context, c command) (sample, error) {
	words := strings.Fields(c.line)
	process := exec.CommandContext(ctx, words[0], words[1:]...)
	var stderr bytes.Buffer
	process.Stderr = &stderr
	if c.stdin != "" {
		file, err := os.Open(c.stdin)
		if err != nil {
			return sample{}, err
		}
		defer func() { _ = file.Close() }()
		if process.Stdin = file; c.stdinBytes > 0 {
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

	brokersBefore, began := b.brokerCPU(), time.Now()
	if err := process.Run(); err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%s", c.line, err, &stderr)
	}
	state := process.ProcessState
	return sample{time.Since(began), state.UserTime() + state.SystemTime(), b.brokerCPU() - brokersBefore,
		float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024}, nil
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
