// Package format has the texts of records: the formatters that print them, and the parsers that read them from lines.
package format

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// KafkaClass returns the last part of the name of one of Kafka's own classes, which have often moved between packages.
// It is empty for another program's class.
func KafkaClass(name string) string {
	name = strings.TrimSpace(name)
	isKafkas := strings.HasPrefix(name, "kafka.") || strings.HasPrefix(name, "org.apache.kafka.")
	if strings.Contains(name, ".") && !isKafkas {
		return ""
	}
	return name[strings.LastIndexAny(name, ".$")+1:]
}

// Java returns the formatter of one of Kafka's classes, or the default one if class is empty. It is nil for the class
// that prints nothing.
func Java(class string, settings map[string]string) (pipeline.Formatter, error) {
	switch name := KafkaClass(class); {
	case class == "", name == "DefaultMessageFormatter", name == "LoggingMessageFormatter":
		return defaultFormatter(settings)
	case name == "NoOpMessageFormatter":
		return nil, nil
	case name == "OffsetsMessageFormatter" && strings.Contains(class, "GroupMetadataManager"):
		return commitAsText, nil
	case name == "OffsetsMessageFormatter":
		return commitAsJSON, nil
	default:
		return nil, fmt.Errorf("--formatter %s: kgo has only Kafka's Default, Logging, NoOp and OffsetsMessageFormatter",
			class)
	}
}

func defaultFormatter(settings map[string]string) (pipeline.Formatter, error) {
	parts, err := newDeserializers(settings)
	if err != nil {
		return nil, err
	}
	return fieldsFormatter(props.NewReader(settings), settings, parts)
}

// fieldsFormatter prints the fields that are asked for, in Java's order. R reads the same settings.
func fieldsFormatter(r *props.Reader, settings map[string]string, parts deserializers) (pipeline.Formatter, error) {
	key, value, header := parts.key, parts.value, parts.header
	absent := func(*consume.Record) int64 { return -1 }

	var fields []pipeline.Formatter
	show := func(name string, shown bool, field pipeline.Formatter) {
		r.Bool("print."+name, &shown)
		if shown {
			fields = append(fields, field)
		}
	}
	show("timestamp", false, appendTimestamp)
	show("partition", false, labelled("Partition:", func(r *consume.Record) int64 { return int64(r.Partition) }))
	show("offset", false, labelled("Offset:", func(r *consume.Record) int64 { return r.Offset }))
	show("delivery", false, labelled("Delivery:", deliveries))
	show("epoch", false, labelled("Epoch:", absent)) // Java's console consumer drops it before the formatter.
	show("headers", false, headersFormatter(verbatim(settings, "headers.separator", ","), header))
	show("key", false, func(out []byte, r *consume.Record) ([]byte, error) { return key(out, r.Key) })
	show("value", true, func(out []byte, r *consume.Record) ([]byte, error) { return value(out, r.Value) })

	between := verbatim(settings, "key.separator", "\t")
	ending := verbatim(settings, "line.separator", "\n")
	return joined(fields, between, ending), r.Err()
}

func joined(fields []pipeline.Formatter, between, ending []byte) pipeline.Formatter {
	return func(out []byte, r *consume.Record) (_ []byte, err error) {
		for i, field := range fields {
			out, err = field(out, r)
			switch {
			case err != nil:
				return nil, err
			case i < len(fields)-1:
				out = append(out, between...)
			default:
				out = append(out, ending...)
			}
		}
		return out, nil
	}
}

func labelled(label string, number func(*consume.Record) int64) pipeline.Formatter {
	return func(out []byte, r *consume.Record) ([]byte, error) {
		out = append(out, label...)
		if n := number(r); n >= 0 {
			return strconv.AppendInt(out, n, 10), nil
		}
		return append(out, "NOT_PRESENT"...), nil
	}
}

// deliveries is absent outside a share group.
func deliveries(r *consume.Record) int64 {
	if r.DeliveryCount == 0 {
		return -1
	}
	return int64(r.DeliveryCount)
}

func timestampType(r *consume.Record) string {
	if r.LogAppendTime {
		return "LogAppendTime"
	}
	return "CreateTime"
}

// millis is a record's timestamp, or -1 if it has none.
func millis(r *consume.Record) int64 {
	if r.Timestamp.IsZero() {
		return -1
	}
	return r.Timestamp.UnixMilli()
}

func appendTimestamp(out []byte, r *consume.Record) ([]byte, error) {
	out = append(append(out, timestampType(r)...), ':')
	return strconv.AppendInt(out, millis(r), 10), nil
}

func headersFormatter(between []byte, value deserializer) pipeline.Formatter {
	return func(out []byte, r *consume.Record) (_ []byte, err error) {
		if len(r.Headers) == 0 {
			return append(out, "NO_HEADERS"...), nil
		}
		for i, header := range r.Headers {
			if i > 0 {
				out = append(out, between...)
			}
			out, err = value(append(append(out, header.Key...), ':'), header.Value)
			if err != nil {
				return nil, err
			}
		}
		return out, nil
	}
}
