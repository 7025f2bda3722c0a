package perf

import (
	"fmt"
	"maps"
	"time"

	"github.com/kgo-cli/kgo/pkg/perf"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func (o *producerOptions) announce(w perf.Workload) {
	if w.WarmupRecords > 0 {
		o.env.Println(fmt.Sprintf("Warmup first %d records. Steady state results will print after the complete test summary.", w.WarmupRecords))
	}
	o.env.Flush()
}

func (o *producerOptions) printWindow(window perf.Window) {
	if o.env.EndProgress(); window.Steady && !o.steadyAnnounced {
		o.env.Println("In steady state.")
		o.steadyAnnounced = true
	}
	o.env.Println(fmt.Sprintf("%d records sent, %.1f records/sec (%.2f MB/sec), %.1f ms avg latency, %.1f ms max latency.",
		window.Records, window.RecordsPerSecond(), window.MiBPerSecond(), millis(window.MeanLatency), millis(window.MaxLatency)))
	o.env.Flush()
}

func (o *producerOptions) printAsJava(result *perf.Result) {
	o.printPhase(result.Total, "")
	if result.Steady != nil {
		o.printPhase(*result.Steady, " steady state")
	}
	// A script under the Java tool's name may parse both streams. Without a rate, being the limit misleads nobody.
	if result.Generator.Limit != "" && o.workload.Rate > 0 && !o.env.AsJavaTool {
		o.env.Notice(limitNote(result))
	}
}

func (o *producerOptions) printPhase(phase perf.Phase, kind string) {
	work, latency := phase.Throughput, phase.Latency[perf.SendToAck]
	percentile := func(percent float64) int64 { return latency.Percentile(percent).Round(time.Millisecond).Milliseconds() }
	o.env.Println(fmt.Sprintf("%d%s records sent, %f records/sec (%.2f MB/sec), %.2f ms avg latency, %.2f ms max latency, "+
		"%d ms 50th, %d ms 95th, %d ms 99th, %d ms 99.9th.",
		work.Records, kind, work.RecordsPerSecond(), work.MiBPerSecond(), millis(latency.Mean()), millis(latency.Max()),
		percentile(50), percentile(95), percentile(99), percentile(99.9)))
}

// metrics are those of the Java producer that have a counterpart here, under Java's names.
func metrics(result *perf.Result, config produce.Config) map[string]float64 {
	stats := result.Producer
	per := func(amount, of int64) float64 { return float64(amount) / float64(max(of, 1)) }
	sent := stats.AcknowledgedRecords + stats.FailedRecords
	values := map[string]float64{
		"batch-size-avg":                per(stats.WireBytes, stats.Batches),
		"buffer-total-bytes":            float64(config.BufferMemory),
		"bufferpool-wait-time-ns-total": float64(stats.Blocked),
		"compression-rate-avg":          per(stats.WireBytes, stats.PlainBytes),
		"produce-throttle-time-avg":     millis(stats.Throttled) / float64(max(stats.Requests, 1)),
		"records-per-request-avg":       per(sent, stats.Requests),
		"request-size-avg":              per(stats.WireBytes, stats.Requests),
	}
	maps.Copy(values, withRates(result.Total.Throughput.Elapsed, map[string]int64{
		"batch-split": stats.SplitBatches, "outgoing-byte": stats.WireBytes, "record-error": stats.FailedRecords,
		"record-send": sent, "request": stats.Requests,
	}))
	return values
}
