package client

import (
	"io"
	"strings"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/security/auth"
	"github.com/kgo-cli/kgo/internal/textfile"
)

// maxPropertiesMiB leaves room for inline certificate chains.
const maxPropertiesMiB = 4

// Properties are Java client settings, such as "bootstrap.servers".
type Properties map[string]string

// ReadProperties parses a file of up to 4 MiB as java.util.Properties does. The text is UTF-8 unless a byte order mark
// says otherwise. Bytes that are not UTF-8 are kept, and [ConfigFromProperties] refuses them in a value that it uses.
func ReadProperties(file io.Reader) (Properties, error) {
	text, err := textfile.Read(file, maxPropertiesMiB)
	if err != nil {
		return nil, err
	}
	return props.Parse(text)
}

// ConfigFromProperties applies p to the defaults, and reads the stores that it names.
// Keys meant for other programs are ignored. A key that
// would change how the cluster is reached, and cannot be honoured, is an error that names it.
func ConfigFromProperties(p Properties) (Config, error) {
	r := props.NewReader(p)
	config := DefaultConfig(r.List("bootstrap.servers")...)
	config.BootstrapControllers = r.List("bootstrap.controllers")
	r.Only("metadata.recovery.strategy", "must be rebootstrap or none", "rebootstrap", "none")
	config.NoRebootstrap = strings.EqualFold(r.Get("metadata.recovery.strategy"), "none")
	r.Millis("metadata.recovery.rebootstrap.trigger.ms", &config.RebootstrapTrigger)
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

	readSecurity(r, p, &config)
	r.Only(providersKey, "a Go program must call Properties.Resolve first")
	return config, r.Err()
}

func readSecurity(r *props.Reader, p Properties, config *Config) {
	const protocolKey = "security.protocol"
	r.Only(protocolKey, "must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL",
		"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
	protocol := strings.ToUpper(r.Get(protocolKey))
	if strings.HasSuffix(protocol, "SSL") {
		r.Only(auth.HostnameCheckKey, "must be https, or empty to accept any host name", "https", "ldaps", "none")
		config.TLS = auth.TLS(r)
		config.SkipHostnameCheck = auth.SkipsHostnameCheck(p)
	}
	if strings.HasPrefix(protocol, "SASL_") {
		config.SASL = auth.SASL(r)
	}
}
