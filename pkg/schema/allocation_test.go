//go:build !race

package schema_test

import (
	"testing"

	"github.com/kgo-cli/kgo/pkg/schema"
)

// The race detector makes pools forget.
func TestDecodingAllocatesNothing(t *testing.T) {
	registry, _ := newRegistry(t)
	decoder := registry.Decoder(schema.Options{})
	const json = `{"at":"2026-03-01T09:30:00.500Z","sum":123456789012345678901234.50,"tags":{"a\n":[1.5]},"note":"é"}`
	for format, text := range map[schema.Format]string{
		schema.Avro: `{"type":"record","name":"R","fields":[
			{"name":"at","type":{"type":"long","logicalType":"timestamp-millis"}},
			{"name":"sum","type":{"type":"bytes","logicalType":"decimal","precision":38,"scale":2}},
			{"name":"tags","type":["null",{"type":"map","values":{"type":"array","items":["long","double"]}}]},
			{"name":"note","type":["null","string",{"type":"enum","name":"E","symbols":["A"]}]}]}`,
		schema.Protobuf: `syntax = "proto3"; import "google/protobuf/any.proto"; import "confluent/type/decimal.proto";
			message R { google.protobuf.Timestamp at = 4; confluent.type.Decimal sum = 3;
			google.protobuf.Struct tags = 2; oneof one { string note = 1; } }`,
		schema.JSONSchema: `{"type":"object"}`,
	} {
		record := encode(register(t, registry, string(format), format, text), "", json)
		var out []byte
		count := testing.AllocsPerRun(100, func() { out = must(decoder.AppendJSON(t.Context(), out[:0], record, nil)) })
		if count != 0 || string(out) != json {
			t.Errorf("%s: %v allocations for %s", format, count, out)
		}
	}
}
