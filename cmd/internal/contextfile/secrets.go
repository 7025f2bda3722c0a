package contextfile

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Hidden stands for a value that may be a secret.
const Hidden = "[hidden]"

// WithoutSecrets returns the properties that may be shown. A value is hidden unless its key is of a kind known to be
// harmless, since files carry the keys of other programs too.
func (c Context) WithoutSecrets() client.Properties {
	providers := props.NewReader(c.Properties).List("config.providers")
	shown := client.Properties{}
	for key, value := range c.Properties {
		word := strings.ToLower(key[strings.LastIndexByte(key, '.')+1:])
		switch {
		case !isKey(key): // The rest of a secret whose line was broken is read as a key.
			shown[Hidden] = Hidden
		case value == "" || isPlaceholder(value, providers):
			shown[key] = value
		case word == "url" || word == "uri":
			shown[key] = withoutCredentials(value)
		case isHarmless(word) && !strings.ContainsAny(value, "@="):
			shown[key] = value
		default:
			shown[key] = Hidden
		}
	}
	return shown
}

// isKey is true for what looks like the name of a property.
func isKey(key string) bool {
	isOdd := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("._-", c)
	}
	return !strings.ContainsFunc(key, isOdd) && (strings.Contains(key, ".") || isHarmless(key))
}

// isHarmless takes the last word of a key.
func isHarmless(word string) bool {
	return slices.Contains(strings.Fields(`
		servers controllers list protocol protocols mechanism mechanisms username id rack name class providers paths
		location file keytab type algorithm suites scope source lookup strategy level reset
		ms bytes size memory records connection acks retries idempotence commit topics`), word)
}

// isPlaceholder is true for a value that only says where a config provider finds the secret.
func isPlaceholder(value string, providers []string) bool {
	inside, begins := strings.CutPrefix(strings.TrimSpace(value), "${")
	provider, _, _ := strings.Cut(inside, ":")
	return begins && strings.Index(inside, "}") == len(inside)-1 && slices.Contains(providers, provider)
}

func withoutCredentials(address string) string {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.RawQuery != "" || strings.Contains(address, "@") {
		return Hidden
	}
	return address
}
