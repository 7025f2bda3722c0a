//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

const peersTopic = "peers"

// cell is one workload that all clients run at equal settings.
type cell struct {
	size, batchKB int
	codec         string
}

func (b *bench) recordsOf(c cell) int { return b.records(map[int]float64{100: 4e6, 1000: 8e5}[c.size]) }

func (b *bench) payloadFile(size int, codec string) string {
	return filepath.Join(b.Dir, fmt.Sprint("payloads", size, codec))
}

// writePayloads makes lines of JSON-like text, which every client's zstd shrinks: 4 MB where batches must hold few
// repeats, and otherwise 200 KB, which stay in the processor's cache.
func (b *bench) writePayloads() error {
	random, words := rand.New(rand.NewPCG(1, 1)), strings.Fields("order user cart item price paid open closed region status retry error view click search")
	for _, size := range []int{100, 1000} {
		var text bytes.Buffer
		for start := 0; start < 4e6; start = text.Len() {
			for text.Len() < start+size {
				fmt.Fprintf(&text, `"%s_%s":%d,`, words[random.IntN(len(words))], words[random.IntN(len(words))], random.IntN(100_000))
			}
			text.Truncate(start + size)
			text.WriteByte('\n')
		}
		if err := errors.Join(os.WriteFile(b.payloadFile(size, "zstd"), text.Bytes(), 0o600),
			os.WriteFile(b.payloadFile(size, "none"), text.Bytes()[:200_000/size*(size+1)], 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) peerComparisons() (all []comparison) {
	var cells []cell
	for _, size := range []int{100, 1000} {
		for _, codec := range []string{"none", "zstd"} {
			cells = append(cells, cell{size, 16, codec}, cell{size, 256, codec})
		}
	}
	for _, c := range cells {
		all = append(all, b.producers("peers-discard", b.discarding, c))
	}
	for _, c := range cells {
		onKafka := b.producers("peers-produce", b.Bootstrap(), c)
		onKafka.before, onKafka.after, onKafka.warmUps = b.create(peersTopic), b.delete(peersTopic), 2
		all = append(all, onKafka)
	}
	for _, c := range cells {
		if c.batchKB == 16 {
			all = append(all, b.consumers(c))
		}
	}
	return all
}

func (c cell) String() string { return fmt.Sprintf("%d B, %s, %d KB", c.size, c.codec, c.batchKB) }

func (b *bench) producers(name, brokers string, c cell) comparison {
	records, batch := b.recordsOf(c), c.batchKB<<10
	perf := fmt.Sprintf(" --bootstrap-server %s --topic %s --num-records %d --throughput -1 --payload-file %s --command-property acks=1 linger.ms=5 batch.size=%d compression.type=%s",
		brokers, peersTopic, records, b.payloadFile(c.size, c.codec), batch, c.codec)
	peer := fmt.Sprintf("%s -brokers %s -topic %s -records %d -payloads %s -batch %d -zstd=%t ", b.peer, brokers, peersTopic, records, b.payloadFile(c.size, c.codec), batch, c.codec == "zstd")
	kcat := fmt.Sprintf("kcat -q -P -b %s -t %s -z %s -X acks=1 -X linger.ms=5 -X batch.size=%d -X max.in.flight=5 -X queue.buffering.max.kbytes=32768 -X queue.buffering.max.messages=10000000",
		brokers, peersTopic, c.codec, batch)
	return comparison{name: name, title: c.String(), records: records, contenders: []command{
		{name: "kgo", line: b.Kgo + " perf producer" + perf},
		{name: "franz-go", line: peer + "franz-go produce"},
		{name: "kafka-go", line: peer + "kafka-go produce"},
		{name: "kcat", line: kcat, stdin: b.payloadFile(c.size, c.codec), stdinBytes: int64(records * (c.size + 1))},
		{name: "Java", line: b.JavaTool("producer-perf-test") + perf},
	}}
}

func (b *bench) consumers(c cell) comparison {
	records := b.recordsOf(c)
	perf := fmt.Sprintf(" --bootstrap-server %s --topic %s --num-records %d", b.Bootstrap(), peersTopic, records)
	peer := fmt.Sprintf("%s -brokers %s -topic %s -records %d ", b.peer, b.Bootstrap(), peersTopic, records)
	return comparison{
		name: "peers-consume", title: c.String(), records: records, warmUps: 3,
		setUp: append(b.create(peersTopic), b.producers("", b.Bootstrap(), c).contenders[0]), tearDown: b.delete(peersTopic),
		contenders: []command{
			{name: "kgo", line: b.Kgo + " perf consumer" + perf},
			{name: "franz-go", line: peer + "franz-go consume"},
			{name: "kafka-go", line: peer + "kafka-go consume"},
			b.kcat(fmt.Sprintf("-C -t %s -c %d -f %%S -X check.crcs=true %s", peersTopic, records, kcatUnhindered)),
			{name: "Java", line: b.JavaTool("consumer-perf-test") + perf},
		},
	}
}
