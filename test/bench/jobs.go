//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"slices"
)

const usualPartitions = 6

// kcatUnhindered lets kcat's queues grow without bound. At its defaults it pauses for a second whenever they fill.
const kcatUnhindered = "-X fetch.wait.max.ms=10 -X queued.min.messages=10000000 -X queued.max.messages.kbytes=2097151"

func (b *bench) comparisons() []comparison {
	return slices.Concat([]comparison{
		b.load("load", "Java's default batches of 16 KB", ""),
		b.load("load-large", "batch.size=262144", "batch.size=262144"),
		b.describe(),
		b.produceLines(), b.consumeLines(), b.perfConsumer(),
	}, b.peerComparisons(), []comparison{b.groupGrowth()}, b.byteGrowth(), b.partitionGrowth())
}

func (b *bench) kgo(words, flags string) command {
	return command{name: "kgo " + words, line: fmt.Sprint(b.Kgo, " ", words, " --bootstrap-server ", b.Bootstrap(), " ", flags)}
}

func (b *bench) java(tool, flags string) command {
	return command{name: "kafka-" + tool + ".sh", line: fmt.Sprint(b.JavaTool(tool), " --bootstrap-server ", b.Bootstrap(), " ", flags)}
}

func (b *bench) create(topic string) []command {
	return []command{b.kgo("topics", fmt.Sprint("--create --replication-factor 1 --partitions ", usualPartitions, " --topic ", topic))}
}

func (b *bench) delete(topic string) []command {
	return []command{b.kgo("topics", "--delete --topic "+topic)}
}

func (b *bench) records(usual float64) int { return int(usual * b.scale) }

func (b *bench) load(name, batches, property string) comparison {
	records := b.records(5e6)
	flags := fmt.Sprintf("--topic load --num-records %d --throughput -1 --record-size 1000 --command-property acks=1 %s", records, property)
	return comparison{
		name: name, title: fmt.Sprintf("%d records of 1000 B, acks=1, %s", records, batches),
		contenders: []command{b.kgo("perf producer", flags), b.java("producer-perf-test", flags)},
		before:     b.create("load"), after: b.delete("load"), warmUps: 2,
	}
}

func (b *bench) describe() comparison {
	const flags = "--describe --topic described"
	return comparison{
		name: "describe", title: "Describing a topic of 6 partitions",
		contenders: []command{b.kgo("topics", flags), b.java("topics", flags)},
		setUp:      b.create("described"), tearDown: b.delete("described"), warmUps: 200, repeats: 5,
	}
}

func (b *bench) kcat(flags string) command {
	return command{name: "kcat", line: fmt.Sprint("kcat -q -b ", b.Bootstrap(), " ", flags)}
}

// withLines creates a topic that holds that many lines of 100 letters.
func (b *bench) withLines(topic string, records int) []command {
	return append(b.create(topic), b.kgo("perf producer",
		fmt.Sprintf("--topic %s --num-records %d --throughput -1 --record-size 100 --command-property batch.size=262144", topic, records)))
}

func (b *bench) produceLines() comparison {
	records, file := b.records(1e7), filepath.Join(b.Dir, "lines")
	dump := b.kgo("consume", "--topic source --from-beginning --until-end")
	kgo, kcat := b.kgo("produce", "--topic lines"), b.kcat("-P -t lines")
	dump.stdout, kgo.stdin, kcat.stdin = file, file, file
	return comparison{
		name: "produce", title: fmt.Sprintf("Producing %d lines of 100 B, each tool at its defaults", records), contenders: []command{kgo, kcat},
		setUp: append(b.withLines("source", records), dump), tearDown: b.delete("source"),
		before: b.create("lines"), after: b.delete("lines"), warmUps: 2,
	}
}

func (b *bench) consumeLines() comparison {
	records := b.records(1e7)
	unhindered := b.kcat("-C -t lines -e " + kcatUnhindered)
	unhindered.name = "kcat, with queues that never fill"
	return comparison{
		name: "consume", title: fmt.Sprintf("Consuming %d lines of 100 B", records),
		contenders: []command{b.kgo("consume", "--topic lines --from-beginning --until-end"), b.kcat("-C -t lines -e"), unhindered},
		setUp:      b.withLines("lines", records), tearDown: b.delete("lines"), warmUps: 3,
	}
}

func (b *bench) perfConsumer() comparison {
	records := b.records(1e7)
	flags := fmt.Sprint("--topic lines --num-records ", records)
	return comparison{
		name: "perf-consumer", title: fmt.Sprintf("Reading %d records of 100 B in a group", records),
		contenders: []command{b.kgo("perf consumer", flags), b.java("consumer-perf-test", flags)},
		setUp:      b.withLines("lines", records), tearDown: b.delete("lines"), warmUps: 3,
	}
}
