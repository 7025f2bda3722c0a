// Library sends a record and reads it back, on the cluster at KGO_BOOTSTRAP_SERVER.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func main() {
	if err := run(context.Background(), strings.Split(os.Getenv("KGO_BOOTSTRAP_SERVER"), ",")); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, brokers []string) (err error) {
	producer, err := produce.New(produce.DefaultConfig(brokers...))
	if err != nil {
		return err
	}
	sent, err := producer.SendSync(ctx, produce.Record{Topic: "greetings", Value: []byte("hello")})
	if err = errors.Join(err, producer.Close(ctx)); err != nil {
		return err
	}

	consumer, err := consume.New(consume.DefaultConfig(brokers...))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, consumer.Close(ctx)) }()
	partition := client.TopicPartition{Topic: sent.Topic, Partition: sent.Partition}
	if err := errors.Join(consumer.Assign(partition), consumer.Seek(consume.AtOffset(sent.Offset), partition)); err != nil {
		return err
	}
	records, err := consumer.PollAtMost(ctx, 1)
	for _, record := range records {
		fmt.Printf("%s\n", record.Value)
	}
	return err
}
