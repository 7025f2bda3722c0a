package features

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/suggest"
)

// This file is what Kafka 4.4 knows of its features. Brokers tell only numbers.

const (
	metadataVersion = "metadata.version"
	// oldestLevel and newestLevel are the levels of metadata.version that Kafka 4.4 runs in production.
	oldestLevel int16 = 7
	newestLevel int16 = 33
)

// metadataVersions are the names of the levels from oldestLevel on.
func metadataVersions() []string {
	return strings.Fields(`3.3-IV3 3.4-IV0 3.5-IV0 3.5-IV1 3.5-IV2 3.6-IV0 3.6-IV1 3.6-IV2
		3.7-IV0 3.7-IV1 3.7-IV2 3.7-IV3 3.7-IV4 3.8-IV0 3.9-IV0 4.0-IV0 4.0-IV1 4.0-IV2 4.0-IV3
		4.1-IV0 4.1-IV1 4.2-IV0 4.2-IV1 4.3-IV0 4.4-IV0 4.4-IV1 4.4-IV2 4.5-IV0`)
}

// versionName is empty for a level of metadata.version that Kafka 4.4 does not know.
func versionName(level int16) string {
	if names := metadataVersions(); level >= oldestLevel && int(level-oldestLevel) < len(names) {
		return names[level-oldestLevel]
	}
	return ""
}

// levelName is a number, but for metadata.version.
func levelName(feature string, level int16) string {
	if feature != metadataVersion {
		return output.Number(level)
	}
	return cmp.Or(versionName(level), "UNKNOWN "+output.Number(level))
}

// levelOf reads a name such as 4.0-IV2, or a release such as 4.0 or 4.0.1, which stands for its last level.
func levelOf(version string) (int16, error) {
	parts := strings.SplitN(strings.ToUpper(strings.TrimSpace(version)), ".", 3)
	wanted := strings.Join(parts[:min(len(parts), 2)], ".")
	names := metadataVersions()
	for i, name := range slices.Backward(names) {
		level := oldestLevel + int16(i)
		if name == wanted || strings.HasPrefix(name, wanted+"-") && level <= newestLevel {
			return level, nil
		}
	}
	//nolint:staticcheck // Java's words
	return 0, fmt.Errorf("Unknown metadata.version '%s'. Supported metadata.version are: %s",
		version, strings.Join(names, ", "))
}

// feature is one other than metadata.version.
type feature struct {
	name string
	// levels are those from 1 on.
	levels []featureLevel
}

// featureLevel has two levels of metadata.version: the one from which it is the default, and any that it requires.
type featureLevel struct{ defaultFrom, requires int16 }

func knownFeatures() []feature {
	return []feature{
		{"kraft.version", []featureLevel{{defaultFrom: 21}}},
		{"transaction.version", []featureLevel{{defaultFrom: 24}, {defaultFrom: 24}}},
		{"group.version", []featureLevel{{defaultFrom: 22}}},
		{"eligible.leader.replicas.version", []featureLevel{{defaultFrom: 26, requires: 23}}},
		{"share.version", []featureLevel{{defaultFrom: 28}, {defaultFrom: 31}}},
		{"streams.version", []featureLevel{{defaultFrom: 29}}},
	}
}

// setting is a feature at a level.
type setting struct {
	Feature string `json:"feature"`
	Level   int16  `json:"level"`
}

// settingsOf returns the default level of every feature at a level of metadata.version, which comes first.
func settingsOf(metadataLevel int16) []setting {
	settings := []setting{{Feature: metadataVersion, Level: metadataLevel}}
	for _, f := range knownFeatures() {
		s := setting{Feature: f.name}
		for _, level := range f.levels {
			if level.defaultFrom <= metadataLevel {
				s.Level++
			}
		}
		settings = append(settings, s)
	}
	return settings
}

func parseSetting(text string) (setting, error) {
	name, number, _ := strings.Cut(text, "=")
	level, err := strconv.ParseInt(strings.TrimSpace(number), 10, 16)
	if err != nil {
		return setting{}, fmt.Errorf("--feature %s is not a name and a level, such as group.version=1", text)
	}
	return setting{Feature: strings.TrimSpace(name), Level: int16(level)}, nil
}

// requirements returns the settings that s needs.
func (s setting) requirements() ([]setting, error) {
	if s.Feature == metadataVersion {
		if versionName(s.Level) == "" {
			return nil, fmt.Errorf("metadata.version has no level %d", s.Level)
		}
		return nil, nil
	}
	known := knownFeatures()
	at := slices.IndexFunc(known, func(f feature) bool { return f.name == s.Feature })
	switch {
	case at < 0:
		names := append(output.Map(known, func(f feature) string { return f.name }), metadataVersion)
		return nil, fmt.Errorf("there is no feature %q%s", s.Feature, suggest.Hint(s.Feature, names))
	case s.Level < 0 || int(s.Level) > len(known[at].levels):
		return nil, fmt.Errorf("%s has no level %d", s.Feature, s.Level)
	case s.Level == 0 || known[at].levels[s.Level-1].requires == 0:
		return nil, nil
	default:
		return []setting{{Feature: metadataVersion, Level: known[at].levels[s.Level-1].requires}}, nil
	}
}

func (s setting) String() string {
	if s.Feature == metadataVersion {
		return fmt.Sprintf("%s=%d (%s)", s.Feature, s.Level, versionName(s.Level))
	}
	return fmt.Sprintf("%s=%d", s.Feature, s.Level)
}
