//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
)

// growth compares kgo with itself at ten times the size.
func (b *bench) growth(name, title string, usual int, of func(size int) command) comparison {
	c := comparison{name: name, title: title, warmUps: 1}
	for _, size := range []int{usual, 10 * usual} {
		contender := of(size)
		contender.name = fmt.Sprint(size)
		c.contenders = append(c.contenders, contender)
	}
	return c
}

func (b *bench) partitionGrowth() []comparison {
	const name = "scale-partitions"
	describe := b.growth(name, "topics --describe, by partitions", 1000, func(n int) command { return b.kgo("topics", fmt.Sprint("--describe --topic wide", n)) })
	produce := b.growth(name, "produce, 100 lines for each partition, in turn", 1000, func(n int) command {
		c := b.kgo("produce", fmt.Sprint("--command-property partitioner.class=round-robin --topic wide", n))
		c.stdin, c.stdinBytes = b.payloadFile(100, "none"), int64(n*100*101)
		return c
	})
	consume := b.growth(name, "consume of those lines, by partitions", 1000, func(n int) command {
		return b.kgo("consume", fmt.Sprint("--from-beginning --until-end --topic wide", n))
	})
	for _, n := range []int{1000, 10_000} {
		describe.setUp = append(describe.setUp, // Kafka creates fewer than 10,000 at once.
			b.kgo("topics", fmt.Sprint("--create --replication-factor 1 --partitions ", n/2, " --topic wide", n)), b.kgo("topics", fmt.Sprint("--alter --partitions ", n, " --topic wide", n)),
			b.kgo("consume", fmt.Sprint("--until-end --from-beginning --command-property default.api.timeout.ms=600000 --topic wide", n)))
	}
	produce.warmUps, consume.tearDown = 0, b.delete("wide.*")
	return []comparison{describe, produce, consume}
}

func (b *bench) groupGrowth() comparison {
	c := b.growth("scale-groups", "groups --describe, by groups; the larger is --all-groups", 100, func(n int) command {
		if n == 100 {
			return b.kgo("groups", "--describe"+groupFlags(n))
		}
		return b.kgo("groups", "--describe --all-groups")
	})
	c.setUp = append(b.withLines("grouped", 1000), b.kgo("groups", "--delete --all-groups"), b.kgo("groups", "--reset-offsets --to-earliest --execute --topic grouped"+groupFlags(1000)))
	c.tearDown, c.warmUps, c.repeats = b.delete("grouped"), 20, 3
	return c
}

func groupFlags(count int) string {
	var flags strings.Builder
	for i := range count {
		fmt.Fprint(&flags, " --group group", i)
	}
	return flags.String()
}

func (b *bench) byteGrowth() []comparison {
	produce := b.growth("scale-bytes", "produce, by GB", 1, func(gb int) command {
		c := b.kgo("produce", fmt.Sprint("--topic long", gb))
		c.stdin, c.stdinBytes = b.payloadFile(1000, "none"), int64(b.records(1e6)*gb*1001)
		return c
	})
	consume := b.growth("scale-bytes", "consume, by GB", 1, func(gb int) command {
		return b.kgo("consume", fmt.Sprint("--from-beginning --until-end --topic long", gb))
	})
	produce.before, produce.after = append(b.create("long1"), b.create("long10")...), b.delete("long.*")
	consume.setUp, consume.tearDown = slices.Concat(produce.before, produce.contenders), produce.after
	return []comparison{produce, consume}
}
