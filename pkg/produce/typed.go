package produce

import (
	"context"
	"encoding/json"
	"fmt"
)

// Serializer turns a key or a value into bytes. It returns nil for null, and must be safe for concurrent use.
type Serializer[T any] func(topic string, data T) ([]byte, error)

// String serializes text as it is. The empty string is empty, not null.
func String(_, text string) ([]byte, error) { return []byte(text), nil }

// Bytes passes bytes through.
func Bytes(_ string, data []byte) ([]byte, error) { return data, nil }

// JSON serializes with encoding/json.
func JSON[T any](_ string, data T) ([]byte, error) { return json.Marshal(data) }

// Typed is a [Producer] that takes keys and values of Go types.
type Typed[K, V any] struct {
	*Producer
	key          Serializer[K]
	value        Serializer[V]
	interceptors []Interceptor[K, V]
}

// NewTyped starts a producer with serializers. The given interceptors run before the serializers, and those
// of config after them.
func NewTyped[K, V any](
	config Config, key Serializer[K], value Serializer[V], interceptors ...Interceptor[K, V],
) (*Typed[K, V], error) {
	var all []Interceptor[[]byte, []byte]
	for _, interceptor := range interceptors {
		all = append(all, afterSerializing[K, V]{Interceptor: interceptor})
	}
	config.Interceptors = append(all, config.Interceptors...)
	producer, err := New(config)
	if err != nil {
		return nil, err
	}
	return &Typed[K, V]{Producer: producer, key: key, value: value, interceptors: interceptors}, nil
}

// Send serializes message, and then is [Producer.Send].
func (t *Typed[K, V]) Send(ctx context.Context, message Message[K, V], done func(Result)) error {
	record, refusal := t.serialize(message)
	if refusal != nil {
		return refusal.Err
	}
	return t.Producer.Send(ctx, record, done)
}

// SendSync serializes message, and then is [Producer.SendSync].
func (t *Typed[K, V]) SendSync(ctx context.Context, message Message[K, V]) (Result, error) {
	record, refusal := t.serialize(message)
	if refusal != nil {
		return *refusal, refusal.Err
	}
	return t.Producer.SendSync(ctx, record)
}

// serialize returns the record, or the result of a message that does not serialize.
func (t *Typed[K, V]) serialize(m Message[K, V]) (Record, *Result) {
	for _, interceptor := range t.interceptors {
		m = interceptor.OnSend(m)
	}
	record := Record{Topic: m.Topic, Partition: m.Partition, Headers: m.Headers, Timestamp: m.Timestamp, Tag: m.Tag}
	var err error
	record.Key, err = t.key(m.Topic, m.Key)
	if err != nil {
		return record, t.refuse(&record, fmt.Errorf("serializing the key: %w", err))
	}
	record.Value, err = t.value(m.Topic, m.Value)
	if err != nil {
		return record, t.refuse(&record, fmt.Errorf("serializing the value: %w", err))
	}
	return record, nil
}

func (t *Typed[K, V]) refuse(record *Record, err error) *Result {
	t.mu.Lock()
	if t.transactional() && t.checkOpen() == nil {
		err = t.refuseInTransaction(err)
	}
	t.mu.Unlock()
	result := refused(record, err)
	for _, interceptor := range t.interceptors {
		interceptor.OnAck(result)
	}
	return &result
}

// afterSerializing gives a typed interceptor its outcomes and its Close. Its OnSend has run by then.
type afterSerializing[K, V any] struct{ Interceptor[K, V] }

func (afterSerializing[K, V]) OnSend(record Record) Record { return record }
