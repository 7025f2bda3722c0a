package units

import (
	"slices"
	"strconv"
	"strings"
)

// unitsOf tells from its name what a Kafka setting, property or quota counts. It is nil for most.
func unitsOf(key string) []unit {
	endsWith := func(suffix string) bool { return strings.HasSuffix(key, suffix) }
	sizeEndings := []string{
		".bytes", "_byte_rate", ".bytes.per.second", ".throttled.rate",
		"batch.size", "buffer.size", "request.size", "buffer.memory",
	}
	switch {
	case endsWith(".ms"):
		return timeUnits()
	case slices.ContainsFunc(sizeEndings, endsWith):
		return sizeUnits()
	default:
		return nil
	}
}

// Expand turns a setting's value such as 7d into the plain number that Kafka takes. Any other value is returned as
// it is, for its reader to judge.
func Expand(key, value string) string {
	known := unitsOf(key)
	if known == nil || !hasUnit(value) {
		return value
	}
	if n, ok := parse(value, known); ok {
		return strconv.FormatInt(n, 10)
	}
	return value
}

// Explain adds to a setting's value its form with a unit, where that is easier to read: 604800000 (7d).
func Explain(key, value string) string {
	known := unitsOf(key)
	n, err := strconv.ParseInt(value, 10, 64)
	if known == nil || err != nil {
		return value
	}
	if short := format(n, known); len(short) < len(value) {
		return value + " (" + short + ")"
	}
	return value
}
