package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"reflect"

	"github.com/segmentio/kafka-go/protocol"
)

// kafkaGoRequest adapts a message of kafka-go's protocol package.
type kafkaGoRequest struct{ protocol.Message }

func (r kafkaGoRequest) Versions() (oldest, newest int16) {
	return max(r.ApiKey().MinVersion(), neededVersion(r.Message)), r.ApiKey().MaxVersion()
}

func (r kafkaGoRequest) HasResponse() bool {
	optional, ok := r.Message.(interface{ HasResponse() bool })
	return !ok || optional.HasResponse()
}

func (r kafkaGoRequest) Encode(out *Frames, header Header) error {
	if err := checkStrings(Name(r.ApiKey()), reflect.ValueOf(r.Message)); err != nil {
		return err
	}
	if prepared, ok := r.Message.(protocol.PreparedMessage); ok {
		prepared.Prepare(header.Version)
	}
	return protocol.WriteRequest(out, header.Version, header.CorrelationID, header.ClientID, r.Message)
}

func (kafkaGoRequest) Buffer(size int) []byte { return make([]byte, size) }

func (r kafkaGoRequest) Decode(reply []byte, version int16) (protocol.Message, error) {
	// kafka-go tells which type answers a request only by decoding one, and does so even from no bytes.
	blank, err := r.readResponse(nil, version)
	if blank == nil {
		return nil, err
	}
	if err := checkLengths(reply, reflect.TypeOf(blank).Elem(), version); err != nil {
		return nil, err
	}
	response, err := r.readResponse(reply, version)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return response, nil
}

func (r kafkaGoRequest) readResponse(reply []byte, version int16) (protocol.Message, error) {
	var sizeAndID [8]byte
	binary.BigEndian.PutUint32(sizeAndID[:], uint32(len(reply)+4))
	frame := io.MultiReader(bytes.NewReader(sizeAndID[:]), bytes.NewReader(reply))
	_, response, err := protocol.ReadResponse(frame, r.ApiKey(), version)
	return response, err
}
