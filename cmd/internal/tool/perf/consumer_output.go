package perf

import (
	"fmt"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// consumerSummary has the lines of kafka-consumer-perf-test.
type consumerSummary struct {
	Version               int     `json:"version"`
	Group                 string  `json:"group"`
	Sandbox               bool    `json:"sandbox"`
	WantedRecords         int64   `json:"wanted_records"`
	Records               int64   `json:"records"`
	Bytes                 int64   `json:"key_and_value_bytes"`
	WireBytes             int64   `json:"wire_batch_bytes"`
	ElapsedSeconds        float64 `json:"elapsed_seconds"`
	RebalanceSeconds      float64 `json:"rebalance_seconds"`
	RecordsPerSecond      float64 `json:"records_per_second"`
	MiBPerSecond          float64 `json:"mib_per_second"`
	FetchRecordsPerSecond float64 `json:"fetch_records_per_second"`
	FetchMiBPerSecond     float64 `json:"fetch_mib_per_second"`
	QuotaLimit            bool    `json:"quota_limit,omitempty"`
	Metrics               metrics `json:"metrics,omitempty"`

	verdict
	options  *consumerOptions
	result   *perf.ConsumerResult
	clientID string
	idle     bool
}

func (o *consumerOptions) summarize(result *perf.ConsumerResult, config consume.Config) consumerSummary {
	work := result.Read.Throughput
	fetching := result.Read.Fetching()
	s := consumerSummary{
		Version:               documentVersion,
		Group:                 config.Group,
		Sandbox:               onSandbox(result.Result),
		WantedRecords:         o.reading.Records,
		Records:               work.Records,
		Bytes:                 work.Bytes,
		WireBytes:             result.Consumer.FetchedBytes,
		ElapsedSeconds:        work.Elapsed.Seconds(),
		RebalanceSeconds:      result.Read.Rebalancing.Seconds(),
		RecordsPerSecond:      work.RecordsPerSecond(),
		MiBPerSecond:          work.MiBPerSecond(),
		FetchRecordsPerSecond: fetching.RecordsPerSecond(),
		FetchMiBPerSecond:     fetching.MiBPerSecond(),
		QuotaLimit:            result.Generator.QuotaLimit,
		Metrics:               metrics{},
		options:               o,
		result:                result,
		clientID:              config.Client.ClientID,
	}
	if o.printMetrics {
		s.Metrics.addCounters(work.Elapsed, map[string]int64{
			"fetch": result.Consumer.Fetches, "bytes-consumed": s.WireBytes, "records-consumed": s.Records,
		})
	}
	return s
}

func (s consumerSummary) Table(p *output.Printer) {
	t := newTable("Time", "Records", "Seconds", "Records/s", "MiB/s")
	addRow := func(name string, work perf.Throughput) {
		t.add(append([]string{name, output.Number(work.Records)}, rateCells(work)...)...)
	}
	addRow("whole run", s.result.Read.Throughput)
	addRow("without rebalances", s.result.Read.Fetching())
	t.print(p)
	s.Metrics.printTable(p)
	if s.QuotaLimit {
		p.Println(limitNote(s.result.Result))
	}
}

func (s consumerSummary) Java(p *output.Printer) {
	o := s.options
	if s.idle {
		o.warnOfTimeout(p)
	}
	if total := s.result.Read; !o.detailed {
		p.Println(o.date(total.Began) + ", " + o.endDate(total) + ", " + consumerFigures(total.Throughput, total))
	}
	s.Metrics.printAsJava(p, "consumer-fetch-manager-metrics", s.clientID)
	if s.QuotaLimit && !o.env.AsJavaTool {
		p.Notice(limitNote(s.result.Result))
	}
}

func (o *consumerOptions) header() string {
	const figures = "data.consumed.in.MB, MB.sec, data.consumed.in.nMsg, nMsg.sec, " +
		"rebalance.time.ms, fetch.time.ms, fetch.MB.sec, fetch.nMsg.sec"
	if o.detailed {
		return "time, threadId, " + figures
	}
	return "start.time, end.time, " + figures
}

// intervalPrinter gives amounts since the start, and rates of the interval.
func (o *consumerOptions) intervalPrinter() func(perf.ReadPhase) {
	var soFar perf.Throughput
	return func(interval perf.ReadPhase) {
		soFar.Records += interval.Throughput.Records
		soFar.Bytes += interval.Throughput.Bytes
		o.env.EndProgress()
		o.env.Say(o.endDate(interval) + ", 0, " + consumerFigures(soFar, interval))
	}
}

func consumerFigures(amounts perf.Throughput, phase perf.ReadPhase) string {
	work := phase.Throughput
	fetching := phase.Fetching()
	return fmt.Sprintf("%.4f, %.4f, %d, %.4f, %d, %d, %.4f, %.4f",
		float64(amounts.Bytes)/(1<<20), work.MiBPerSecond(), amounts.Records, work.RecordsPerSecond(),
		phase.Rebalancing.Milliseconds(), fetching.Elapsed.Milliseconds(),
		fetching.MiBPerSecond(), fetching.RecordsPerSecond())
}

func (o *consumerOptions) endDate(phase perf.ReadPhase) string {
	return o.date(phase.Began.Add(phase.Throughput.Elapsed))
}
