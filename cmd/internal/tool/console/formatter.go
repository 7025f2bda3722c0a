package console

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// formatter appends a record's text. After an error, what it returns is of no use.
type formatter func(out []byte, r *consume.Record) ([]byte, error)

func formatNothing(out []byte, _ *consume.Record) ([]byte, error) { return out, nil }

func (o *consumeOptions) formatter() (formatter, error) {
	switch class := kafkaClass(o.formatterClass); {
	case o.output == cli.JSON:
		return formatJSON, nil
	case o.output == cli.Table, class == "NoOpMessageFormatter":
		return formatNothing, nil
	case class == "OffsetsMessageFormatter" && strings.Contains(o.formatterClass, "GroupMetadataManager"):
		return formatCommitAsText, nil
	case class == "OffsetsMessageFormatter":
		return formatCommitAsJSON, nil
	case o.formatterClass != "" && class != "DefaultMessageFormatter" && class != "LoggingMessageFormatter":
		return nil, cli.Usage(fmt.Errorf("--formatter %s: kgo has only Kafka's Default, Logging, NoOp and OffsetsMessageFormatter", o.formatterClass))
	}
	settings, err := cli.ReadSettings(o.formatterFile, "formatter-property", o.formatterPairs)
	if err != nil {
		return nil, err
	}
	for key, class := range map[string]string{"key.deserializer": o.keyDeserializer, "value.deserializer": o.valueDeserializer} {
		if class != "" {
			settings[key] = class
		}
	}
	format, err := newDefaultFormatter(settings)
	return format, cli.Usage(err)
}

// newDefaultFormatter prints the fields that are asked for, in Java's order.
func newDefaultFormatter(settings map[string]string) (formatter, error) {
	null := verbatim(settings, "null.literal", "null")
	key, keyErr := newDeserializer(settings, "key", null)
	value, valueErr := newDeserializer(settings, "value", null)
	header, headerErr := newDeserializer(settings, "headers", null)

	var fields []formatter
	r := props.NewReader(settings)
	show := func(name string, shown bool, field formatter) {
		if r.Bool("print."+name, &shown); shown {
			fields = append(fields, field)
		}
	}
	show("timestamp", false, formatTimestamp)
	show("partition", false, labelled("Partition:", func(r *consume.Record) int64 { return int64(r.Partition) }))
	show("offset", false, labelled("Offset:", func(r *consume.Record) int64 { return r.Offset }))
	absent := func(*consume.Record) int64 { return -1 } // Java's console consumer never has these two.
	show("delivery", false, labelled("Delivery:", absent))
	show("epoch", false, labelled("Epoch:", absent))
	show("headers", false, formatHeaders(verbatim(settings, "headers.separator", ","), header))
	show("key", false, func(out []byte, r *consume.Record) ([]byte, error) { return key(out, r.Key) })
	show("value", true, func(out []byte, r *consume.Record) ([]byte, error) { return value(out, r.Value) })

	between, ending := verbatim(settings, "key.separator", "\t"), verbatim(settings, "line.separator", "\n")
	return func(out []byte, r *consume.Record) (_ []byte, err error) {
		for i, field := range fields {
			if out, err = field(out, r); err != nil {
				return nil, err
			} else if i < len(fields)-1 {
				out = append(out, between...)
			} else {
				out = append(out, ending...)
			}
		}
		return out, nil
	}, errors.Join(r.Err(), keyErr, valueErr, headerErr)
}

func labelled(label string, number func(*consume.Record) int64) formatter {
	return func(out []byte, r *consume.Record) ([]byte, error) {
		if out = append(out, label...); number(r) < 0 {
			return append(out, "NOT_PRESENT"...), nil
		}
		return strconv.AppendInt(out, number(r), 10), nil
	}
}

func timestampType(r *consume.Record) string {
	if r.LogAppendTime {
		return "LogAppendTime"
	}
	return "CreateTime"
}

func formatTimestamp(out []byte, r *consume.Record) ([]byte, error) {
	if out = append(append(out, timestampType(r)...), ':'); r.Timestamp.IsZero() {
		return append(out, "-1"...), nil
	}
	return strconv.AppendInt(out, r.Timestamp.UnixMilli(), 10), nil
}

func formatHeaders(between []byte, value deserializer) formatter {
	return func(out []byte, r *consume.Record) (_ []byte, err error) {
		if len(r.Headers) == 0 {
			return append(out, "NO_HEADERS"...), nil
		}
		for i, header := range r.Headers {
			if i > 0 {
				out = append(out, between...)
			}
			if out, err = value(append(append(out, header.Key...), ':'), header.Value); err != nil {
				return nil, err
			}
		}
		return out, nil
	}
}

// appendTable lays one poll out for people.
func appendTable(out []byte, records []consume.Record) []byte {
	cell := func(data []byte) string {
		if data == nil {
			return "null"
		}
		return strconv.Quote(string(data))
	}
	rows := make([][]string, len(records))
	for i, r := range records {
		var headers []string
		for _, header := range r.Headers {
			headers = append(headers, header.Key+"="+cell(header.Value))
		}
		rows[i] = []string{r.Topic, cli.Number(r.Partition), cli.Number(r.Offset), r.Timestamp.UTC().Format("2006-01-02T15:04:05.000Z"),
			cell(r.Key), cell(r.Value), strings.Join(headers, " ")}
	}
	buffer := bytes.NewBuffer(out)
	page := cli.Env{Out: bufio.NewWriter(buffer)}
	page.PrintTable([]string{"Topic", "Partition", "Offset", "Time", "Key", "Value", "Headers"}, rows)
	page.Flush()
	return buffer.Bytes()
}
