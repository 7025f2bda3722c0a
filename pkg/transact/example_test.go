package transact_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
	"github.com/kgo-cli/kgo/pkg/sandbox"
	"github.com/kgo-cli/kgo/pkg/transact"
)

func Example() {
	ctx := context.Background()
	cluster, err := sandbox.Start(sandbox.Config{})
	check(err)
	defer func() { check(cluster.Close()) }()
	write(ctx, cluster.Addresses(), "cities", "Lagos", "Lima")

	config := transact.Config{
		Consumer: consume.DefaultConfig(cluster.Addresses()...),
		Producer: produce.DefaultConfig(cluster.Addresses()...),
	}
	config.Consumer.Group = "shouting"
	config.Consumer.Reset = consume.Beginning()
	config.Consumer.Until = consume.End() // A service leaves this out, and runs until ctx ends.
	config.Producer.TransactionalID = "shouting-1"
	session, err := transact.New(config)
	check(err)
	check(session.Consumer().Subscribe("cities"))

	err = session.Run(ctx, func(ctx context.Context, in consume.Record) error {
		fmt.Printf("%s\n", bytes.ToUpper(in.Value))
		return session.Send(ctx, produce.Record{Topic: "CITIES", Key: in.Key, Value: bytes.ToUpper(in.Value)})
	})
	check(err)
	check(session.Close(ctx))
	// Output:
	// LAGOS
	// LIMA
}

func write(ctx context.Context, brokers []string, topic string, values ...string) {
	producer, err := produce.New(produce.DefaultConfig(brokers...))
	check(err)
	for _, value := range values {
		check(producer.Send(ctx, produce.Record{Topic: topic, Value: []byte(value)}, nil))
	}
	check(producer.Close(ctx))
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
