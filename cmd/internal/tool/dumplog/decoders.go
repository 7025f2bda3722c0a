package dumplog

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/logfile"
	"github.com/kgo-cli/kgo/internal/logfile/decode"
)

const (
	offsetsFlag        = "offsets-decoder"
	transactionsFlag   = "transaction-log-decoder"
	shareStateFlag     = "share-group-state-decoder"
	metadataFlag       = "cluster-metadata-decoder"
	remoteMetadataFlag = "remote-log-metadata-decoder"

	decoderClasses = "StringDecoder, IntegerDecoder, LongDecoder or DefaultDecoder"
)

// form says what a decoder has made of a key or a value.
type form int8

const (
	notAsked form = iota
	null
	// text may hold any bytes. Java's output has U+FFFD for those that are not UTF-8, and raw keeps them.
	text
	raw
	document // of JSON
	// described is a document that Java prints in words of its own.
	described
	tombstone
	// complaint is Java's sentence for a record that it skips.
	complaint
)

// part is a decoded key or value.
type part struct {
	form form
	// data lies in the record or in buffer.
	data, buffer []byte
	// description is Java's text for a part that is described.
	description []byte
}

// keep takes what was appended to p.buffer[:0].
func (p *part) keep(form form, data []byte) {
	p.form = form
	p.data = data
	p.buffer = data
}

type content struct{ key, value part }

func (c *content) clear() {
	c.key.form = notAsked
	c.value.form = notAsked
}

// decoder fills in what is to be shown of a record, also if it fails.
type decoder func(*logfile.Record, *content) error

// skippedRecord is the format of Java's complaint, except in KRaft's log.
const skippedRecord = "Error at offset %d, skipping. %v"

func (o *options) chooseDecoder(rules *cli.Rules) {
	whole := []string{offsetsFlag, transactionsFlag, shareStateFlag, metadataFlag, remoteMetadataFlag}
	o.printData = o.printData || rules.Has(whole...) || rules.Has("key-decoder-class", "value-decoder-class")
	rules.Excludes("key-decoder-class", whole...)
	rules.Excludes("value-decoder-class", whole...)
	switch rules.AtMostOne(whole...) {
	case offsetsFlag:
		o.decoder = coordinatorDecoder(decode.Offsets())
	case transactionsFlag:
		o.decoder = coordinatorDecoder(decode.TransactionLog())
	case shareStateFlag:
		o.decoder = coordinatorDecoder(decode.ShareGroupState())
	case metadataFlag:
		o.decoder = metadataDecoder(decode.ClusterMetadata())
	case remoteMetadataFlag:
		o.decoder = remoteDecoder(decode.RemoteLogMetadata())
	default:
		key, err := classNamed(o.keyClass)
		rules.Refuse("--key-decoder-class", err)
		value, err := classNamed(o.valueClass)
		rules.Refuse("--value-decoder-class", err)
		o.decoder = func(r *logfile.Record, c *content) error {
			keyErr := key.decode(r.Key, &c.key)
			valueErr := value.decode(r.Value, &c.value)
			return errors.Join(keyErr, valueErr)
		}
	}
}

// class is one of Kafka's built-in decoders. It reads a number if it has a size.
type class struct {
	form form
	size int
}

func classNamed(name string) (class, error) {
	for _, prefix := range []string{"org.apache.kafka.tools.api.", "kafka.serializer."} {
		name = strings.TrimPrefix(name, prefix)
	}
	switch name {
	case "", cli.NoValue, "StringDecoder":
		return class{form: text}, nil
	case "DefaultDecoder": // Java prints the address of the array.
		return class{form: raw}, nil
	case "IntegerDecoder":
		return class{size: 4}, nil
	case "LongDecoder":
		return class{size: 8}, nil
	default:
		return class{}, fmt.Errorf("kgo cannot load the Java class %q, and has only %s", name, decoderClasses)
	}
}

func (c class) decode(data []byte, into *part) error {
	switch {
	case data == nil:
		into.form = null
	case c.size == 0:
		into.form = c.form
		into.data = data
	case len(data) < c.size:
		return fmt.Errorf("%d bytes are too few for a number of %d", len(data), c.size)
	case c.size == 4:
		into.keep(document, strconv.AppendInt(into.buffer[:0], int64(int32(binary.BigEndian.Uint32(data))), 10))
	default:
		into.keep(document, strconv.AppendInt(into.buffer[:0], int64(binary.BigEndian.Uint64(data)), 10))
	}
	return nil
}

func coordinatorDecoder(coordinator decode.Coordinator) decoder {
	return func(r *logfile.Record, c *content) error {
		key, err := coordinator.AppendKey(c.key.buffer[:0], r.Key)
		value := c.value.buffer[:0]
		if err == nil && r.Value != nil {
			value, err = coordinator.AppendValue(value, r.Key, r.Value)
		}
		unknown, isUnknown := errors.AsType[decode.UnknownTypeError](err)
		switch {
		case isUnknown:
			c.key.keep(complaint, fmt.Appendf(nil, "Unknown record type %d at offset %d, skipping.", int(unknown), r.Offset))
		case err != nil:
			c.key.keep(complaint, fmt.Appendf(nil, skippedRecord, r.Offset, err))
		case r.Value == nil:
			c.key.keep(document, key)
			c.value.form = tombstone
		default:
			c.key.keep(document, key)
			c.value.keep(document, value)
		}
		return err
	}
}

func metadataDecoder(metadata decode.Metadata) decoder {
	return func(r *logfile.Record, c *content) error {
		value, err := metadata.AppendValue(c.value.buffer[:0], r.Value)
		if err != nil {
			c.value.keep(complaint, fmt.Appendf(nil, "Error at %d, skipping. %v", r.Offset, err))
			return err
		}
		c.value.keep(document, value)
		return nil
	}
}

func remoteDecoder(metadata decode.Metadata) decoder {
	return func(r *logfile.Record, c *content) error {
		if r.Value == nil {
			c.value.form = tombstone
			return nil
		}
		value, err := metadata.AppendValue(c.value.buffer[:0], r.Value)
		if err == nil {
			c.value.description, err = decode.AppendRemoteText(c.value.description[:0], value)
		}
		if err != nil {
			c.value.keep(complaint, fmt.Appendf(nil, skippedRecord, r.Offset, err))
			return err
		}
		c.value.keep(described, value)
		return nil
	}
}
