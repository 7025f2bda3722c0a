//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
)

// growth compares kgo with itself at ten times the size.
func growth(title string, usual int, of func(size int) command) comparison {
	c := comparison{title: title, warmUps: 1}
	for _, size := range []int{usual, 10 * usual} {
		c.contenders = append(c.contenders, of(size).named(fmt.Sprint(size)))
	}
	return c
}

func (b *bench) partitionGrowth(ctx context.Context) error {
	topic := func(partitions int) string { return fmt.Sprint(" --topic ", b.name("wide"), partitions) }
	describe := growth("topics --describe, by partitions", 1000, func(n int) command {
		return b.kgo("topics", "--describe"+topic(n))
	})
	produce := growth("produce, 100 lines for each partition, in turn", 1000, func(n int) command {
		c := b.kgo("produce", "--command-property partitioner.class=round-robin"+topic(n))
		c.stdin = b.payloadFile(100, "none")
		c.stdinBytes = int64(n * 100 * 101)
		return c
	})
	consume := growth("consume of those lines, by partitions", 1000, func(n int) command {
		return b.kgo("consume", "--from-beginning --until-end"+topic(n))
	})
	for _, n := range []int{1000, 10_000} {
		describe.setUp = append(describe.setUp,
			// Kafka creates fewer than 10,000 at once.
			b.kgo("topics", fmt.Sprint("--create --replication-factor 1 --partitions ", n/2, topic(n))),
			b.kgo("topics", fmt.Sprint("--alter --partitions ", n, topic(n))),
			b.kgo("consume", "--until-end --from-beginning --command-property default.api.timeout.ms=600000"+topic(n)))
	}
	produce.warmUps = 0
	consume.tearDown = b.delete(b.name("wide.*"))
	return b.compare(ctx, describe, produce, consume)
}

func (b *bench) groupGrowth(ctx context.Context) error {
	if b.Attached {
		log.Print("Skipped: it deletes all groups, and so needs a cluster of its own.")
		return nil
	}
	topic := b.name("grouped")
	c := growth("groups --describe, by groups; the larger is --all-groups", 100, func(n int) command {
		if n == 100 {
			return b.kgo("groups", "--describe"+groupFlags(n))
		}
		return b.kgo("groups", "--describe --all-groups")
	})
	c.setUp = append(b.withLines(topic, 1000),
		b.kgo("groups", "--delete --all-groups"),
		b.kgo("groups", "--reset-offsets --to-earliest --execute --topic "+topic+groupFlags(1000)))
	c.tearDown = b.delete(topic)
	c.warmUps = 20
	c.repeats = 3
	return b.compare(ctx, c)
}

func groupFlags(count int) string {
	var flags strings.Builder
	for i := range count {
		fmt.Fprint(&flags, " --group group", i)
	}
	return flags.String()
}

func (b *bench) byteGrowth(ctx context.Context) error {
	usual := b.records(2.5e5)
	topic := func(lines int) string { return fmt.Sprint(b.name("long"), lines) }
	produce := growth("produce, by lines of 1000 B", usual, func(lines int) command {
		c := b.kgo("produce", "--topic "+topic(lines))
		c.stdin = b.payloadFile(1000, "none")
		c.stdinBytes = int64(lines * 1001)
		return c
	})
	produce.before = slices.Concat(b.create(topic(usual)), b.create(topic(10*usual)))
	produce.after = b.delete(b.name("long.*"))
	consume := growth("consume of those lines", usual, func(lines int) command {
		return b.kgo("consume", "--from-beginning --until-end --topic "+topic(lines))
	})
	consume.setUp = slices.Concat(produce.before, produce.contenders)
	consume.tearDown = produce.after
	return b.compare(ctx, produce, consume)
}
