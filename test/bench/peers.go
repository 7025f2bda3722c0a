//go:build linux

package main

import (
	"context"
	"fmt"
	"net"
)

// workload is one row of a table in which all clients run at equal settings.
type workload struct {
	size, batchKB int
	codec         string
}

func (w workload) String() string { return fmt.Sprintf("%d B, %s, %d KB", w.size, w.codec, w.batchKB) }

func workloads(batchesKB ...int) (all []workload) {
	for _, size := range []int{100, 1000} {
		for _, codec := range []string{"none", "zstd"} {
			for _, batchKB := range batchesKB {
				all = append(all, workload{size, batchKB, codec})
			}
		}
	}
	return all
}

func (b *bench) recordsOf(w workload) int {
	return b.records(map[int]float64{100: 4e6, 1000: 8e5}[w.size])
}

func (b *bench) peersTopic() string { return b.name("peers") }

func (b *bench) peersDiscard(ctx context.Context) error {
	broker, err := startDiscarding(b.peersTopic())
	if err != nil {
		return err
	}
	defer func() { _ = broker.Close() }()
	return b.comparePeers(ctx, "produce", workloads(16, 256), func(peer string, w workload) comparison {
		return comparison{contenders: b.producers(peer, broker.Addr().String(), w)}
	})
}

func (b *bench) peersProduce(ctx context.Context) error {
	return b.comparePeers(ctx, "produce", workloads(16, 256), func(peer string, w workload) comparison {
		return comparison{
			contenders: b.producers(peer, b.Bootstrap(), w),
			before:     b.create(b.peersTopic()), after: b.delete(b.peersTopic()), warmUps: 2,
		}
	})
}

func (b *bench) peersConsume(ctx context.Context) error {
	return b.comparePeers(ctx, "consume", workloads(16), func(peer string, w workload) comparison {
		fill := b.producers(peer, b.Bootstrap(), w)[0]
		return comparison{
			contenders: b.consumers(peer, w),
			setUp:      append(b.create(b.peersTopic()), fill), tearDown: b.delete(b.peersTopic()), warmUps: 3,
		}
	})
}

// comparePeers prints one table. verb is produce or consume, and job gets the path of the program that runs the Go
// clients.
func (b *bench) comparePeers(
	ctx context.Context, verb string, rows []workload, job func(peer string, w workload) comparison,
) error {
	peer, err := b.Build(ctx, "./test/bench/peer")
	if err != nil {
		return err
	}
	socket, err := listen(map[string]func(net.Conn){"produce": readAll, "consume": writeZeros}[verb])
	if err != nil {
		return err
	}
	defer func() { _ = socket.Close() }()
	for i, w := range rows {
		c := job(peer, w)
		bare := program("Bare", peer, b.peerFlags(socket.Addr().String(), w)+" bare "+verb)
		c.limit = &bare
		results, err := b.race(ctx, c)
		if err != nil {
			return fmt.Errorf("%v: %w", w, err)
		}
		if i == 0 {
			printPeersHeader(results)
		}
		printPeersRow(w, float64(b.recordsOf(w)), results)
	}
	return nil
}

func (b *bench) peerFlags(address string, w workload) string {
	return fmt.Sprintf("-brokers %s -topic %s -records %d -payloads %s -batch %d -zstd=%t",
		address, b.peersTopic(), b.recordsOf(w), b.payloadFile(w.size, w.codec), w.batchKB<<10, w.codec == "zstd")
}

func (b *bench) producers(peer, brokers string, w workload) []command {
	topic := b.peersTopic()
	records := b.recordsOf(w)
	payloads := b.payloadFile(w.size, w.codec)
	batch := w.batchKB << 10
	perfFlags := fmt.Sprintf("--bootstrap-server %s --topic %s --num-records %d --throughput -1 --payload-file %s "+
		"--command-property acks=1 linger.ms=5 batch.size=%d compression.type=%s",
		brokers, topic, records, payloads, batch, w.codec)
	peerFlags := b.peerFlags(brokers, w)
	kcat := program("kcat", "kcat", fmt.Sprintf("-q -P -b %s -t %s -z %s -X acks=1 -X linger.ms=5 -X batch.size=%d "+
		"-X max.in.flight=5 -X queue.buffering.max.kbytes=32768 -X queue.buffering.max.messages=10000000",
		brokers, topic, w.codec, batch))
	kcat.stdin = payloads
	kcat.stdinBytes = int64(records * (w.size + 1))
	return []command{
		program("kgo", b.Kgo, "perf producer "+perfFlags),
		program("franz-go", peer, peerFlags+" franz-go produce"),
		program("kafka-go", peer, peerFlags+" kafka-go produce"),
		kcat,
		program("Java", b.JavaTool("producer-perf-test"), perfFlags),
	}
}

func (b *bench) consumers(peer string, w workload) []command {
	topic := b.peersTopic()
	records := b.recordsOf(w)
	perfFlags := fmt.Sprintf("--topic %s --num-records %d", topic, records)
	peerFlags := fmt.Sprintf("-brokers %s -topic %s -records %d", b.Bootstrap(), topic, records)
	return []command{
		b.kgo("perf consumer", perfFlags).named("kgo"),
		program("franz-go", peer, peerFlags+" franz-go consume"),
		program("kafka-go", peer, peerFlags+" kafka-go consume"),
		b.kcat(fmt.Sprintf("-C -t %s -c %d -f %%S -X check.crcs=true %s", topic, records, kcatUnhindered)),
		b.java("consumer-perf-test", perfFlags).named("Java"),
	}
}
