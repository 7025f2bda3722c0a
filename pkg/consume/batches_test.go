package consume_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func TestCommittedBatchesGoAcrossWhole(t *testing.T) {
	t.Parallel()
	brokers, ctx := kafkatest.Sandbox(t).Addresses(), kafkatest.Context(t)
	writing := produce.DefaultConfig(brokers...)
	writing.TransactionalID = "writer"
	writing.Compression = kafka.Zstd
	writing.Linger = writing.DeliveryTimeout / 2
	writer, err := produce.New(writing)
	kafkatest.Must(t, err)
	for i, end := range []func() error{
		func() error { return writer.Commit(ctx) },
		func() error { return writer.Abort(ctx) },
		func() error { return writer.Commit(ctx) },
	} {
		kafkatest.Must(t, writer.Begin(ctx))
		for j := range 3 {
			kafkatest.Must(t, writer.Send(ctx, produce.Record{Topic: "from", Value: fmt.Append(nil, i, j)}, nil))
		}
		kafkatest.Must(t, writer.Flush(ctx))
		kafkatest.Must(t, end())
	}
	kafkatest.Must(t, writer.Close(ctx))

	reading := consume.DefaultConfig(brokers...)
	reading.ReadCommitted = true
	reading.Until = consume.End()
	reader, err := consume.New(reading)
	kafkatest.Must(t, err)
	defer func() { _ = reader.Close(ctx) }()
	from, to := client.TopicPartition{Topic: "from"}, client.TopicPartition{Topic: "to"}
	kafkatest.Must(t, reader.Assign(from))
	kafkatest.Must(t, reader.Seek(consume.AtOffset(1), from))
	copier, err := produce.New(produce.DefaultConfig(brokers...))
	kafkatest.Must(t, err)
	var got string
	for {
		batches, err := reader.PollBatches(ctx)
		if errors.Is(err, io.EOF) {
			break
		}
		kafkatest.Must(t, err)
		for _, b := range batches {
			got += fmt.Sprintf("%d-%d ", b.From, b.To)
			kafkatest.Must(t, copier.SendBatch(ctx, to, b.Bytes, nil))
			if copier.SendBatch(ctx, to, b.Bytes[:len(b.Bytes)-1], nil) == nil {
				t.Error("a batch that is cut short was taken")
			}
		}
	}
	kafkatest.Must(t, copier.Close(ctx))
	for _, record := range kafkatest.ReadLog(t, brokers, "to") {
		got += fmt.Sprintf("%d:%s,", record.Offset, record.Value)
	}
	want := "1-3 8-11 0:0 0,1:0 1,2:0 2,3:2 0,4:2 1,5:2 2,"
	if got != want || reader.Positions()[from].Offset != 12 || copier.Stats().AcknowledgedRecords != 6 {
		t.Errorf("got %q, want %q; %v, %+v", got, want, reader.Positions(), copier.Stats())
	}
}
