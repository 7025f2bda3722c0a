package perf

import (
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/perf"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func (o *producerOptions) announceWarmup() {
	if records := o.workload.WarmupRecords; records > 0 {
		o.env.Say(fmt.Sprintf(
			"Warmup first %d records. Steady state results will print after the complete test summary.", records))
	}
}

func (o *producerOptions) printWindow(window perf.Window) {
	o.env.EndProgress()
	if window.Steady && !o.steadyAnnounced {
		o.env.Say("In steady state.")
		o.steadyAnnounced = true
	}
	o.env.Say(fmt.Sprintf("%d records sent, %.1f records/sec (%.2f MB/sec), %.1f ms avg latency, %.1f ms max latency.",
		window.Records, window.RecordsPerSecond(), window.MiBPerSecond(),
		millis(window.MeanLatency), millis(window.MaxLatency)))
}

// producerSummary has the lines of kafka-producer-perf-test.
type producerSummary struct {
	summary
	clientID   string
	notesLimit bool
}

func (s producerSummary) Java(p *output.Printer) {
	printPhase(p, s.result.Total, "")
	if s.result.Steady != nil {
		printPhase(p, *s.result.Steady, " steady state")
	}
	if note := limitNote(s.result); note != "" && s.notesLimit {
		p.Notice(note)
	}
	s.Metrics.printAsJava(p, "producer-metrics", s.clientID)
}

func printPhase(p *output.Printer, phase perf.Phase, kind string) {
	work := phase.Throughput
	latency := phase.Latency[perf.SendToAck]
	at := func(percent float64) int64 { return latency.Percentile(percent).Round(time.Millisecond).Milliseconds() }
	p.Printf("%d%s records sent, %f records/sec (%.2f MB/sec), %.2f ms avg latency, %.2f ms max latency, ",
		work.Records, kind, work.RecordsPerSecond(), work.MiBPerSecond(), millis(latency.Mean()), millis(latency.Max()))
	p.Printf("%d ms 50th, %d ms 95th, %d ms 99th, %d ms 99.9th.\n", at(50), at(95), at(99), at(99.9))
}

// producerMetrics are those of the Java producer that have a counterpart here.
func producerMetrics(result *perf.Result, config produce.Config) metrics {
	stats := result.Producer
	sent := stats.AcknowledgedRecords + stats.FailedRecords
	values := metrics{
		"batch-size-avg":                output.Share(stats.WireBytes, stats.Batches),
		"buffer-total-bytes":            float64(config.BufferMemory),
		"bufferpool-wait-time-ns-total": float64(stats.Blocked),
		"compression-rate-avg":          output.Share(stats.WireBytes, stats.PlainBytes),
		"produce-throttle-time-avg":     millis(stats.Throttled) / float64(max(stats.Requests, 1)),
		"records-per-request-avg":       output.Share(sent, stats.Requests),
		"request-size-avg":              output.Share(stats.WireBytes, stats.Requests),
	}
	values.addCounters(result.Total.Throughput.Elapsed, map[string]int64{
		"batch-split":   stats.SplitBatches,
		"outgoing-byte": stats.WireBytes,
		"record-error":  stats.FailedRecords,
		"record-send":   sent,
		"request":       stats.Requests,
	})
	return values
}
