package perf_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/pkg/perf"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func ExampleRunProducer() {
	brokers, stop := sandbox.ForExample()
	defer stop()

	result, err := perf.RunProducer(context.Background(), produce.DefaultConfig(brokers...),
		perf.Workload{Topic: "load", Records: 1000, Rate: 50_000, Payload: perf.Payload{RandomBytes: 100}})
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("%+v\n", result.Total.Accounts)
	fmt.Println(result.Total.Latency[perf.PlanToAck].Count(), "latencies")
	// Output:
	// {Planned:1000 Acknowledged:1000 Failed:0 Unknown:0 Unsent:0}
	// 1000 latencies
}
