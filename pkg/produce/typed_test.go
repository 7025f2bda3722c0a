package produce_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/produce"
)

type tracer[K, V any] struct {
	name   string
	events *[]string
	change func(*produce.Message[K, V])
}

func (t tracer[K, V]) note(event string) { *t.events = append(*t.events, t.name+" "+event) }
func (t tracer[K, V]) Close()            { t.note("close") }

func (t tracer[K, V]) OnAck(result produce.Result) { t.note(result.Outcome.String()) }

func (t tracer[K, V]) OnSend(message produce.Message[K, V]) produce.Message[K, V] {
	t.note("send")
	t.change(&message)
	return message
}

func TestSerializersKeepNullApartFromEmpty(t *testing.T) {
	r := newRig(t, 1, nil)
	producer, err := produce.NewTyped(r.config, produce.String, produce.Bytes)
	kafkatest.Must(t, err)
	for _, value := range [][]byte{nil, {}, {0xff}} {
		message := produce.Message[string, []byte]{Topic: topic, Key: "k", Value: value}
		kafkatest.Must(t, producer.Send(r.ctx, message, nil))
	}
	kafkatest.Must(t, producer.Close(r.ctx))
	log := kafkatest.ReadLog(t, r.cluster.Addresses(), topic)
	if len(log) != 3 || log[0].Value != nil || log[1].Value == nil ||
		string(log[2].Value) != "\xff" || string(log[2].Key) != "k" {
		t.Errorf("stored %+v", log)
	}
}

func TestInterceptorsAndSerializersRunInOrder(t *testing.T) {
	var events []string
	r := newRig(t, 1, nil)
	r.config.Interceptors = append(r.config.Interceptors,
		tracer[[]byte, []byte]{"bytes", &events, func(m *produce.Record) {
			m.Value = fmt.Appendf(nil, "<%s>", m.Value)
		}})
	producer, err := produce.NewTyped(r.config, produce.String, produce.JSON[float64],
		tracer[string, float64]{"typed", &events, func(m *produce.Message[string, float64]) { m.Value *= 2 }})
	kafkatest.Must(t, err)

	kafkatest.Must(t, producer.Send(r.ctx, produce.Message[string, float64]{Topic: topic, Key: "k", Value: 21},
		func(produce.Result) { events = append(events, "callback") }))
	kafkatest.Must(t, producer.Flush(r.ctx))
	notJSON := produce.Message[string, float64]{Topic: topic, Value: math.NaN()}
	if _, err := producer.SendSync(r.ctx, notJSON); err == nil {
		t.Error("a value that does not serialize was accepted")
	}
	kafkatest.Must(t, producer.Close(r.ctx))

	want := []string{"typed send", "bytes send", "typed acknowledged", "bytes acknowledged", "callback",
		"typed send", "typed not written", "typed close", "bytes close"}
	if !slices.Equal(events, want) {
		t.Errorf("got %q", events)
	}
	if log := kafkatest.ReadLog(t, r.cluster.Addresses(), topic); len(log) != 1 || string(log[0].Value) != "<42>" {
		t.Errorf("stored %+v", log)
	}
}
