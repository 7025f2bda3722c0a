// Package notify passes the events of producers and consumers to a client's logger and hooks, as package client does
// with its own.
package notify

import (
	"context"
	"log/slog"

	"github.com/kgo-cli/kgo/pkg/client"
)

// Retry tells of a failure that will be tried again.
func Retry(config *client.Config, e client.RetryEvent) {
	if config.Hooks.OnRetry != nil {
		config.Hooks.OnRetry(e)
	}
	if config.Logger != nil {
		debug(config.Logger, "retry", e.Err, slog.String("operation", e.Operation),
			slog.Int("failures", e.Failures), slog.Duration("backoff", e.Backoff))
	}
}

// Rebalance tells of a change to the partitions that a member holds.
func Rebalance(config *client.Config, e client.RebalanceEvent) {
	if config.Hooks.OnRebalance != nil {
		config.Hooks.OnRebalance(e)
	}
	if config.Logger != nil {
		debug(config.Logger, "rebalance", e.Err,
			slog.String("group", e.Member.Group), slog.String("member", e.Member.ID),
			slog.Int("generation", int(e.Member.Generation)),
			slog.Any("assigned", e.Assigned), slog.Any("revoked", e.Revoked), slog.Any("lost", e.Lost))
	}
}

func debug(logger *slog.Logger, message string, err error, attrs ...slog.Attr) {
	if err != nil {
		attrs = append(attrs, slog.String("error", err.Error()))
	}
	logger.LogAttrs(context.Background(), slog.LevelDebug, message, attrs...)
}
