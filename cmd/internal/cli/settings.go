package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/kgo-cli/kgo/internal/units"
	"github.com/kgo-cli/kgo/pkg/client"
)

// ReadSettings reads a properties file, if path is not empty, and then the key=value pairs of the named flag.
// Values with units become plain numbers.
func ReadSettings(path, flag string, pairs []string) (client.Properties, error) {
	settings := client.Properties{}
	if path != "" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		settings, err = client.ReadProperties(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	for i, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		key = strings.TrimSpace(key)
		if !ok || key == "" { // Not quoted: it may be the rest of a password.
			return nil, Misusef("value %d of --%s is not key=value", i+1, flag)
		}
		settings[key] = value
	}
	for key, value := range settings {
		settings[key] = units.Expand(key, value)
	}
	return settings, nil
}

// Keys reads a flag's lists of settings to delete. A broker would take key=value for a key that is not set, and
// report success.
func Keys(flag string, lists []string) ([]string, error) {
	keys := Words(strings.Join(lists, ","))
	for _, key := range keys {
		if name, _, hasValue := strings.Cut(key, "="); hasValue {
			return nil, Misusef("--%s takes keys alone, but %s has a value", flag, name)
		}
	}
	return keys, nil
}
