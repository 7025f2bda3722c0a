//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
)

// kcatUnhindered lets kcat's queues grow without bound. At its defaults it pauses for a second whenever they fill.
const kcatUnhindered = "-X fetch.wait.max.ms=10 -X queued.min.messages=10000000 -X queued.max.messages.kbytes=2097151"

func (b *bench) produceLines(ctx context.Context) error {
	source := b.name("source")
	topic := b.name("produced")
	records := b.records(1e7)
	dump := b.kgo("consume", "--from-beginning --until-end --topic "+source)
	dump.stdout = b.file("lines")
	contenders := b.besideRelease(b.kgo("produce", "--topic "+topic), b.kcat("-P -t "+topic))
	for i := range contenders {
		contenders[i].stdin = dump.stdout
	}
	return b.compare(ctx, comparison{
		title:      fmt.Sprintf("Producing %d lines of 100 B, each tool at its defaults", records),
		contenders: contenders,
		setUp:      slices.Concat(b.withLines(source, records), []command{dump}, b.delete(source)),
		tearDown:   []command{program("rm", "rm", "").with(dump.stdout)},
		before:     b.create(topic), after: b.delete(topic), warmUps: 2,
	})
}

func (b *bench) consumeLines(ctx context.Context) error {
	topic := b.name("consumed")
	records := b.records(1e7)
	return b.compare(ctx, comparison{
		title: fmt.Sprintf("Consuming %d lines of 100 B", records),
		contenders: b.besideRelease(
			b.kgo("consume", "--from-beginning --until-end --topic "+topic),
			b.kcat("-C -e -t "+topic),
			b.kcat("-C -e -t "+topic+" "+kcatUnhindered).named("kcat, with queues that never fill"),
		),
		setUp: b.withLines(topic, records), tearDown: b.delete(topic), warmUps: 3,
	})
}
