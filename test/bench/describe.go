//go:build linux

package main

import "context"

func (b *bench) describe(ctx context.Context) error {
	topic := b.name("described")
	flags := "--describe --topic " + topic
	startUp := program("Limit: kgo --version", b.Kgo, "--version")
	return b.compare(ctx, comparison{
		title:      "Describing a topic of 6 partitions",
		contenders: b.besideRelease(b.kgo("topics", flags), b.java("topics", flags)),
		limit:      &startUp,
		setUp:      b.create(topic), tearDown: b.delete(topic), warmUps: 200, repeats: 5,
	})
}
