package perf

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"regexp"

	"github.com/kgo-cli/kgo/internal/textfile"
)

const (
	maxPayloadFileMiB = 1024
	// maxPayloads keeps the list of a file's values, at 24 bytes each, within the limit of the file itself.
	maxPayloads = 40_000_000
)

// readPayloads returns the values in a file of up to 1 GiB. They are its lines, unless there is a delimiter. Blank
// ones are left out, so that a file gives the same load however it was saved.
func readPayloads(file io.Reader, delimiter *regexp.Regexp) ([][]byte, error) {
	text, err := textfile.Read(file, maxPayloadFileMiB)
	if err != nil {
		return nil, err
	}
	count := 0
	for range splitPayloads(text, delimiter) {
		count++
		if count > maxPayloads {
			return nil, fmt.Errorf("the file has more than the limit of %d payloads", maxPayloads)
		}
	}
	payloads := make([][]byte, 0, count)
	for payload := range splitPayloads(text, delimiter) {
		payloads = append(payloads, payload)
	}
	return payloads, nil
}

func splitPayloads(text []byte, delimiter *regexp.Regexp) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := text; len(rest) > 0; {
			var payload []byte
			payload, rest = cutPayload(rest, delimiter)
			if len(bytes.TrimSpace(payload)) > 0 && !yield(payload) {
				return
			}
		}
	}
}

func cutPayload(text []byte, delimiter *regexp.Regexp) (first, rest []byte) {
	if delimiter == nil {
		first, rest, _ = bytes.Cut(text, []byte("\n"))
		return bytes.TrimSuffix(first, []byte("\r")), rest
	}
	if at := delimiter.FindIndex(text); at != nil && at[1] > 0 {
		return text[:at[0]], text[at[1]:]
	}
	return text, nil
}
