package format

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// jsonRecord is one line of the record format.
type jsonRecord struct {
	Version       int    `json:"version"`
	Topic         string `json:"topic"`
	Partition     *int32 `json:"partition"`
	Offset        int64  `json:"offset"`
	Timestamp     *int64 `json:"timestamp_ms"`
	TimestampType string `json:"timestamp_type"`
	DeliveryCount int16  `json:"delivery_count"`
	jsonPair
	Headers []jsonPair `json:"headers"`
}

// jsonPair has each of the two either as JSON, which may be null, or in base64.
type jsonPair struct {
	Key         json.RawMessage `json:"key"`
	KeyBase64   []byte          `json:"key_base64"`
	Value       json.RawMessage `json:"value"`
	ValueBase64 []byte          `json:"value_base64"`
}

// JSONParser reads what [JSON] prints. A part that is to be encoded is any JSON, and the others are strings.
// A record without a key keeps the one that it starts with.
func JSONParser(keepPartitions bool, encoded pipeline.Parts) pipeline.Parser {
	return TextOnly(func(line []byte, record *produce.Record) error {
		in, err := decodeRecord(line)
		if err != nil {
			return err
		}
		key, value, err := in.bytes(encoded)
		if err != nil {
			return err
		}
		if key != nil {
			record.Key = key
		}
		record.Value = value
		for _, header := range in.Headers {
			key, value, err := header.bytes(pipeline.Parts{})
			if err != nil || key == nil {
				return errors.New("each header needs one key, and at most one value, as text or in base64")
			}
			record.Headers = append(record.Headers, kafka.Header{Key: string(key), Value: value})
		}
		if in.Timestamp != nil {
			record.Timestamp = time.UnixMilli(*in.Timestamp)
		}
		if keepPartitions && in.Partition == nil {
			return errors.New("the record names no partition to keep")
		}
		if keepPartitions {
			record.Partition = in.Partition
		}
		return nil
	})
}

// TextOnly is for a parser of lines that hold JSON, where bytes need not be kept. It passes over a byte order mark and
// blank lines, and stops at an input in UTF-16.
func TextOnly(parse pipeline.Parser) pipeline.Parser {
	return func(line []byte, record *produce.Record) error {
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
		switch {
		case len(bytes.TrimSpace(line)) == 0:
			return pipeline.ErrNoRecord
		case bytes.HasPrefix(line, []byte("\xff\xfe")), bytes.HasPrefix(line, []byte("\xfe\xff")):
			return pipeline.Fatal(errors.New("the input is UTF-16, and not UTF-8; save the file as that"))
		default:
			return parse(line, record)
		}
	}
}

func decodeRecord(line []byte) (in jsonRecord, err error) {
	line = bytes.TrimSpace(line)
	if !utf8.Valid(line) {
		return in, errors.New("the line is not UTF-8; save the file as that, with binary data in value_base64")
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&in)
	switch {
	case in.Version > recordVersion:
		return in, fmt.Errorf("the record has version %d, which needs a newer kgo", in.Version)
	case err != nil:
		return in, notARecord(err)
	case decoder.InputOffset() < int64(len(line)):
		return in, errors.New("there is more after the record; give each a line of its own")
	case in.Value == nil && in.ValueBase64 == nil:
		return in, errors.New(`the record has no value; write "value":null for a tombstone`)
	case in.Timestamp != nil && *in.Timestamp < 0:
		return in, errors.New("timestamp_ms cannot be negative")
	}
	return in, nil
}

func notARecord(cause error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](cause); ok { // Its own text names Go's types.
		cause = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "a record"), wrong.Value)
	}
	return fmt.Errorf(`it is not a record such as {"key":"k","value":"text"}: %w`, cause)
}

func (p jsonPair) bytes(encoded pipeline.Parts) (key, value []byte, err error) {
	key, err = partOf(p.Key, p.KeyBase64, encoded.Key)
	if err != nil {
		return nil, nil, err
	}
	value, err = partOf(p.Value, p.ValueBase64, encoded.Value)
	return key, value, err
}

func partOf(given json.RawMessage, binary []byte, isEncoded bool) ([]byte, error) {
	switch {
	case given == nil || string(given) == "null":
		return binary, nil
	case binary != nil:
		return nil, errors.New("a key or value is given both as text and in base64")
	case isEncoded:
		return given, nil
	case given[0] != '"':
		return nil, notARecord(errors.New("a key or value must be a string or null, unless it is encoded"))
	case bytes.IndexByte(given, '\\') < 0:
		return given[1 : len(given)-1], nil
	}
	var text string
	err := json.Unmarshal(given, &text)
	return []byte(text), err
}
