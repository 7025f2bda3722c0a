//go:build linux

package main

import (
	"context"
	"fmt"
)

func (b *bench) load(ctx context.Context) error {
	return b.compare(ctx, b.loadWith("Java's default batches of 16 KB", ""))
}

func (b *bench) loadLarge(ctx context.Context) error {
	return b.compare(ctx, b.loadWith("batch.size=262144", "batch.size=262144"))
}

func (b *bench) loadWith(batches, property string) comparison {
	topic := b.name("load")
	records := b.records(2e6)
	flags := fmt.Sprintf("--topic %s --num-records %d --throughput -1 --record-size 1000 --command-property acks=1 %s",
		topic, records, property)
	return comparison{
		title:      fmt.Sprintf("%d records of 1000 B, acks=1, %s", records, batches),
		contenders: b.besideRelease(b.kgo("perf producer", flags), b.java("producer-perf-test", flags)),
		before:     b.create(topic), after: b.delete(topic), warmUps: 2,
	}
}

func (b *bench) perfConsumer(ctx context.Context) error {
	topic := b.name("read")
	records := b.records(1e7)
	flags := fmt.Sprintf("--topic %s --num-records %d", topic, records)
	return b.compare(ctx, comparison{
		title:      fmt.Sprintf("Reading %d records of 100 B in a group", records),
		contenders: b.besideRelease(b.kgo("perf consumer", flags), b.java("consumer-perf-test", flags)),
		setUp:      b.withLines(topic, records), tearDown: b.delete(topic), warmUps: 3,
	})
}
