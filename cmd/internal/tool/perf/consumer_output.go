package perf

import (
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/java/javatime"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/perf"
)

type consumerDocument struct {
	Version               int                `json:"version"`
	Group                 string             `json:"group"`
	Sandbox               bool               `json:"sandbox"`
	WantedRecords         int64              `json:"wanted_records"`
	Records               int64              `json:"records"`
	Bytes                 int64              `json:"key_and_value_bytes"`
	WireBytes             int64              `json:"wire_batch_bytes"`
	ElapsedSeconds        float64            `json:"elapsed_seconds"`
	RebalanceSeconds      float64            `json:"rebalance_seconds"`
	RecordsPerSecond      float64            `json:"records_per_second"`
	MiBPerSecond          float64            `json:"mib_per_second"`
	FetchRecordsPerSecond float64            `json:"fetch_records_per_second"`
	FetchMiBPerSecond     float64            `json:"fetch_mib_per_second"`
	Metrics               map[string]float64 `json:"metrics,omitempty"`
}

func (o *consumerOptions) print(result *perf.ConsumerResult, config consume.Config, idle bool) {
	total := result.Read
	work, fetching := total.Throughput, total.Fetching()
	d := consumerDocument{
		documentVersion, config.Group, onSandbox(result.Result), o.reading.Records, work.Records, work.Bytes, result.Consumer.FetchedBytes,
		work.Elapsed.Seconds(), total.Rebalancing.Seconds(), work.RecordsPerSecond(), work.MiBPerSecond(), fetching.RecordsPerSecond(), fetching.MiBPerSecond(), nil,
	}
	if o.printMetrics {
		d.Metrics = withRates(work.Elapsed, map[string]int64{"fetch": result.Consumer.Fetches, "bytes-consumed": d.WireBytes, "records-consumed": d.Records})
	}
	switch o.output {
	case cli.JSON:
		cli.PrintJSON(o.env, d)
	case cli.Table:
		row := func(name string, t perf.Throughput) []string {
			return []string{name, cli.Number(t.Records), fmt.Sprintf("%.2f", t.Elapsed.Seconds()), fmt.Sprintf("%.0f", t.RecordsPerSecond()), fmt.Sprintf("%.2f", t.MiBPerSecond())}
		}
		o.env.PrintTable([]string{"Time", "Records", "Seconds", "Records/s", "MiB/s"}, [][]string{row("whole run", work), row("without rebalances", fetching)})
		printMetricsTable(o.env, d.Metrics)
	default:
		if idle {
			o.env.Println(fmt.Sprintf("WARNING: Exiting before consuming the expected number of records: timeout (%d ms) exceeded. "+
				"You can use the --timeout option to increase the timeout.", o.timeoutMillis))
		}
		if !o.detailed {
			o.printRow(o.date(total.Began), o.date(total.Began.Add(work.Elapsed)), work, total)
		}
		printJavaMetrics(o.env, "consumer-fetch-manager-metrics", config.Client.ClientID, d.Metrics)
	}
}

func (o *consumerOptions) printHeader() {
	const figures = "data.consumed.in.MB, MB.sec, data.consumed.in.nMsg, nMsg.sec, rebalance.time.ms, fetch.time.ms, fetch.MB.sec, fetch.nMsg.sec"
	switch {
	case o.hideHeader:
	case o.detailed:
		o.env.Println("time, threadId, " + figures)
	default:
		o.env.Println("start.time, end.time, " + figures)
	}
	o.env.Flush()
}

// intervalPrinter gives amounts since the start, and rates of the interval.
func (o *consumerOptions) intervalPrinter() func(perf.ReadPhase) {
	var soFar perf.Throughput
	return func(interval perf.ReadPhase) {
		soFar.Records, soFar.Bytes = soFar.Records+interval.Throughput.Records, soFar.Bytes+interval.Throughput.Bytes
		o.env.EndProgress()
		o.printRow(o.date(interval.Began.Add(interval.Throughput.Elapsed)), "0", soFar, interval)
		o.env.Flush()
	}
}

func (o *consumerOptions) printRow(first, second string, amounts perf.Throughput, phase perf.ReadPhase) {
	work, fetching := phase.Throughput, phase.Fetching()
	o.env.Println(fmt.Sprintf("%s, %s, %.4f, %.4f, %d, %.4f, %d, %d, %.4f, %.4f", first, second,
		float64(amounts.Bytes)/(1<<20), work.MiBPerSecond(), amounts.Records, work.RecordsPerSecond(),
		phase.Rebalancing.Milliseconds(), fetching.Elapsed.Milliseconds(), fetching.MiBPerSecond(), fetching.RecordsPerSecond()))
}

func (o *consumerOptions) date(t time.Time) string {
	text, _ := javatime.Format(o.dateFormat, t) // The pattern has been tried.
	return text
}
