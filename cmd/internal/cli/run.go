package cli

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/request/backoff"
)

// run carries out the action of a command line that has been checked.
func (c *invocation) run(ctx context.Context, flags *pflag.FlagSet) error {
	if c.debug {
		c.env.Debug = slog.New(slog.NewTextHandler(c.env.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	if c.Cluster != nil {
		defer c.Cluster.Close()
	}
	validates := c.env.DryRun && c.action.DryRun == Validate
	if validates && c.env.Format == output.FormatJava {
		c.env.Format = output.FormatTable
	}
	result, err := c.perform(ctx)
	c.env.EndProgress()
	if result == nil && c.FailureDocument && isFailure(err) {
		result = output.OutcomeOf(err, "", "")
	}
	if result != nil {
		c.env.Show(result)
	}
	failure := err
	err = c.report(failure)
	c.suggestNames(ctx, flags, failure)
	if validates && err == nil && c.env.Format != output.FormatJSON {
		c.env.Notice("This was a dry run, and nothing was changed.")
	}

	misses := missesOf(result)
	for _, miss := range misses {
		c.env.Remark("ASSERTION FAILED: " + miss)
	}
	if err == nil && len(misses) > 0 {
		return CheckFailed
	}
	return err
}

func (c *invocation) perform(ctx context.Context) (output.Result, error) {
	if c.action.Load != nil {
		if err := c.action.Load(ctx); err != nil {
			return nil, err
		}
	}
	if c.action.Run != nil {
		return c.await(ctx, c.action.Run)
	}
	a, err := c.Cluster.Admin(ctx)
	if err != nil {
		return nil, shownError{err} // Java's tools fail on their settings before they would print their own line.
	}
	if c.env.DryRun {
		a = a.DryRun()
	}
	if c.watchInterval > 0 {
		return nil, c.watch(ctx, a)
	}
	return c.await(ctx, func(ctx context.Context) (output.Result, error) { return c.action.Admin(ctx, a) })
}

// await runs the action at least once, and again until its assertions hold or --wait is over.
func (c *invocation) await(
	ctx context.Context, act func(context.Context) (output.Result, error),
) (output.Result, error) {
	deadline := time.Now().Add(c.wait)
	for attempts := 1; ; attempts++ {
		result, err := act(ctx)
		left := time.Until(deadline)
		if left <= 0 || err == nil && len(missesOf(result)) == 0 {
			return result, err
		}
		if !backoff.Sleep(ctx, min(backoff.Delay(50*time.Millisecond, time.Second, attempts), left)) {
			return result, Failures{err, ctx.Err()}.Err()
		}
	}
}

// report logs each failure in err, and returns what is left for the exit code.
func (c *invocation) report(err error) error {
	if !isFailure(err) {
		return err
	}
	for _, failure := range flatten(err) {
		if c.JavaError != nil && !errors.As(failure, new(shownError)) {
			c.env.SayAsJava(c.JavaError(failure))
		}
		c.env.LogError(failure)
	}
	return Failed
}
