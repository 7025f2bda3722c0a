package wire

import (
	"context"
	"fmt"
	"net"
	"reflect"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Kmsg adapts a request whose source in the table of messages is kmsg.
type Kmsg struct {
	Request kmsg.Request
	// MinVersion is the first version that has every field that the request relies on.
	MinVersion int16
	// MaxVersion, if above 0, is the last version that means what the sender means.
	MaxVersion int16
}

type kmsgResponse struct{ kmsg.Response }

func (r kmsgResponse) ApiKey() protocol.ApiKey { return protocol.ApiKey(r.Key()) }

// CallKmsg sends request and returns the reply as R, which must be its kind of response.
func CallKmsg[R kmsg.Response](ctx context.Context, via kafka.RoundTripper, to net.Addr, request Kmsg) (R, error) {
	reply, err := Call[kmsgResponse](ctx, via, to, request)
	typed, _ := reply.Response.(R)
	return typed, err
}

// ApiKey implements Request.
func (k Kmsg) ApiKey() protocol.ApiKey { return protocol.ApiKey(k.Request.Key()) }

// Versions implements Request.
func (k Kmsg) Versions() (oldest, newest int16) {
	oldest, newest = Versions(k.ApiKey())
	if k.MaxVersion > 0 {
		newest = min(newest, k.MaxVersion)
	}
	return max(oldest, k.MinVersion, neededVersion(k.Request)), newest
}

// HasResponse implements Request.
func (Kmsg) HasResponse() bool { return true }

// Encode implements Request. It sets the request's version, so a request goes to one broker at a time.
func (k Kmsg) Encode(out *Frames, header Header) error {
	if api, _ := Lookup(k.ApiKey()); api.Source != FromKmsg {
		return fmt.Errorf("the table of messages does not take %s from kmsg", Name(k.ApiKey()))
	}
	if err := checkStrings(Name(k.ApiKey()), reflect.ValueOf(k.Request)); err != nil {
		return err
	}
	k.Request.SetVersion(header.Version)
	start := out.beginFlexible(k.ApiKey(), header, k.Request.IsFlexible())
	out.fields = k.Request.AppendTo(out.fields)
	out.end(start)
	return nil
}

// Buffer implements Request.
func (Kmsg) Buffer(size int) []byte { return make([]byte, size) }

// Decode implements Request.
func (k Kmsg) Decode(reply []byte, version int16) (protocol.Message, error) {
	response := kmsg.ResponseForKey(k.Request.Key())
	response.SetVersion(version)
	r := reader{rest: reply}
	if k.ApiKey() == protocol.ApiVersions {
		// Its header has no tags in any version, and a broker refuses a version that is too new in version 0.
		if peek := r; kafka.Error(peek.int16()) == kafka.UnsupportedVersion {
			return kmsgResponse{&kmsg.ApiVersionsResponse{ErrorCode: int16(kafka.UnsupportedVersion)}}, nil
		}
	} else if response.IsFlexible() {
		r.skipTags()
	}
	if r.failed || response.ReadFrom(r.rest) != nil {
		return nil, ErrMalformed
	}
	return kmsgResponse{response}, nil
}

// Text is the value of one of kmsg's nullable strings, empty for null.
func Text(nullable *string) string {
	if nullable == nil {
		return ""
	}
	return *nullable
}

// Nullable is null for an empty text.
func Nullable(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
