package main

import (
	"context"
	"log"
	"sync"
	"sync/atomic"

	"github.com/segmentio/kafka-go"
)

// produceWithKafkaGo hands the writer a batch's worth at a time, and bounds its queue, which has no limit of its own.
func (j *job) produceWithKafkaGo(ctx context.Context) error {
	const overhead = 31 // what the writer counts for each record
	size := len(j.payloads[0])
	perBatch := j.batchSize / (size + overhead)
	room := sync.NewCond(new(sync.Mutex))
	queued := 0
	writer := &kafka.Writer{
		Addr: kafka.TCP(j.brokers...), Topic: j.topic, RequiredAcks: kafka.RequireOne, Async: true,
		Balancer:  &kafka.RoundRobin{ChunkSize: perBatch},
		BatchSize: perBatch, BatchBytes: int64(j.batchSize), BatchTimeout: linger,
		Completion: func(messages []kafka.Message, err error) {
			if err != nil {
				log.Fatal(err)
			}
			room.L.Lock()
			queued -= len(messages)
			room.L.Unlock()
			room.Signal()
		},
	}
	if j.zstd {
		writer.Compression = kafka.Zstd
	}
	messages := make([]kafka.Message, perBatch)
	for left := j.records; left > 0; left -= len(messages) {
		messages = messages[:min(left, perBatch)]
		for i := range messages {
			messages[i].Value = j.payload()
		}
		room.L.Lock()
		for queued*size > bufferBytes {
			room.Wait()
		}
		queued += len(messages)
		room.L.Unlock()
		if err := writer.WriteMessages(ctx, messages...); err != nil {
			return err
		}
	}
	return writer.Close()
}

// consumeWithKafkaGo leaves its readers open, since closing one waits for its fetch.
func (j *job) consumeWithKafkaGo(ctx context.Context) error {
	partitions, err := kafka.LookupPartitions(ctx, "tcp", j.brokers[0], j.topic)
	if err != nil {
		return err
	}
	var read atomic.Int64
	ended := make(chan error, len(partitions))
	for _, partition := range partitions {
		go func() {
			reader := kafka.NewReader(kafka.ReaderConfig{
				Brokers: j.brokers, Topic: j.topic, Partition: partition.ID, MaxBytes: 1 << 20, QueueCapacity: 10_000,
			})
			for {
				_, err := reader.FetchMessage(ctx)
				count := read.Add(1)
				if err != nil || count == int64(j.records) {
					ended <- err
					return
				}
			}
		}()
	}
	return <-ended
}
