package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/admin"
)

const (
	minWatchInterval = 100 * time.Millisecond
	clearScreen      = "\x1b[H\x1b[2J"
)

// watch shows a sample at each interval, until a signal comes or the reader leaves. A first sample that fails ends
// it, since that is most often a wrong name. Later failures are only logged: an outage is what people watch.
func (c *invocation) watch(ctx context.Context, a *admin.Admin) error {
	for first := true; ; first = false {
		started := time.Now()
		sample, err := c.action.Watch(ctx, a)
		switch {
		case first && err != nil:
			return err
		case ctx.Err() != nil:
			return nil
		case sample != nil:
			c.showSample(sample)
		}
		if err != nil {
			c.env.LogError(err)
		}
		if c.env.Out.Flush() != nil || !backoff.Sleep(ctx, c.watchInterval-time.Since(started)) {
			return nil
		}
	}
}

func (c *invocation) showSample(sample output.Result) {
	onTerminal := c.env.Width > 0
	if c.env.Format == output.FormatJSON || c.env.Format == output.FormatJava && !onTerminal {
		c.env.Println(output.CompactJSON(sample))
		return
	}
	if onTerminal {
		c.env.Print(clearScreen)
	}
	c.env.Println(fmt.Sprintf("Every %v, at %s", c.watchInterval, c.env.Now().Format(time.TimeOnly)))
	sample.Table(&c.env.Printer)
}
