package auth

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/security/jaas"
	"github.com/kgo-cli/kgo/internal/textfile"
)

const (
	truststoreFlag = "javax.net.ssl.trustStore"
	maxJAASMiB     = 4
)

// SystemProperties returns the -Dname=value flags in KAFKA_OPTS.
func SystemProperties(getenv func(string) string) map[string]string {
	system := map[string]string{}
	for word := range strings.FieldsSeq(getenv("KAFKA_OPTS")) {
		if flag, ok := strings.CutPrefix(strings.Trim(word, `"'`), "-D"); ok {
			name, value, _ := strings.Cut(flag, "=")
			system[name] = strings.Trim(value, `"'`)
		}
	}
	return system
}

// AddFromEnvironment fills in what the properties leave to a JVM: the truststore, the JAAS file and the proxies.
func AddFromEnvironment(properties map[string]string, getenv func(string) string) error {
	system := SystemProperties(getenv)
	r := props.NewReader(properties)
	if system[truststoreFlag] != "" && !hasTruststore(r) {
		properties["ssl.truststore.location"] = system[truststoreFlag]
		properties["ssl.truststore.password"] = system[truststoreFlag+"Password"]
	}
	if !strings.HasPrefix(strings.ToUpper(r.Get("security.protocol")), "SASL") {
		return nil
	}
	if mechanismName(r) == "OAUTHBEARER" {
		for key, value := range endpointDefaults(system, getenv) {
			if value != "" && !r.Has(key) {
				properties[key] = value
			}
		}
	}

	// A second = tells Java to read no other JAAS file, and the path may be a URL.
	path := strings.TrimPrefix(strings.TrimPrefix(system["java.security.auth.login.config"], "="), "file:")
	if path == "" || r.Has(JAASKey) || r.Has("sasl.username") {
		return nil
	}
	parse := func(text []byte) (jaas.Login, error) { return jaas.ParseFile(string(text)) }
	login, err := textfile.Parse(path, maxJAASMiB, parse)
	if err != nil {
		return fmt.Errorf("the JAAS file in KAFKA_OPTS: %w", err)
	}
	properties[JAASKey] = login.String()
	return nil
}

func hasTruststore(r *props.Reader) bool {
	keys := []string{"ssl.truststore.location", "ssl.truststore.certificates", "ssl.ca.location", "ssl.ca.pem"}
	return slices.ContainsFunc(keys, r.Has)
}
