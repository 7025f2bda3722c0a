//go:build linux

package main

import (
	"context"
	"fmt"
)

// consumeZstd has one partition too, which only inflating ahead can spread over the cores.
func (b *bench) consumeZstd(ctx context.Context) error {
	topic := b.name("zstd")
	records := b.records(8e5)
	var comparisons []comparison
	for _, partitions := range []int{1, usualPartitions} {
		const fill = "--topic %s --num-records %d --throughput -1 --payload-file %s " +
			"--command-property compression.type=zstd"
		comparisons = append(comparisons, comparison{
			title: fmt.Sprintf("Consuming %d lines of 1000 B in zstd, from %d partitions", records, partitions),
			contenders: b.besideRelease(
				b.kgo("consume", "--from-beginning --until-end --topic "+topic),
				b.kcat("-C -e -X check.crcs=true -t "+topic+" "+kcatUnhindered).named("kcat, with queues that never fill"),
			),
			setUp: []command{
				b.kgo("topics", fmt.Sprintf("--create --replication-factor 1 --partitions %d --topic %s", partitions, topic)),
				b.kgo("perf producer", fmt.Sprintf(fill, topic, records, b.payloadFile(1000, "zstd"))),
			},
			tearDown: b.delete(topic), warmUps: 2,
		})
	}
	return b.compare(ctx, comparisons...)
}

// consumeIdle is for the CPU time, of which the shorter wait shows how much is start-up.
func (b *bench) consumeIdle(ctx context.Context) error {
	topic := " --topic " + b.name("idle")
	partitions := max(b.records(1e4), 2)
	wait := func(seconds int) command {
		return b.kgo("consume", fmt.Sprint("--timeout-ms ", seconds*1000, topic)).named(fmt.Sprintf("kgo, %d s", seconds))
	}
	return b.compare(ctx, comparison{
		title:      fmt.Sprintf("Waiting on %d idle partitions", partitions),
		contenders: b.besideRelease(wait(32), wait(2)),
		setUp: []command{
			// Kafka creates fewer than 10,000 at once.
			b.kgo("topics", fmt.Sprint("--create --replication-factor 1 --partitions ", partitions/2, topic)),
			b.kgo("topics", fmt.Sprint("--alter --partitions ", partitions, topic)),
			b.kgo("consume", "--until-end --from-beginning --command-property default.api.timeout.ms=600000"+topic),
		},
		tearDown: b.delete(b.name("idle")),
	})
}

func (b *bench) shareGroups(ctx context.Context) error {
	topic := b.name("shared")
	group := " --group " + topic
	records := b.records(1e6)
	rewind := []command{b.kgo("share-groups", "--reset-offsets --to-earliest --execute --topic "+topic+group)}
	reading := fmt.Sprint("--num-records ", records, " --timeout 60000 --topic ", topic, group)
	return b.compare(ctx,
		comparison{
			title:      fmt.Sprintf("Reading and accepting %d records of 100 B in a share group", records),
			contenders: []command{b.kgo("perf share-consumer", reading), b.java("share-consumer-perf-test", reading)},
			setUp:      b.withLines(topic, records), before: rewind, warmUps: 2,
		},
		comparison{
			title:      "Describing a share group",
			contenders: []command{b.kgo("share-groups", "--describe"+group), b.java("share-groups", "--describe"+group)},
			tearDown:   append([]command{b.kgo("share-groups", "--delete"+group)}, b.delete(topic)...),
			warmUps:    200, repeats: 3,
		},
	)
}
