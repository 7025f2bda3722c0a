// Package javatime reads and writes times as Kafka's tools do.
package javatime

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// ParseTime reads a time such as 2026-01-31T12:00:00.000+01:00. Without a zone it is UTC. Leading zeros, the fraction,
// the seconds or the whole time of day may be left out.
func ParseTime(text string) (time.Time, error) { return parseTime(text, text) }

// ParseDateTime is [ParseTime] for the flags of Kafka's tools, such as --to-datetime. These read what follows the point
// as a number of milliseconds, so that .5 is 5 ms.
func ParseDateTime(text string) (time.Time, error) {
	padded := regexp.MustCompile(`\.\d+`).ReplaceAllStringFunc(text, func(fraction string) string {
		return fmt.Sprintf(".%03s", fraction[1:])
	})
	return parseTime(padded, text)
}

func parseTime(text, typed string) (time.Time, error) {
	normal := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, clock := range []string{"T15:4:5", "T15:4", ""} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if parsed, err := time.Parse("2006-1-2"+clock+zone, normal); err == nil {
				return parsed, nil
			}
		}
	}
	const example = "2026-01-31T12:00:00, which may end in a zone such as +01:00"
	return time.Time{}, fmt.Errorf("%q is not a time such as %s", typed, example)
}

// ParseDuration reads ISO 8601's days, hours, minutes and seconds, such as P1DT12H.
func ParseDuration(text string) (time.Duration, error) {
	pattern := regexp.MustCompile(`^\+?P(?:(\d+)D)?(?:T((?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d*)?S)?))?$`)
	parts := pattern.FindStringSubmatch(strings.Replace(strings.ToUpper(strings.TrimSpace(text)), ",", ".", 1))
	if parts == nil || parts[1]+parts[2] == "" {
		return 0, fmt.Errorf("%q is not a duration such as PT30M or P1DT12H", text)
	}
	const century = 100 * 365 * 24 * time.Hour
	daysAsHours, daysErr := time.ParseDuration("0" + parts[1] + "h")
	clock, clockErr := time.ParseDuration("0s" + strings.ToLower(parts[2]))
	if daysErr != nil || clockErr != nil || daysAsHours > century/24 || clock > century {
		return 0, fmt.Errorf("%q is longer than a century", text)
	}
	return 24*daysAsHours + clock, nil
}
