// Peer does a benchmark's job with franz-go or kafka-go, each used in the fastest way that it offers, or bare, with no
// client at all.
package main

import (
	"bytes"
	"context"
	"flag"
	"log"
	"os"
	"strings"
	"time"
)

const bufferBytes, linger = 32 << 20, 5 * time.Millisecond

type job struct {
	brokers            []string
	topic              string
	records, batchSize int
	zstd               bool
	payloads           [][]byte
	turn               int
}

// payload takes the values in turn, which is cheaper than the random draws of kgo and Java.
func (j *job) payload() []byte {
	j.turn++
	if j.turn == len(j.payloads) {
		j.turn = 0
	}
	return j.payloads[j.turn]
}

func main() {
	var j job
	brokers := flag.String("brokers", "", "addresses")
	file := flag.String("payloads", "", "file of values, all of one size")
	flag.StringVar(&j.topic, "topic", "", "name")
	flag.IntVar(&j.records, "records", 0, "how many")
	flag.IntVar(&j.batchSize, "batch", 0, "bytes")
	flag.BoolVar(&j.zstd, "zstd", false, "compress")
	flag.Parse()
	j.brokers = strings.Split(*brokers, ",")
	if *file != "" {
		text, err := os.ReadFile(*file)
		if err != nil {
			log.Fatal(err)
		}
		j.payloads = bytes.Split(bytes.TrimSpace(text), []byte("\n"))
	}
	do := map[string]func(context.Context) error{
		"franz-go produce": j.produceWithFranz, "franz-go consume": j.consumeWithFranz,
		"kafka-go produce": j.produceWithKafkaGo, "kafka-go consume": j.consumeWithKafkaGo,
		"bare produce": j.produceBare, "bare consume": j.consumeBare,
	}[strings.Join(flag.Args(), " ")]
	if do == nil {
		log.Fatal("after the flags, give franz-go, kafka-go or bare, and produce or consume")
	}
	if err := do(context.Background()); err != nil {
		log.Fatal(err)
	}
}
