package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/kgo-cli/kgo/internal/textfile"
	"github.com/kgo-cli/kgo/pkg/client"
)

// maxJSONMiB holds a plan of over a million partitions.
const maxJSONMiB = 512

// ReadJSON reads a document of version 1, or without a version, and hands it to check. Errors name the file.
func ReadJSON[T, R any](path string, check func(T) (R, error)) (R, error) {
	return textfile.Parse(path, maxJSONMiB, func(text []byte) (result R, err error) {
		document, err := DecodeJSON[T](text)
		if err != nil {
			return result, err
		}
		return check(document)
	})
}

// DecodeJSON is the first half of [ReadJSON].
func DecodeJSON[T any](text []byte) (document T, err error) {
	var header struct{ Version *int }
	if err = json.Unmarshal(text, &header); err == nil && header.Version != nil && *header.Version != 1 {
		return document, fmt.Errorf("the file has version %d, and this kgo reads version 1", *header.Version)
	} else if err == nil {
		err = json.Unmarshal(text, &document)
	}
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return document, fmt.Errorf("line %d is not valid JSON: %w", line(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := strings.ToLower(mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]) // The rest has Go's names.
		return document, fmt.Errorf("line %d: a JSON %s does not fit %q", line(mismatch.Offset), mismatch.Value, cmp.Or(field, "the document"))
	}
	return document, err
}

// PartitionEntry is how the Java tools' files name a partition.
type PartitionEntry struct {
	Topic     string `json:"topic"`
	Partition *int32 `json:"partition"`
}

// Entry lets [ByPartition] take any type that embeds a PartitionEntry.
func (e PartitionEntry) Entry() PartitionEntry { return e }

// ByPartition refuses an empty list, an entry that lacks a field, and a partition that is listed twice.
func ByPartition[E interface{ Entry() PartitionEntry }](entries []E) (map[client.TopicPartition]E, error) {
	if len(entries) == 0 {
		return nil, errors.New(`the list of "partitions" is missing or empty`)
	}
	byPartition := make(map[client.TopicPartition]E, len(entries))
	for i, entry := range entries {
		e := entry.Entry()
		if e.Topic == "" || e.Partition == nil || *e.Partition < 0 {
			return nil, fmt.Errorf(`entry %d needs a "topic", and a "partition" from 0 up`, i+1)
		}
		tp := client.TopicPartition{Topic: e.Topic, Partition: *e.Partition}
		if _, repeated := byPartition[tp]; repeated {
			return nil, fmt.Errorf("it contains duplicate topic partitions: %v", tp)
		}
		byPartition[tp] = entry
	}
	return byPartition, nil
}
