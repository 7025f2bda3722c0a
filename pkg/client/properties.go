package client

import (
	"io"

	"github.com/magiconair/properties"

	"github.com/kgo-cli/kgo/internal/props"
	"github.com/kgo-cli/kgo/internal/textfile"
)

// maxPropertiesMiB leaves room for inline certificate chains.
const maxPropertiesMiB = 4

// Properties are Java client settings, such as "bootstrap.servers".
type Properties map[string]string

// ReadProperties parses a Java properties file of up to 4 MiB. The text is UTF-8 unless a byte order mark
// says otherwise.
func ReadProperties(file io.Reader) (Properties, error) {
	text, err := textfile.Read(file, maxPropertiesMiB)
	if err != nil {
		return nil, err
	}
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	parsed, err := loader.LoadBytes(text)
	if err != nil {
		return nil, err
	}
	return parsed.Map(), nil
}

// ConfigFromProperties applies p to the defaults. Keys meant for other programs are ignored. A key that
// would change how the cluster is reached, and cannot be honoured, is an error that names it.
func ConfigFromProperties(p Properties) (Config, error) {
	r := props.NewReader(p)
	config := DefaultConfig(r.List("bootstrap.servers")...)
	r.String("client.id", &config.ClientID)
	r.Millis("socket.connection.setup.timeout.ms", &config.DialTimeout)
	r.Millis("request.timeout.ms", &config.RequestTimeout)
	config.APITimeout = max(config.APITimeout, config.RequestTimeout)
	r.Millis("default.api.timeout.ms", &config.APITimeout)
	if r.Get("connections.max.idle.ms") == "-1" {
		config.MaxIdle = 0
	} else {
		r.Millis("connections.max.idle.ms", &config.MaxIdle)
	}
	r.Millis("metadata.max.age.ms", &config.MetadataMaxAge)
	r.Int("retries", &config.Retries, 0)
	r.Millis("retry.backoff.ms", &config.RetryBackoff)
	r.Millis("retry.backoff.max.ms", &config.RetryBackoffMax)
	r.Millis("reconnect.backoff.ms", &config.ReconnectBackoff)
	r.Millis("reconnect.backoff.max.ms", &config.ReconnectBackoffMax)
	r.Int("send.buffer.bytes", &config.SendBuffer, -1)
	r.Int("receive.buffer.bytes", &config.ReceiveBuffer, -1)

	r.Only("security.protocol", "only PLAINTEXT is supported", "PLAINTEXT")
	r.Only("config.providers", "config providers are not supported; write the values into the file")
	r.Only("bootstrap.controllers", "kgo talks to brokers; use bootstrap.servers")
	return config, r.Err()
}
