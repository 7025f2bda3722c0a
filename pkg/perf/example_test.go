package perf_test

import (
	"context"
	"fmt"
	"log"
	"time"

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

func ExampleRunSweep() {
	brokers, stop := sandbox.ForExample()
	defer stop()

	figure, _ := perf.ParseFigure("p99")
	sweep := perf.Sweep{Repeats: 3, Figure: figure, Prefix: "example-"}
	for _, linger := range []time.Duration{0, 5 * time.Millisecond} {
		config := produce.DefaultConfig(brokers...)
		config.Linger = linger
		sweep.Variants = append(sweep.Variants, perf.Variant{
			Name:     fmt.Sprint("a linger of ", linger),
			Producer: config,
			Workload: perf.Workload{Records: 100, Rate: 10_000, Payload: perf.Payload{RandomBytes: 100}},
		})
	}
	result, err := perf.RunSweep(context.Background(), sweep)
	if err != nil {
		log.Panic(err)
	}
	standings, err := perf.Rank(result.Series(), figure)
	if err != nil {
		log.Panic(err)
	}
	for _, standing := range standings { // The best is first, and Leads is true for all that tie with it.
		fmt.Println(standing.Name, "ran", standing.Spread.Runs, "times")
	}
	// Unordered output:
	// a linger of 0s ran 3 times
	// a linger of 5ms ran 3 times
}
