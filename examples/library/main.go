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
	ctx := context.Background()
	brokers := strings.Split(os.Getenv("KGO_BOOTSTRAP_SERVER"), ",")
	sent, err := send(ctx, brokers)
	if err != nil {
		log.Fatal(err)
	}
	if err := printRecord(ctx, brokers, sent); err != nil {
		log.Fatal(err)
	}
}

func send(ctx context.Context, brokers []string) (produce.Result, error) {
	producer, err := produce.New(produce.DefaultConfig(brokers...))
	if err != nil {
		return produce.Result{}, err
	}
	sent, err := producer.SendSync(ctx, produce.Record{Topic: "greetings", Value: []byte("hello")})
	closed := producer.Close(ctx)
	return sent, errors.Join(err, closed)
}

func printRecord(ctx context.Context, brokers []string, sent produce.Result) error {
	consumer, err := consume.New(consume.DefaultConfig(brokers...))
	if err != nil {
		return err
	}
	defer func() { _ = consumer.Close(ctx) }() // Without a group there is nothing to commit.

	partition := client.TopicPartition{Topic: sent.Topic, Partition: sent.Partition}
	if err := consumer.Assign(partition); err != nil {
		return err
	}
	if err := consumer.Seek(consume.AtOffset(sent.Offset), partition); err != nil {
		return err
	}
	records, err := consumer.PollAtMost(ctx, 1)
	for _, record := range records {
		fmt.Printf("%s\n", record.Value)
	}
	return err
}
