package main

import (
	"context"
	"log"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

func (j *job) produceWithFranz(ctx context.Context) error {
	codec := kgo.NoCompression()
	if j.zstd {
		codec = kgo.ZstdCompression()
	}
	client, err := kgo.NewClient(
		kgo.SeedBrokers(j.brokers...), kgo.DefaultProduceTopic(j.topic), kgo.ProducerBatchCompression(codec),
		kgo.RequiredAcks(kgo.LeaderAck()), kgo.DisableIdempotentWrite(), kgo.MaxProduceRequestsInflightPerBroker(5),
		kgo.ProducerBatchMaxBytes(int32(j.batchSize)), kgo.ProducerLinger(linger),
		kgo.MaxBufferedRecords(bufferBytes/len(j.payloads[0])))
	if err != nil {
		return err
	}
	defer client.Close()
	pool := sync.Pool{New: func() any { return new(kgo.Record) }}
	done := func(record *kgo.Record, err error) {
		if err != nil {
			log.Fatal(err)
		}
		pool.Put(record)
	}
	for range j.records {
		record := pool.Get().(*kgo.Record)
		*record = kgo.Record{Value: j.payload()}
		client.Produce(ctx, record, done)
	}
	return client.Flush(ctx)
}

func (j *job) consumeWithFranz(ctx context.Context) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(j.brokers...), kgo.ConsumeTopics(j.topic))
	if err != nil {
		return err
	}
	defer client.Close()
	for read := 0; read < j.records && err == nil; {
		fetches := client.PollFetches(ctx)
		read += fetches.NumRecords()
		err = fetches.Err()
	}
	return err
}
