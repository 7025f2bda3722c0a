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
	"github.com/kgo-cli/kgo/internal/security/jaas"
	"github.com/kgo-cli/kgo/internal/textfile"
)

const providersKey = "config.providers"

// Resolve returns p with what a JVM would find outside it: the values of Kafka's three config providers, and the JAAS
// file and the truststore that KAFKA_OPTS names. os.Getenv fits getenv.
func (p Properties) Resolve(getenv func(string) string) (resolved Properties, err error) {
	r, resolved := props.NewReader(p), Properties{}
	aliases := r.List(providersKey)
	for _, key := range slices.Sorted(maps.Keys(p)) {
		if resolved[key] = p[key]; len(aliases) == 0 {
			continue
		}
		variable := regexp.MustCompile(`\$\{([^}:]*):(?:([^}]*):)?([^}]*)\}`)
		resolved[key] = variable.ReplaceAllStringFunc(p[key], func(text string) string {
			parts := variable.FindStringSubmatch(text)
			if !slices.Contains(aliases, parts[1]) {
				return text
			}
			value, err := provide(r, parts[1], parts[2], parts[3], getenv)
			if err != nil {
				r.Fail(key, fmt.Errorf("%s: %w", text, err))
			}
			return value
		})
	}
	delete(resolved, providersKey)
	return resolved, errors.Join(r.Err(), resolved.applyJVMFlags(getenv("KAFKA_OPTS")))
}

func provide(r *props.Reader, alias, path, name string, getenv func(string) string) (string, error) {
	prefix := providersKey + "." + alias + "."
	class := r.Get(prefix + "class")
	if allowed := r.List(prefix + "param.allowed.paths"); len(allowed) > 0 && !slices.ContainsFunc(allowed, func(root string) bool {
		below, err := filepath.Rel(root, path)
		return err == nil && filepath.IsLocal(below)
	}) {
		return "", errors.New("the path is outside the provider's allowed.paths")
	}
	value, err := "", error(nil)
	switch class[strings.LastIndexByte(class, '.')+1:] {
	case "EnvVarConfigProvider":
		if allowed, _ := regexp.MatchString("^(?:"+cmp.Or(r.Get(prefix+"param.allowlist.pattern"), ".*")+")$", name); !allowed {
			return "", errors.New("the name does not match the provider's allowlist.pattern")
		}
		value = getenv(name)
	case "FileConfigProvider":
		var file Properties
		file, err = textfile.Parse(path, maxPropertiesMiB, props.Parse)
		value = file[name]
	case "DirectoryConfigProvider":
		value, err = textfile.Parse(filepath.Join(path, filepath.Base(name)), maxPropertiesMiB, func(text []byte) (string, error) {
			return strings.TrimRight(string(text), "\r\n"), nil
		})
	default:
		return "", fmt.Errorf("%sclass must be Kafka's EnvVarConfigProvider, FileConfigProvider or DirectoryConfigProvider", prefix)
	}
	if err == nil && value == "" {
		err = errors.New("it is not set")
	}
	return value, err
}

func (p Properties) applyJVMFlags(flags string) error {
	system, r := map[string]string{}, props.NewReader(p)
	for flag := range strings.FieldsSeq(flags) {
		name, value, _ := strings.Cut(strings.Trim(flag, `"'`), "=")
		system[name] = strings.Trim(value, `"'`)
	}
	if store := system["-Djavax.net.ssl.trustStore"]; store != "" && !slices.ContainsFunc([]string{"ssl.truststore.location", "ssl.truststore.certificates", "ssl.ca.location"}, r.Has) {
		p["ssl.truststore.location"], p["ssl.truststore.password"] = store, system["-Djavax.net.ssl.trustStorePassword"]
	}
	path := strings.TrimPrefix(strings.TrimPrefix(system["-Djava.security.auth.login.config"], "="), "file:")
	if path == "" || r.Has(auth.JAASKey) || r.Has("sasl.username") || !strings.HasPrefix(strings.ToUpper(r.Get("security.protocol")), "SASL") {
		return nil
	}
	login, err := textfile.Parse(path, maxPropertiesMiB, func(text []byte) (jaas.Login, error) { return jaas.ParseFile(string(text)) })
	if err != nil {
		return fmt.Errorf("the JAAS file in KAFKA_OPTS: %w", err)
	}
	p[auth.JAASKey] = login.String()
	return nil
}
