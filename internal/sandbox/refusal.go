package sandbox

import (
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
)

// refusal is an error as a reply carries it.
func refusal(code kafka.Error, format string, args ...any) error {
	return &client.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func codeAndMessage(err error) (code int16, message *string) {
	if err == nil {
		return 0, nil
	}
	known, ok := errors.AsType[kafka.Error](err)
	if !ok {
		known = kafka.Unknown
	}
	return int16(known), new(err.Error())
}
