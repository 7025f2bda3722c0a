//go:build linux

package main

import "fmt"

func (b *bench) comparisons() []comparison {
	return []comparison{
		b.load("load", "Java's default batches of 16 KB", ""),
		b.load("load-large", "batch.size=262144", "batch.size=262144"),
		b.describe(),
	}
}

func (b *bench) kgo(words, flags string) command {
	return command{name: "kgo " + words, line: fmt.Sprint(b.Kgo, " ", words, " --bootstrap-server ", b.Bootstrap(), " ", flags)}
}

func (b *bench) java(tool, flags string) command {
	return command{name: "kafka-" + tool + ".sh", line: fmt.Sprint(b.JavaTool(tool), " --bootstrap-server ", b.Bootstrap(), " ", flags)}
}

func (b *bench) create(topic string) []command {
	return []command{b.kgo("topics", "--create --partitions 6 --replication-factor 1 --topic "+topic)}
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
