package format

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// MissingError names the separator that a line lacks.
type MissingError string

func (e MissingError) Error() string { return "the line has no " + string(e) }

// lineParser reads a line as headers, key and value, of which the first two only if asked.
type lineParser struct {
	hasKey, hasHeaders, lenient            bool
	afterKey, afterHeaders, afterHeaderKey []byte
	betweenHeaders                         *regexp.Regexp
	null                                   []byte // nil if no text stands for null
}

// LineParser reads lines as Kafka's LineMessageReader does with those properties.
func LineParser(settings map[string]string) (_ pipeline.Parser, err error) {
	p := &lineParser{}
	r := props.NewReader(settings)
	r.Bool("parse.key", &p.hasKey)
	r.Bool("parse.headers", &p.hasHeaders)
	r.Bool("ignore.error", &p.lenient)
	p.afterKey = verbatim(settings, "key.separator", "\t")
	p.afterHeaders = verbatim(settings, "headers.delimiter", "\t")
	p.afterHeaderKey = verbatim(settings, "headers.key.separator", ":")
	between := verbatim(settings, "headers.separator", ",")
	p.betweenHeaders, err = regexp.Compile(string(between))
	if err != nil || p.betweenHeaders.MatchString("") {
		r.Reject("headers.separator",
			"must be a regular expression that matches some text; put a backslash before | * or ?")
	}
	if marker, set := settings["null.marker"]; set {
		p.null = append([]byte{}, marker...)
	}

	switch separators := [][]byte{p.afterKey, p.afterHeaders, between, p.afterHeaderKey}; {
	case p.hasKey && len(p.afterKey) == 0, p.hasHeaders && (len(p.afterHeaders) == 0 || len(p.afterHeaderKey) == 0):
		return nil, errors.New("a separator cannot be empty")
	case bytes.Equal(p.afterHeaders, between), bytes.Equal(p.afterHeaders, p.afterHeaderKey),
		bytes.Equal(between, p.afterHeaderKey):
		return nil, errors.New("headers.delimiter, headers.separator and headers.key.separator must all differ")
	case slices.ContainsFunc(separators, p.isNull):
		return nil, errors.New("null.marker must differ from every separator")
	}
	return p.parse, r.Err()
}

// verbatim keeps spaces and emptiness, which mean something in a separator.
func verbatim(settings map[string]string, key, fallback string) []byte {
	if text, set := settings[key]; set {
		return []byte(text)
	}
	return []byte(fallback)
}

func (p *lineParser) parse(line []byte, record *produce.Record) error {
	if p.hasHeaders {
		headers, rest, found := bytes.Cut(line, p.afterHeaders)
		if found {
			if err := p.parseHeaders(headers, record); err != nil {
				return err
			}
			line = rest
		} else if !p.lenient {
			return MissingError("headers delimiter")
		}
	}
	if p.hasKey {
		if key, rest, found := bytes.Cut(line, p.afterKey); found {
			record.Key = p.orNull(key)
			line = rest
		} else if !p.lenient {
			return MissingError("key separator")
		}
	}
	record.Value = p.orNull(line)
	return nil
}

func (p *lineParser) parseHeaders(text []byte, record *produce.Record) error {
	if p.isNull(text) {
		return nil
	}
	pairs := p.betweenHeaders.Split(string(text), -1)
	for len(text) > 0 && len(pairs) > 0 && pairs[len(pairs)-1] == "" { // as Java's split does
		pairs = pairs[:len(pairs)-1]
	}
	for _, pair := range pairs {
		key, value, found := bytes.Cut([]byte(pair), p.afterHeaderKey)
		switch {
		case !found && !p.lenient:
			return MissingError("header key separator")
		case p.isNull(key):
			return fmt.Errorf("a header's key cannot be the null marker %q", p.null)
		}
		record.Headers = append(record.Headers, kafka.Header{Key: string(key), Value: p.orNull(value)})
	}
	return nil
}

func (p *lineParser) isNull(text []byte) bool { return p.null != nil && bytes.Equal(text, p.null) }

func (p *lineParser) orNull(text []byte) []byte {
	if p.isNull(text) {
		return nil
	}
	return text
}
