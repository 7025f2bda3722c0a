package client

import (
	"context"
	"fmt"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// Capabilities is what a broker said of itself when a connection to it was opened.
type Capabilities struct {
	versions map[protocol.ApiKey]versionRange
	features map[string]int16
}

type versionRange struct{ oldest, newest int16 }

// MaxVersion is the newest version of an API that the broker serves, or -1 if it lacks the API.
func (c Capabilities) MaxVersion(key protocol.ApiKey) int16 {
	if versions, served := c.versions[key]; served {
		return versions.newest
	}
	return -1
}

// Feature is the finalized level of a feature such as "transaction.version", or 0 if the cluster does not have it.
func (c Capabilities) Feature(name string) int16 { return c.features[name] }

// Capabilities returns those of the connection's broker.
func (c *Conn) Capabilities() Capabilities { return c.capabilities }

// Capabilities returns those of the broker that a route leads to. It sends nothing if it is connected already.
func (c *Client) Capabilities(ctx context.Context, of Route) (Capabilities, error) {
	conn, err := c.sharedConnTo(ctx, of)
	if err != nil {
		return Capabilities{}, err
	}
	return conn.capabilities, nil
}

// negotiate asks for the broker's versions in the newest ApiVersions that it takes.
func (c *Conn) negotiate(ctx context.Context) error {
	_, newest := wire.Versions(protocol.ApiVersions)
	const firstWithFeatures = 3
	var err error
	for _, version := range []int16{newest, firstWithFeatures, 0} {
		var reply *kmsg.ApiVersionsResponse
		reply, err = c.askVersions(ctx, version)
		if err != nil {
			return err
		}
		err = ErrorFor(reply.ErrorCode, "")
		if err == nil {
			c.capabilities = capabilitiesOf(reply)
			c.served.Store(1) // The handshake counts once, however many versions were tried.
			return nil
		}
	}
	return fmt.Errorf("broker at %s: %w", c.address, err)
}

func (c *Conn) askVersions(ctx context.Context, version int16) (*kmsg.ApiVersionsResponse, error) {
	c.capabilities.versions = map[protocol.ApiKey]versionRange{protocol.ApiVersions: {newest: version}}
	return wire.CallKmsg[*kmsg.ApiVersionsResponse](ctx, onlyTo{c}, nil, wire.APIVersionsRequest())
}

func capabilitiesOf(reply *kmsg.ApiVersionsResponse) Capabilities {
	capabilities := Capabilities{
		versions: make(map[protocol.ApiKey]versionRange, len(reply.ApiKeys)),
		features: make(map[string]int16, len(reply.FinalizedFeatures)),
	}
	for _, api := range reply.ApiKeys {
		versions := versionRange{oldest: api.MinVersion, newest: api.MaxVersion}
		capabilities.versions[protocol.ApiKey(api.ApiKey)] = versions
	}
	for _, feature := range reply.FinalizedFeatures {
		capabilities.features[feature.Name] = feature.MaxVersionLevel
	}
	return capabilities
}

// versionFor picks the newest version that both sides speak.
func (c *Conn) versionFor(request wire.Request) (int16, error) {
	oldest, newest := request.Versions()
	broker, known := c.capabilities.versions[request.ApiKey()]
	version := min(newest, broker.newest)
	if known && version >= max(oldest, broker.oldest) {
		return version, nil
	}
	name := wire.Name(request.ApiKey())
	message := fmt.Sprintf("the broker at %s does not support %s requests", c.address, name)
	if known {
		message = fmt.Sprintf("the broker at %s supports %s v%d to v%d, but v%d to v%d is needed",
			c.address, name, broker.oldest, broker.newest, oldest, newest)
	}
	if release := wire.FirstRelease(request.ApiKey(), oldest); release != "" {
		message = "this needs Kafka " + release + " or later: " + message
	}
	return 0, unsupported(message)
}
