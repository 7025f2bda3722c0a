package registry

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/kgo-cli/kgo/internal/security/auth"
)

// The kinds of failure. Package schema says what they mean.
var (
	ErrUnavailable  = errors.New("the schema registry is not available")
	ErrNotFound     = errors.New("not found in the schema registry")
	ErrIncompatible = errors.New("the schema is not compatible with the subject's earlier ones")

	errNoSchema = errors.New("its answer holds no schema; is that the address of a schema registry?")
)

// refusal is a registry's answer to a request that it understood.
type refusal struct{ *sr.ResponseError }

// refusalIn returns nil for an error that says nothing of the subject or schema. That includes a plain 404, which is
// what any server says of a wrong path.
func refusalIn(err error) error {
	reply, ok := errors.AsType[*sr.ResponseError](err)
	if !ok {
		return nil
	}
	switch reply.StatusCode {
	case http.StatusConflict, http.StatusUnprocessableEntity, http.StatusRequestEntityTooLarge:
		return refusal{reply}
	case http.StatusBadRequest, http.StatusNotFound:
		if reply.ErrorCode > 1000 {
			return refusal{reply}
		}
	}
	return nil
}

func (r refusal) Error() string {
	if r.Unwrap() == nil {
		return "the schema registry refuses: " + r.message()
	}
	return r.Unwrap().Error() + ": " + r.message()
}

func (r refusal) message() string {
	return fmt.Sprintf("%.2000s", strings.Join(strings.Fields(r.Message), " "))
}

func (r refusal) Unwrap() error {
	switch r.StatusCode {
	case http.StatusNotFound:
		return ErrNotFound
	case http.StatusConflict:
		return ErrIncompatible
	}
	return nil
}

// hasCode reports whether err is a refusal with that code.
func hasCode(err error, code *sr.Error) bool {
	r, ok := errors.AsType[refusal](err)
	return ok && r.ErrorCode == code.Code
}

// hasNoRoute is true if the server does not know the request's path, which older registries say of newer requests.
func hasNoRoute(err error) bool {
	reply, ok := errors.AsType[*sr.ResponseError](err)
	return ok && refusalIn(err) == nil &&
		(reply.StatusCode == http.StatusNotFound || reply.StatusCode == http.StatusMethodNotAllowed)
}

// isPassing is false for what waiting will not mend, such as a password or a certificate.
func isPassing(err error) bool {
	if reply, ok := errors.AsType[*sr.ResponseError](err); ok {
		status := reply.StatusCode
		return status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	}
	if socket, ok := errors.AsType[*net.OpError](err); ok {
		return socket.Op != "remote error" // That is an alert of TLS.
	}
	request, ok := errors.AsType[*url.Error](err)
	return ok && request.Timeout() || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, auth.ErrUnavailable)
}

// explain quotes nothing but a registry's own message, since other servers repeat the request with its credentials.
func explain(err error) string {
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err.Error()
	}
	reply, ok := errors.AsType[*sr.ResponseError](err)
	if !ok {
		return err.Error()
	}
	status := fmt.Sprintf("it answers %d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
	switch {
	case reply.StatusCode == http.StatusUnauthorized:
		return status + "; check basic.auth.user.info, or the bearer.auth properties"
	case reply.StatusCode == http.StatusNotFound:
		return status + "; is that the address of a schema registry, with its whole path?"
	case len(reply.Raw) > 0 && reply.Message != "":
		return status + ": " + refusal{reply}.message()
	}
	return status
}
