//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
)

const usualPartitions = 6

// command is a run of a program, and its name in a table.
type command struct {
	name string
	args []string
	// stdin and stdout are files. Without the second, the output is thrown away.
	stdin, stdout string
	// stdinBytes, if set, pipes that much of stdin in, over and over.
	stdinBytes int64
}

// program splits its flags at spaces. [command.with] adds arguments that hold some.
func program(name, path, flags string) command {
	return command{name: name, args: append([]string{path}, strings.Fields(flags)...)}
}

func (c command) with(args ...string) command {
	c.args = slices.Concat(c.args, args)
	return c
}

func (c command) named(name string) command {
	c.name = name
	return c
}

// kgo, java and kcat point their tools at the cluster.
func (b *bench) kgo(words, flags string) command {
	return program("kgo "+words, b.Kgo, words+" --bootstrap-server "+b.Bootstrap()+" "+flags)
}

func (b *bench) java(tool, flags string) command {
	return program("kafka-"+tool+".sh", b.JavaTool(tool), "--bootstrap-server "+b.Bootstrap()+" "+flags)
}

func (b *bench) kcat(flags string) command {
	return program("kcat", "kcat", "-q -b "+b.Bootstrap()+" "+flags)
}

// besideRelease returns a command of kgo's, the same from the released binary if there is one, and the other peers.
func (b *bench) besideRelease(kgo command, peers ...command) []command {
	if b.release == "" {
		return append([]command{kgo}, peers...)
	}
	released := kgo.named(kgo.name + ", as released")
	released.args = append([]string{b.release}, kgo.args[1:]...)
	return append([]command{kgo, released}, peers...)
}

func (b *bench) create(topic string) []command {
	flags := fmt.Sprintf("--create --replication-factor 1 --partitions %d --topic %s", usualPartitions, topic)
	return []command{b.kgo("topics", flags)}
}

func (b *bench) delete(topic string) []command {
	return []command{b.kgo("topics", "--delete --topic "+topic)}
}

// withLines creates a topic that holds that many lines of 100 letters.
func (b *bench) withLines(topic string, records int) []command {
	const flags = "--topic %s --num-records %d --throughput -1 --record-size 100 --command-property batch.size=262144"
	return append(b.create(topic), b.kgo("perf producer", fmt.Sprintf(flags, topic, records)))
}
