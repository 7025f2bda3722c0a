package perf

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// producerWith returns a producer's settings with some properties on top of those of the command.
func (s *session) producerWith(ctx context.Context, defaults, onTop client.Properties) (produce.Config, error) {
	clientOf := func(config *produce.Config) *client.Config { return &config.Client }
	return connect.Configure(ctx, s.cluster, defaults, overlaid(produce.ConfigFromProperties, onTop), clientOf)
}

// consumerWith is producerWith for a consumer.
func (s *session) consumerWith(ctx context.Context, defaults, onTop client.Properties) (consume.Config, error) {
	clientOf := func(config *consume.Config) *client.Config { return &config.Client }
	return connect.Configure(ctx, s.cluster, defaults, overlaid(consume.ConfigFromProperties, onTop), clientOf)
}

// parser makes a kind of client's config.
type parser[C any] = func(client.Properties) (C, error)

func overlaid[C any](parse parser[C], onTop client.Properties) parser[C] {
	return func(properties client.Properties) (C, error) { return parse(joined(properties, onTop)) }
}

// joined has the later value of a key that several have.
func joined(all ...client.Properties) client.Properties {
	total := client.Properties{}
	for _, properties := range all {
		maps.Copy(total, properties)
	}
	return total
}

// takes reports whether a kind of client makes anything of a key. Clients pass over keys that they do not know,
// so it offers one a value that it must either refuse or keep.
func takes[C any](parse parser[C], key string) bool {
	const nonsense = "kgo-nonsense"
	offered := client.Properties{"bootstrap.servers": "localhost:9092", key: nonsense}
	if level := regexp.MustCompile(`^compression\.(gzip|lz4|zstd)\.level$`).FindStringSubmatch(key); level != nil {
		offered["compression.type"] = level[1] // Only the codec in use has its level read.
	}
	config, err := parse(offered)
	if err != nil {
		return strings.Contains(err.Error(), key)
	}
	return strings.Contains(fmt.Sprintf("%+v", config), nonsense)
}

func isSecurityKey(key string) bool {
	return regexp.MustCompile(`(?i)^\s*(sasl|ssl)\.|password|secret|token|auth|credential`).MatchString(key)
}

// isConnectionKey is true of a property that says where a cluster is, or how to get in.
func isConnectionKey(key string) bool {
	return isSecurityKey(key) ||
		regexp.MustCompile(`^(bootstrap\.|metadata\.broker\.list|security\.|config\.providers)`).MatchString(key)
}
