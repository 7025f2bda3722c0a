package produce_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func TestSeededMixesOfFaults(t *testing.T) {
	passing := []func(*kafkatest.Exchange){
		(*kafkatest.Exchange).Cut, (*kafkatest.Exchange).CutInside, kafkatest.LoseReply,
		refuse(kafka.NotLeaderForPartition), refuse(kafka.NotEnoughReplicas),
		editAcks(func(a *ack) { a.ErrorCode = int16(kafka.RequestTimedOut) }),
	}
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, faults, lasting := rand.New(rand.NewPCG(seed, 0)), passing, seed%2 == 1
			if lasting {
				faults = append(faults[:len(faults):len(faults)],
					refuse(kafka.InvalidRecord), refuse(kafka.MessageSizeTooLarge))
			}
			r := newRig(t, 1+random.Int32N(7), func(c *produce.Config) {
				c.BatchSize = 600
				c.BufferMemory = 16 << 10
				c.MaxInFlight = 1 + random.IntN(5)
				c.Compression = kafka.Compression(random.IntN(5))
			})
			var mu sync.Mutex
			r.onProduce(0, 0, func(e *kafkatest.Exchange) {
				mu.Lock()
				pick := random.IntN(8 * len(faults))
				mu.Unlock()
				if pick < len(faults) {
					faults[pick](e)
				} else {
					e.Pass()
				}
			})
			r.send(1500)
			if !lasting {
				r.verify(0, 0)
				return
			}
			r.verifyGuarantees()
			if acknowledged := len(r.history.Results(produce.Acknowledged)); acknowledged < 1000 {
				t.Errorf("only %d records got through", acknowledged)
			}
		})
	}
}
