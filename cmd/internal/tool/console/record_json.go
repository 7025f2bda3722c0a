package console

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

const recordVersion = 1

// jsonRecord is one line of the record format. See docs/formats.md.
type jsonRecord struct {
	Version       int    `json:"version"`
	Topic         string `json:"topic"`
	Partition     *int32 `json:"partition"`
	Offset        int64  `json:"offset"`
	Timestamp     *int64 `json:"timestamp_ms"`
	TimestampType string `json:"timestamp_type,omitempty"`
	jsonPair
	Headers []jsonPair `json:"headers"`
}

// jsonPair has each of the two either as text, which may be null, or in base64. The outer pointer leaves a field out.
type jsonPair struct {
	Key         **string `json:"key,omitempty"`
	KeyBase64   []byte   `json:"key_base64,omitempty"`
	Value       **string `json:"value,omitempty"`
	ValueBase64 []byte   `json:"value_base64,omitempty"`
}

func pairOf(key, value []byte) (pair jsonPair) {
	pair.Key, pair.KeyBase64 = textOrBase64(key)
	pair.Value, pair.ValueBase64 = textOrBase64(value)
	return pair
}

func textOrBase64(data []byte) (text **string, binary []byte) {
	switch {
	case data == nil:
		return new(*string), nil
	case utf8.Valid(data):
		return new(new(string(data))), nil
	default:
		return nil, data
	}
}

func (p jsonPair) bytes() (key, value []byte, err error) {
	if p.KeyBase64 != nil && hasText(p.Key) || p.ValueBase64 != nil && hasText(p.Value) {
		return nil, nil, errors.New("a key or value is given both as text and in base64")
	}
	return bytesOf(p.Key, p.KeyBase64), bytesOf(p.Value, p.ValueBase64), nil
}

func hasText(text **string) bool { return text != nil && *text != nil }

func bytesOf(text **string, binary []byte) []byte {
	if hasText(text) {
		return append([]byte{}, **text...)
	}
	return binary
}

func formatJSON(out []byte, r *consume.Record) ([]byte, error) {
	line := jsonRecord{Version: recordVersion, Topic: r.Topic, Partition: &r.Partition, Offset: r.Offset, jsonPair: pairOf(r.Key, r.Value)}
	if !r.Timestamp.IsZero() {
		line.Timestamp, line.TimestampType = new(r.Timestamp.UnixMilli()), timestampType(r)
	}
	line.Headers = make([]jsonPair, len(r.Headers))
	for i, header := range r.Headers {
		line.Headers[i] = pairOf(append([]byte{}, header.Key...), header.Value)
	}
	return appendJSON(out, &line)
}

// appendJSON adds a document and a newline.
func appendJSON[T any](out []byte, document *T) ([]byte, error) {
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(document)
	return buffer.Bytes(), err
}

func jsonParser(keepPartitions bool) parser {
	return func(line []byte, record *produce.Record) (err error) {
		in, err := decodeRecord(line)
		if err != nil {
			return err
		}
		if record.Key, record.Value, err = in.bytes(); err != nil {
			return err
		}
		for _, header := range in.Headers {
			key, value, err := header.bytes()
			if err != nil || key == nil {
				return errors.New("each header needs one key, and at most one value")
			}
			record.Headers = append(record.Headers, kafka.Header{Key: string(key), Value: value})
		}
		if in.Timestamp != nil {
			record.Timestamp = time.UnixMilli(*in.Timestamp)
		}
		if keepPartitions {
			if record.Partition = in.Partition; in.Partition == nil {
				return errors.New("the record names no partition to keep")
			}
		}
		return nil
	}
}

func decodeRecord(line []byte) (in jsonRecord, err error) {
	if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
		return in, errNoRecord
	} else if !utf8.Valid(line) {
		return in, errors.New("the line is not UTF-8; save the file as that, with binary data in value_base64")
	}
	in.Value = new(*string) // A null clears the outer pointer, and a text sets the inner.
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	switch err = decoder.Decode(&in); {
	case in.Version > recordVersion:
		return in, fmt.Errorf("the record has version %d, which needs a newer kgo", in.Version)
	case err != nil:
		return in, fmt.Errorf(`it is not a record such as {"key":"k","value":"text"}: %w`, err)
	case decoder.InputOffset() < int64(len(line)):
		return in, errors.New("there is more after the record; give each a line of its own")
	case in.Value != nil && *in.Value == nil && in.ValueBase64 == nil:
		return in, errors.New(`the record has no value; write "value":null for a tombstone`)
	case in.Timestamp != nil && *in.Timestamp < 0:
		return in, errors.New("timestamp_ms cannot be negative")
	}
	return in, nil
}
