//go:build linux

package main

import (
	"context"
	"fmt"
)

const largeZstdBatches = "compression.type=zstd batch.size=131072 linger.ms=100"

// copyTopics copies within the one cluster, which costs a client the same as between two.
func (b *bench) copyTopics(ctx context.Context) error {
	for _, shape := range []struct {
		title, codec, properties string
		records                  int
	}{
		{"in zstd batches of 128 KB", "zstd", largeZstdBatches, b.records(2e7)},
		{"in batches of one record", "none", "batch.size=0 enable.idempotence=false acks=1", b.records(1e6)},
	} {
		source := b.name("original")
		target := mirrorOf(source)
		pipe := fmt.Sprintf("set -o pipefail; kcat -q -b %[1]s -C -e -t %s %s | kcat -q -b %[1]s -P -t %[4]s -X %s",
			b.Bootstrap(), source, kcatUnhindered, target, "enable.idempotence=true -z "+shape.codec)
		c := comparison{
			title:      fmt.Sprintf("Copying %d records of 100 B %s", shape.records, shape.title),
			contenders: []command{b.copyCommand(source, target), program("kcat -C \\| kcat -P", "bash", "-c").with(pipe)},
			setUp:      b.withPayloads(source, shape.records, shape.properties),
			before:     b.create(target), after: b.delete(target), warmUps: 2,
		}
		results, err := b.race(ctx, c)
		if err != nil {
			return err
		}
		if b.mostContenders > len(results) {
			mirror, err := b.raceMirrorMaker(ctx, c, source, shape.records, shape.codec)
			if err != nil {
				return err
			}
			results = append(results, mirror)
		}
		report(c.title, results)
		if err := b.runAll(ctx, b.delete(source)...); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) copyCommand(source, target string) command {
	return b.kgo("copy", fmt.Sprintf("--topic %s --to-topic %s --progress-topic %s", source, target, b.name("progress")))
}

// withPayloads creates a topic that holds that many lines of JSON-like text.
func (b *bench) withPayloads(topic string, records int, properties string) []command {
	flags := fmt.Sprintf("--topic %s --num-records %d --throughput -1 --payload-file %s --producer-props %s",
		topic, records, b.payloadFile(100, "zstd"), properties)
	return append(b.create(topic), b.kgo("perf producer", flags))
}

func (b *bench) copyGrowth(ctx context.Context) error {
	topic := func(records int) string { return fmt.Sprint(b.name("grown"), records) }
	target, usual := b.name("grown-copy"), b.records(3e6)
	copying := growth("copy, by records of 100 B in zstd batches", usual, func(records int) command {
		return b.copyCommand(topic(records), target)
	})
	copying.setUp = append(b.withPayloads(topic(usual), usual, largeZstdBatches),
		b.withPayloads(topic(10*usual), 10*usual, largeZstdBatches)...)
	copying.before = b.create(target)
	copying.after = b.delete(target)

	dir := b.file("backup")
	saving := growth("backup of the same", usual, func(records int) command {
		return b.kgo("backup", "--dir "+dir+" --topic "+topic(records))
	})
	saving.after = []command{program("rm", "rm", "-r").with(dir)}
	saving.tearDown = b.delete(b.name("grown.*"))
	return b.compare(ctx, copying, saving)
}
