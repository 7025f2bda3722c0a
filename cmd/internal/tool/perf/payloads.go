package perf

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// parseDelimiter returns nil for lines.
func parseDelimiter(delimiter string) (*regexp.Regexp, error) {
	if delimiter == `\n` || delimiter == "\n" {
		return nil, nil
	}
	pattern, err := regexp.Compile(delimiter)
	if err != nil {
		return nil, err
	}
	if pattern.MatchString("") {
		return nil, fmt.Errorf("%q matches where there is no delimiter; put a backslash before | * or ?", delimiter)
	}
	return pattern, nil
}

// readPayloads reads --payload-file, if there is one. say gets the lines that the Java tool prints about it.
func (f *workloadFlags) readPayloads(say func(line string)) error {
	if f.payloadFile == "" {
		return nil
	}
	if absolute, err := filepath.Abs(f.payloadFile); err == nil {
		say("Reading payloads from: " + absolute)
	}
	payloads, err := readFile(f.payloadFile, func(file io.Reader) ([][]byte, error) {
		return perf.ReadPayloads(file, f.delimiter)
	})
	if err != nil {
		return err
	}
	if len(payloads) == 0 {
		return fmt.Errorf("%s holds no payload", f.payloadFile)
	}
	say("Number of records read: " + output.Number(len(payloads)))
	f.workload.Payload.Choices = payloads
	return nil
}
