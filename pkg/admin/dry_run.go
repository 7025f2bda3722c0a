package admin

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// ErrDryRun is the error of a call on a [Admin.DryRun] that has no way to check its change without making it.
var ErrDryRun = errors.New("it cannot be tried without being done")

// DryRun returns an Admin on the same client that changes nothing, and whose calls fail where the real ones would.
//
// The cluster itself validates new topics and partitions, settings, quotas and features. For the other changes the
// protocol has no such mode, so they are checked by reading: that the things exist, that their state allows the
// change, and that the ACLs do. That cannot foresee a broker's policy plug-ins. Each call sees the cluster as it is,
// without the effects of earlier calls.
func (a *Admin) DryRun() *Admin { return &Admin{client: a.client, dryRun: true} }

// IsDryRun reports whether a comes from [Admin.DryRun].
func (a *Admin) IsDryRun() bool { return a.dryRun }

// transport carries all of this package's requests, so that a call which overlooks a dry run still changes nothing.
func (a *Admin) transport() kafka.RoundTripper {
	if a.dryRun {
		return readOnly{a.client}
	}
	return a.client
}

type readOnly struct{ next kafka.RoundTripper }

func (r readOnly) RoundTrip(ctx context.Context, to net.Addr, request protocol.Message) (protocol.Message, error) {
	if wire.Changes(request) {
		return nil, fmt.Errorf("a dry run does not send %s: %w", wire.Name(request.ApiKey()), ErrDryRun)
	}
	return r.next.RoundTrip(ctx, to, request)
}
