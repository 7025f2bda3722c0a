package contextfile

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/pkg/client"
)

// WithAbsolutePaths returns p with each relative path joined to base: those of stores and other files, those in JAAS
// options, and those that config providers read.
func WithAbsolutePaths(p client.Properties, base string) (client.Properties, error) {
	base, err := filepath.Abs(base)
	if err != nil {
		return nil, err
	}
	from := folder(base)
	providers := props.NewReader(p).List("config.providers")
	absolute := client.Properties{}
	for key, value := range p {
		absolute[key] = from.inPlaceholders(from.inProperty(key, value), providers)
	}
	return absolute, nil
}

// folder is where relative paths start.
type folder string

func (f folder) join(path string) string {
	trimmed := strings.TrimSpace(path)
	if trimmed == "" || filepath.IsAbs(trimmed) || strings.HasPrefix(trimmed, "${") {
		return path
	}
	return filepath.ToSlash(filepath.Join(string(f), trimmed)) // A backslash would be an escape in JAAS.
}

func (f folder) inProperty(key, value string) string {
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(key, suffix) }
	switch {
	case key == "ssl.ca.location" && strings.TrimSpace(value) == "probe": // librdkafka's word for the system's roots
		return value
	case slices.ContainsFunc([]string{".location", ".file", ".keytab"}, hasSuffix):
		return f.join(value)
	case hasSuffix(".param.allowed.paths"):
		paths := strings.Split(value, ",")
		for i, path := range paths {
			paths[i] = f.join(path)
		}
		return strings.Join(paths, ",")
	case hasSuffix(".url") && strings.HasPrefix(value, "file:"):
		return "file:" + f.join(strings.TrimPrefix(value, "file:"))
	case hasSuffix("sasl.jaas.config"):
		return f.inJAAS(value)
	default:
		return value
	}
}

// inJAAS matches every option, so that the text of a password is never taken for one.
func (f folder) inJAAS(login string) string {
	option := regexp.MustCompile(`([\w.]+)(\s*=\s*)("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s;"']+)`)
	return option.ReplaceAllStringFunc(login, func(text string) string {
		parts := option.FindStringSubmatch(text)
		name, equals, value := parts[1], parts[2], parts[3]
		if name != "keyTab" && name != "ticketCache" && !strings.HasSuffix(name, ".location") {
			return text
		}
		quote := `"`
		if value[0] == '"' || value[0] == '\'' {
			quote = value[:1]
			value = value[1 : len(value)-1]
		}
		const scheme = "file:"
		if f.join(value) == value || strings.HasPrefix(strings.ToLower(value), scheme) {
			return text
		}
		escaped := strings.ReplaceAll(filepath.ToSlash(string(f)), quote, `\`+quote)
		return name + equals + quote + folder(escaped).join(value) + quote
	})
}

// inPlaceholders changes the path of each ${provider:path:key}.
func (f folder) inPlaceholders(value string, providers []string) string {
	if len(providers) == 0 || !strings.Contains(value, "${") {
		return value
	}
	placeholder := regexp.MustCompile(`\$\{([^}:]*):([^}]*):([^}]*)\}`)
	return placeholder.ReplaceAllStringFunc(value, func(text string) string {
		parts := placeholder.FindStringSubmatch(text)
		if !slices.Contains(providers, parts[1]) {
			return text
		}
		return "${" + parts[1] + ":" + f.join(parts[2]) + ":" + parts[3] + "}"
	})
}
