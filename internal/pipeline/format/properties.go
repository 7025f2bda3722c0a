package format

import (
	"maps"
	"slices"

	"github.com/kgo-cli/kgo/internal/suggest"
)

// FormatterProperties returns the names of the default formatter's properties.
func FormatterProperties() []string {
	return []string{
		"print.timestamp", "print.partition", "print.offset", "print.delivery", "print.epoch", "print.headers",
		"print.key", "print.value", "key.separator", "line.separator", "headers.separator", "null.literal",
		"key.deserializer", "value.deserializer", "headers.deserializer",
	}
}

// ReaderProperties returns the names of the properties of [LineParser].
func ReaderProperties() []string {
	return []string{
		"parse.key", "key.separator", "parse.headers", "headers.delimiter", "headers.separator",
		"headers.key.separator", "null.marker", "ignore.error",
	}
}

// Misspelled returns a warning for each setting that is nearly one of the known ones. Any other is for another
// program, such as a formatter of the user's own.
func Misspelled(settings map[string]string, known []string) (warnings []string) {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		// Scripts share their settings between the two tools, and Kafka's serializers differ by little from these.
		isKafkas := slices.Contains(append(FormatterProperties(), ReaderProperties()...), key) ||
			key == "key.serializer" || key == "value.serializer"
		if hint := suggest.Hint(key, known); hint != "" && !isKafkas {
			warnings = append(warnings, "the property "+key+" is unknown and has no effect"+hint)
		}
	}
	return warnings
}
