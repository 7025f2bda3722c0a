package produce_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func Example() {
	brokers, stop := sandbox.ForExample()
	defer stop()
	ctx := context.Background()

	producer, err := produce.New(produce.DefaultConfig(brokers...))
	if err != nil {
		log.Panic(err)
	}
	for _, city := range []string{"Lagos", "Lima"} {
		err := producer.Send(ctx, produce.Record{Topic: "cities", Value: []byte(city)}, func(result produce.Result) {
			fmt.Println(city, result.Outcome, "at offset", result.Offset)
		})
		if err != nil {
			log.Panic(err)
		}
	}
	if err := producer.Close(ctx); err != nil {
		log.Panic(err)
	}
	// Output:
	// Lagos acknowledged at offset 0
	// Lima acknowledged at offset 1
}

func ExampleNewTyped() {
	brokers, stop := sandbox.ForExample()
	defer stop()
	ctx := context.Background()

	type order struct{ Cents int }
	producer, err := produce.NewTyped(produce.DefaultConfig(brokers...), produce.String, produce.JSON[order])
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = producer.Close(ctx) }()

	message := produce.Message[string, order]{Topic: "orders", Key: "o-1", Value: order{250}}
	result, err := producer.SendSync(ctx, message)
	fmt.Println(result.Topic, result.Partition, result.Offset, err)
	// Output: orders 0 0 <nil>
}
