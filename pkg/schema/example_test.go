package schema_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kgo-cli/kgo/pkg/produce"
	"github.com/kgo-cli/kgo/pkg/sandbox"
	"github.com/kgo-cli/kgo/pkg/schema"
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func Example() {
	ctx := context.Background()
	cluster, err := sandbox.Start(sandbox.Config{})
	check(err)
	defer func() { _ = cluster.Close() }()
	registry, err := schema.NewRegistry(schema.Config{URLs: []string{cluster.RegistryURL()}})
	check(err)
	defer registry.Close()

	type Order struct {
		ID   int64  `avro:"id"`
		Item string `avro:"item"`
	}
	local, err := schema.Parse(schema.Avro, `{"type": "record", "name": "Order", "fields": [
		{"name": "id", "type": "long"}, {"name": "item", "type": "string"}]}`)
	check(err)
	registered, err := registry.Register(ctx, "orders-value", local)
	check(err)
	serialize, err := schema.Serializer[Order](registered, schema.Options{})
	check(err)

	config := produce.DefaultConfig(cluster.Addresses()...)
	producer, err := produce.NewTyped(config, produce.String, serialize)
	check(err)
	defer func() { _ = producer.Close(ctx) }()
	order := Order{ID: 4711, Item: "keyboard"}
	result, err := producer.SendSync(ctx, produce.Message[string, Order]{Topic: "orders", Value: order})
	check(err)
	fmt.Println(result.Outcome, result.ValueSize, "bytes")

	// A consumer passes each record's Value and Headers.
	value, err := serialize("orders", order)
	check(err)
	deserialize := schema.Deserializer[Order](registry.Decoder(schema.Options{}))
	read, err := deserialize(ctx, value, nil)
	check(err)
	fmt.Printf("%+v\n", read)
	// Output:
	// acknowledged 16 bytes
	// {ID:4711 Item:keyboard}
}

func ExampleDecoder() {
	local, err := schema.Parse(schema.Protobuf, `syntax = "proto3"; import "google/protobuf/timestamp.proto";
		message Order { int64 id = 1; google.protobuf.Timestamp placed = 2; }`)
	check(err)
	encoder, err := local.Encoder(schema.Options{})
	check(err)
	decoder, err := local.Decoder(schema.Options{})
	check(err)

	record, err := encoder.AppendRecord(nil, []byte(`{"id": 4711, "placed": "2026-03-01T10:30:00+01:00"}`))
	check(err)
	json, err := decoder.AppendJSON(context.Background(), nil, record, nil)
	check(err)
	fmt.Println(string(json))

	_, err = encoder.AppendRecord(nil, []byte(`{"id": "none"}`))
	fmt.Println(err)
	// Output:
	// {"id":4711,"placed":"2026-03-01T09:30:00Z"}
	// field id: "none" is not a whole number of 64 bits
}
