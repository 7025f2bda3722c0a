package perf

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/client"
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

// loadPayloads gives the workload the values of --payload-file, or the records of --payload-topic.
func (s *session) loadPayloads(ctx context.Context, f *workloadFlags) (err error) {
	if f.payloadFile == "" && f.payloadTopic == "" {
		return nil
	}
	source := fmt.Sprintf("%q", []string{f.payloadTopic, f.payloadFile, f.payloadDelimiter})
	payload, known := s.payloads[source]
	switch {
	case known:
	case f.payloadTopic != "":
		payload.Sample, err = s.readSample(ctx, f.payloadTopic)
	default:
		payload.Choices, err = s.readPayloadFile(f.payloadFile, f.delimiter)
	}
	s.payloads[source] = payload
	f.workload.Payload = payload
	return err
}

func (s *session) readPayloadFile(path string, delimiter *regexp.Regexp) ([][]byte, error) {
	if absolute, err := filepath.Abs(path); err == nil {
		s.env.SayAsJava("Reading payloads from: " + absolute)
	}
	payloads, err := readFile(path, func(file io.Reader) ([][]byte, error) { return readPayloads(file, delimiter) })
	if err != nil {
		return nil, err
	}
	if len(payloads) == 0 {
		return nil, fmt.Errorf("%s holds no payload", path)
	}
	s.env.SayAsJava("Number of records read: " + output.Number(len(payloads)))
	return payloads, nil
}

func (s *session) readSample(ctx context.Context, topic string) (*perf.Sample, error) {
	// A batch that is larger than the sample holds records twice.
	const smallSample = 1 << 20
	config, err := s.cluster.Consumer(ctx, client.Properties{"isolation.level": "read_committed"})
	if err != nil {
		return nil, err
	}
	sample, err := perf.ReadSample(ctx, config, topic)
	if err != nil {
		return nil, err
	}
	note := fmt.Sprintf("The payloads are %d record%s of %s, with %s.",
		len(sample.Values), output.Plural(len(sample.Values)), topic, output.Bytes(sample.Bytes()))
	if sample.Bytes() < smallSample {
		note += " A larger batch repeats them, and so compresses better than real ones would."
	}
	s.env.Notice(note)
	return sample, nil
}
