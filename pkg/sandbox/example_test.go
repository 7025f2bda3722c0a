package sandbox_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kgo-cli/kgo/pkg/produce"
	"github.com/kgo-cli/kgo/pkg/sandbox"
)

// A test starts a cluster of its own, and gives the addresses to the code under test.
func Example() {
	cluster, err := sandbox.Start(sandbox.Config{})
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = cluster.Close() }()

	ctx := context.Background()
	producer, err := produce.New(produce.DefaultConfig(cluster.Addresses()...))
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = producer.Close(ctx) }()

	result, err := producer.SendSync(ctx, produce.Record{Topic: "orders", Value: []byte("first")})
	fmt.Println(result.Outcome, "at offset", result.Offset, err)
	// Output: acknowledged at offset 0 <nil>
}
