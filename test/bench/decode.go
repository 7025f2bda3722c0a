//go:build linux

package main

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/kgo-cli/kgo/internal/sandbox"
)

//go:embed decode.py
var decodeScript string

const (
	avroOrder = `{"type": "record", "name": "Order", "fields": [
		{"name": "id", "type": "long"},
		{"name": "customer", "type": "string"},
		{"name": "placed", "type": {"type": "long", "logicalType": "timestamp-millis"}},
		{"name": "state", "type": {"type": "enum", "name": "State", "symbols": ["NEW", "PAID"]}},
		{"name": "note", "type": ["null", "string"]},
		{"name": "items", "type": {"type": "array", "items": {"type": "record", "name": "Item", "fields": [
			{"name": "sku", "type": "string"}, {"name": "count", "type": "int"}, {"name": "price", "type": "double"}]}}}]}`
	protobufOrder = `syntax = "proto3";
		import "google/protobuf/timestamp.proto";
		message Order {
			int64 id = 1; string customer = 2; google.protobuf.Timestamp placed = 3; State state = 4;
			optional string note = 5; repeated Item items = 6;
		}
		message Item { string sku = 1; int32 count = 2; double price = 3; }
		enum State { NEW = 0; PAID = 1; }`
)

// decode prints the same orders as JSON, from Avro and from Protobuf.
func (b *bench) decode(ctx context.Context) error {
	python, err := exec.CommandContext(ctx, "sh", "-c", `"$(go list -m -f '{{.Dir}}')/scripts/kafka/python"`).Output()
	if err != nil {
		return fmt.Errorf("installing Confluent's client: %w", err)
	}
	registry, err := sandbox.StartRegistry(0)
	if err != nil {
		return err
	}
	defer registry.Close()
	records := b.records(5e5)
	if err := b.writeDecodeFiles(records); err != nil {
		return err
	}

	c := comparison{title: fmt.Sprintf("Decoding %d records of 50 to 300 B to JSON", records), warmUps: 2}
	for _, format := range []struct{ name, file string }{{"Avro", "order.avsc"}, {"Protobuf", "order.proto"}} {
		topic := b.name(format.name)
		flags := "--registry " + registry.URL + " --topic " + topic
		load := b.kgo("produce", flags+" --encode value")
		load.stdin = b.file("orders.jsonl")
		register := program("", b.Kgo, "schemas --register --registry "+registry.URL).
			with("--subject", topic+"-value", "--file", b.file(format.file))
		c.setUp = append(append(c.setUp, b.create(topic)...), register, load)
		c.tearDown = append(c.tearDown, b.delete(topic)...)
		c.contenders = append(c.contenders,
			b.kgo("consume", flags+" --decode value --from-beginning --until-end").named("kgo consume, "+format.name),
			program("Confluent's Python client, "+format.name, strings.TrimSpace(string(python)), "").
				with(b.file("decode.py"), b.Bootstrap(), registry.URL, topic, fmt.Sprint(records), b.file(format.file)))
	}
	reading := b.kgo("consume", "--from-beginning --until-end --topic "+b.name("Avro")).named("Limit: Avro, not decoded")
	c.limit = &reading
	return b.compare(ctx, c)
}

func (b *bench) writeDecodeFiles(records int) error {
	texts := map[string]string{"decode.py": decodeScript, "order.avsc": avroOrder, "order.proto": protobufOrder}
	for name, text := range texts {
		if err := os.WriteFile(b.file(name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	file, err := os.Create(b.file("orders.jsonl"))
	if err != nil {
		return err
	}
	const order = `{"id":%d,"customer":"customer-%06d@example.com","placed":"2026-03-01T09:30:%02d.250Z",` +
		`"state":"PAID","note":%q,"items":[%s]}` + "\n"
	out := bufio.NewWriter(file)
	for id := range records {
		item := fmt.Sprintf(`,{"sku":"SKU-%05d","count":%d,"price":%d.95}`, id%9973, id%7, id%80)
		note := strings.Repeat("Leave it at the door, please. ", id%5)
		_, _ = fmt.Fprintf(out, order, id, id%1000, id%60, note, strings.Repeat(item, 1+id%4)[1:])
	}
	err = out.Flush()
	return errors.Join(err, file.Close())
}
