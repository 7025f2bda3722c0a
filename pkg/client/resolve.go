package client

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/security/auth"
	"github.com/kgo-cli/kgo/internal/textfile"
)

const providersKey = "config.providers"

// Resolve returns p with what a JVM would find outside it: the values of Kafka's three config providers, the JAAS file
// and the truststore that KAFKA_OPTS names, and the proxies for an OAuth token endpoint. os.Getenv fits getenv.
func (p Properties) Resolve(getenv func(string) string) (resolved Properties, err error) {
	r := props.NewReader(p)
	resolved = Properties{}
	maps.Copy(resolved, p)
	delete(resolved, providersKey)
	if r.Has(providersKey) {
		variable := regexp.MustCompile(`\$\{([^}:]*):(?:([^}]*):)?([^}]*)\}`)
		for _, key := range slices.Sorted(maps.Keys(resolved)) {
			resolved[key] = variable.ReplaceAllStringFunc(p[key], func(text string) string {
				parts := variable.FindStringSubmatch(text)
				if !slices.Contains(r.List(providersKey), parts[1]) {
					return text
				}
				value, err := provide(r, parts[1], parts[2], parts[3], getenv)
				if err != nil {
					r.Fail(key, fmt.Errorf("%s: %w", text, err))
				}
				return value
			})
		}
	}
	err = auth.AddFromEnvironment(resolved, getenv)
	return resolved, errors.Join(r.Err(), err)
}

// provide gives the value of ${alias:path:name}.
func provide(r *props.Reader, alias, path, name string, getenv func(string) string) (value string, err error) {
	prefix := providersKey + "." + alias + "."
	if !isAllowed(path, r.List(prefix+"param.allowed.paths")) {
		return "", errors.New("the path is outside the provider's allowed.paths")
	}
	class := r.Get(prefix + "class")
	switch class[strings.LastIndexByte(class, '.')+1:] {
	case "EnvVarConfigProvider":
		pattern := cmp.Or(r.Get(prefix+"param.allowlist.pattern"), ".*")
		if allowed, _ := regexp.MatchString("^(?:"+pattern+")$", name); !allowed {
			return "", errors.New("the name does not match the provider's allowlist.pattern")
		}
		value = getenv(name)
	case "FileConfigProvider":
		var file Properties
		file, err = textfile.Parse(path, maxPropertiesMiB, props.Parse)
		value = file[name]
	case "DirectoryConfigProvider":
		trim := func(text []byte) (string, error) { return strings.TrimRight(string(text), "\r\n"), nil }
		value, err = textfile.Parse(filepath.Join(path, filepath.Base(name)), maxPropertiesMiB, trim)
	default:
		return "", fmt.Errorf(
			"%sclass must be Kafka's EnvVarConfigProvider, FileConfigProvider or DirectoryConfigProvider", prefix)
	}
	if err == nil && value == "" {
		err = errors.New("it is not set")
	}
	return value, err
}

// isAllowed reports whether path is below one of the roots. With no roots, any path is allowed.
func isAllowed(path string, roots []string) bool {
	return len(roots) == 0 || slices.ContainsFunc(roots, func(root string) bool {
		below, err := filepath.Rel(root, path)
		return err == nil && filepath.IsLocal(below)
	})
}
