package auth

import (
	"net/http"

	"github.com/kgo-cli/kgo/internal/java/props"
)

// EndpointTransport lets a test see which proxy is chosen for a host, without dialing it.
func EndpointTransport(properties map[string]string) (*http.Transport, error) {
	return endpointTransport("", props.NewReader(properties), nil)
}
