package sandbox

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// checkConfig accepts the topic settings that kfake acts on, and the defaults of two that it does not.
func checkConfig(name, value string) error {
	switch name {
	case "retention.ms", "retention.bytes":
		return checkNumber(name, value, -1, math.MaxInt64)
	case "delete.retention.ms":
		return checkNumber(name, value, 0, math.MaxInt64)
	case "max.message.bytes":
		return checkNumber(name, value, 0, math.MaxInt32)
	case "segment.ms":
		return checkNumber(name, value, 1, math.MaxInt64)
	case "segment.bytes", "min.insync.replicas":
		return checkNumber(name, value, 1, math.MaxInt32)
	case cleanupPolicy:
		for _, policy := range splitList(value) {
			if policy != "compact" && policy != "delete" {
				return fmt.Errorf("cleanup.policy is %q, but must list compact, delete or both", value)
			}
		}
		return nil
	}
	setting := name + "=" + value
	if setting != "compression.type=producer" && setting != "message.timestamp.type=CreateTime" {
		return fmt.Errorf("the sandbox does not model %s; it has cleanup.policy, delete.retention.ms, "+
			"max.message.bytes, min.insync.replicas, retention.bytes, retention.ms, segment.bytes and segment.ms",
			setting)
	}
	return nil
}

func checkNumber(name, value string, least, most int64) error {
	n, err := strconv.ParseInt(value, 10, 64)
	switch {
	case err != nil || n < least:
		return fmt.Errorf("%s is %q, but must be a whole number, %d or more", name, value, least)
	case n > most:
		return fmt.Errorf("%s is %d, but must be at most %d", name, n, most)
	}
	return nil
}

func splitList(value string) []string {
	items := strings.Split(value, ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}
