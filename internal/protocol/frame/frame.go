// Package frame reads and writes whole requests and replies as a broker sees them, each with its size in front.
package frame

import (
	"encoding/binary"
	"errors"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var errUnknownKey = errors.New("the API key is unknown")

// Request is a request with its header.
type Request struct {
	CorrelationID int32
	ClientID      *string
	Body          kmsg.Request
}

// ParseRequest reads a request.
func ParseRequest(whole []byte) (Request, error) {
	in := kbin.Reader{Src: whole}
	in.Int32()
	key, version := in.Int16(), in.Int16()
	request := Request{in.Int32(), in.NullableString(), kmsg.RequestForKey(key)}
	if request.Body == nil {
		return request, errUnknownKey
	}
	if request.Body.SetVersion(version); request.Body.IsFlexible() {
		kmsg.SkipTags(&in)
	}
	return request, request.Body.ReadFrom(in.Src)
}

// Bytes writes the request.
func (r Request) Bytes() []byte {
	out := kbin.AppendInt16(make([]byte, 4), r.Body.Key())
	out = kbin.AppendInt16(out, r.Body.GetVersion())
	out = kbin.AppendInt32(out, r.CorrelationID)
	out = kbin.AppendNullableString(out, r.ClientID)
	if r.Body.IsFlexible() {
		out = append(out, 0)
	}
	return sized(r.Body.AppendTo(out))
}

// ReplyID is a reply's correlation id.
func ReplyID(whole []byte) int32 { return int32(binary.BigEndian.Uint32(whole[4:])) }

// ParseReply reads the reply to request.
func ParseReply(whole []byte, request kmsg.Request) (kmsg.Response, error) {
	in, reply := kbin.Reader{Src: whole[8:]}, request.ResponseKind()
	// A broker refuses an ApiVersions that is too new for it in version 0.
	if reply.Key() == kmsg.ApiVersions.Int16() && len(in.Src) >= 2 && binary.BigEndian.Uint16(in.Src) != 0 {
		reply.SetVersion(0)
	}
	if hasTaggedHeader(reply) {
		kmsg.SkipTags(&in)
	}
	return reply, reply.ReadFrom(in.Src)
}

// ReplyBytes writes a reply.
func ReplyBytes(correlationID int32, reply kmsg.Response) []byte {
	out := kbin.AppendInt32(make([]byte, 4), correlationID)
	if hasTaggedHeader(reply) {
		out = append(out, 0)
	}
	return sized(reply.AppendTo(out))
}

func hasTaggedHeader(reply kmsg.Response) bool {
	return reply.IsFlexible() && reply.Key() != kmsg.ApiVersions.Int16()
}

func sized(whole []byte) []byte {
	binary.BigEndian.PutUint32(whole, uint32(len(whole)-4))
	return whole
}
