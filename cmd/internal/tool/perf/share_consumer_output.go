package perf

import (
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/perf"
)

const shareHeader = "start.time, end.time, data.consumed.in.MB, MB.sec, nMsg.sec, data.consumed.in.nMsg, fetch.time.ms"

// shareSummary has the lines of kafka-share-consumer-perf-test.
type shareSummary struct {
	Version       int    `json:"version"`
	Group         string `json:"group"`
	Sandbox       bool   `json:"sandbox"`
	WantedRecords int64  `json:"wanted_records"`
	shareFigures
	Consumers []shareConsumerFigures `json:"consumers"`

	options *shareOptions
	idle    bool
}

type shareFigures struct {
	Records          int64   `json:"records"`
	Bytes            int64   `json:"key_and_value_bytes"`
	ElapsedSeconds   float64 `json:"elapsed_seconds"`
	RecordsPerSecond float64 `json:"records_per_second"`
	MiBPerSecond     float64 `json:"mib_per_second"`

	work perf.Throughput
}

type shareConsumerFigures struct {
	ClientID string `json:"client_id"`
	shareFigures
	Metrics metrics `json:"metrics,omitempty"`
}

func shareFiguresOf(work perf.Throughput) shareFigures {
	return shareFigures{
		Records: work.Records, Bytes: work.Bytes, ElapsedSeconds: work.Elapsed.Seconds(),
		RecordsPerSecond: work.RecordsPerSecond(), MiBPerSecond: work.MiBPerSecond(), work: work,
	}
}

// summarize gives every consumer the time of the whole run, as Java does.
func (o *shareOptions) summarize(group string, members []*shareMember) shareSummary {
	var all perf.Throughput
	for _, member := range members {
		all.Records += member.total.Records
		all.Bytes += member.total.Bytes
		all.Elapsed = max(all.Elapsed, member.total.Elapsed)
	}
	s := shareSummary{
		Version: documentVersion, Group: group, WantedRecords: o.records, shareFigures: shareFiguresOf(all), options: o,
	}
	for _, member := range members {
		work := member.total
		work.Elapsed = all.Elapsed
		figures := shareConsumerFigures{ClientID: member.clientID, shareFigures: shareFiguresOf(work), Metrics: metrics{}}
		if stats := member.Stats(); o.printMetrics {
			figures.Metrics.addCounters(work.Elapsed, map[string]int64{
				"fetch": stats.Fetches, "bytes-consumed": stats.FetchedBytes, "records-consumed": work.Records,
			})
		}
		s.Consumers = append(s.Consumers, figures)
	}
	return s
}

func (s shareSummary) Java(p *output.Printer) {
	o := s.options
	for i, consumer := range s.Consumers {
		if o.perConsumer {
			p.Printf("Share consumer %d having client id %s consumption metrics- %s\n",
				i+1, consumer.ClientID, o.line(0, consumer.work, consumer.work))
		}
	}
	if s.idle {
		o.warnOfTimeout(p)
	}
	p.Println(o.line(0, s.work, s.work))
	for _, consumer := range s.Consumers {
		consumer.Metrics.printAsJava(p, "consumer-share-fetch-manager-metrics", consumer.ClientID)
	}
}

func (s shareSummary) Table(p *output.Printer) {
	t := newTable("Consumer", "Records", "Seconds", "Records/s", "MiB/s")
	addRow := func(name string, work perf.Throughput) {
		t.add(append([]string{name, output.Number(work.Records)}, rateCells(work)...)...)
	}
	for _, consumer := range s.Consumers {
		if s.options.perConsumer {
			addRow(consumer.ClientID, consumer.work)
		}
	}
	addRow("whole group", s.work)
	t.print(p)
	for _, consumer := range s.Consumers {
		consumer.Metrics.printTable(p)
	}
}

func (o *shareOptions) intervalLine(member *shareMember) string {
	now, before := member.total, member.reported
	interval := perf.Throughput{
		Records: now.Records - before.Records, Bytes: now.Bytes - before.Bytes, Elapsed: now.Elapsed - before.Elapsed,
	}
	return fmt.Sprintf("%s for share consumer %d", o.line(before.Elapsed, now, interval), member.number)
}

// line gives the amounts since the start, and the rates of a stretch that began so long after it.
func (o *shareOptions) line(after time.Duration, amounts, stretch perf.Throughput) string {
	from := o.began.Add(after)
	start := o.date(from)
	end := o.date(from.Add(stretch.Elapsed))
	return fmt.Sprintf("%s, %s, %.4f, %.4f, %.4f, %d, %d", start, end, float64(amounts.Bytes)/(1<<20),
		stretch.MiBPerSecond(), stretch.RecordsPerSecond(), amounts.Records, stretch.Elapsed.Milliseconds())
}
