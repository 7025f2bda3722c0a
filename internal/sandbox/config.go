package sandbox

import (
	"fmt"
	"strconv"
	"strings"
)

// checkConfig accepts the topic settings that kfake acts on, and the defaults of two that it does not.
func checkConfig(name, value string) error {
	switch name {
	case "retention.ms", "retention.bytes":
		return checkNumber(name, value, -1)
	case "delete.retention.ms", "max.message.bytes":
		return checkNumber(name, value, 0)
	case "segment.bytes", "segment.ms", "min.insync.replicas":
		return checkNumber(name, value, 1)
	case "cleanup.policy":
		for policy := range strings.SplitSeq(value, ",") {
			policy = strings.TrimSpace(policy)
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

func checkNumber(name, value string, least int64) error {
	if n, err := strconv.ParseInt(value, 10, 64); err != nil || n < least {
		return fmt.Errorf("%s is %q, but must be a whole number, %d or more", name, value, least)
	}
	return nil
}
