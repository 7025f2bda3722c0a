package perf

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/textfile"
)

const maxPayloadFileMiB = 1024

// readPayloads skips blank values, so that a file gives the same load however it was saved.
func (l *load) readPayloads() ([][]byte, error) {
	split, err := splitter(l.payloadDelimiter)
	if err != nil {
		return nil, cli.Usage(fmt.Errorf("--payload-delimiter: %w", err))
	}
	if absolute, err := filepath.Abs(l.payloadFile); err == nil && l.output == cli.Java {
		l.env.Println("Reading payloads from: " + absolute)
	}
	text, err := textfile.Parse(l.payloadFile, maxPayloadFileMiB, func(text []byte) ([]byte, error) { return text, nil })
	if err != nil {
		return nil, err
	}

	var payloads [][]byte
	for len(text) > 0 {
		var payload []byte
		if payload, text = split(text); len(bytes.TrimSpace(payload)) > 0 {
			payloads = append(payloads, payload)
		}
	}
	if len(payloads) == 0 {
		return nil, fmt.Errorf("%s holds no payload", l.payloadFile)
	}
	if l.output == cli.Java {
		l.env.Println("Number of records read: " + cli.Number(len(payloads)))
	}
	return payloads, nil
}

func splitter(delimiter string) (func(text []byte) (first, rest []byte), error) {
	if delimiter == `\n` || delimiter == "\n" {
		return func(text []byte) (first, rest []byte) {
			first, rest, _ = bytes.Cut(text, []byte("\n"))
			return bytes.TrimSuffix(first, []byte("\r")), rest
		}, nil
	}
	pattern, err := regexp.Compile(delimiter)
	if err != nil {
		return nil, err
	}
	if pattern.MatchString("") {
		return nil, fmt.Errorf("%q matches where there is no delimiter; put a backslash before | * or ?", delimiter)
	}
	return func(text []byte) (first, rest []byte) {
		if at := pattern.FindIndex(text); at != nil && at[1] > 0 {
			return text[:at[0]], text[at[1]:]
		}
		return text, nil
	}, nil
}
