package admin

import (
	"cmp"
	"context"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/client"
)

// RenewDelegationToken makes a token last for the period from now, and returns when it then expires. A period of 0 is
// the broker's delegation.token.expiry.time.ms, for which a dry run returns the zero time.
func (a *Admin) RenewDelegationToken(ctx context.Context, hmac []byte, period time.Duration) (time.Time, error) {
	if a.dryRun {
		expires, err := a.checkExpiry(ctx, hmac, period)
		if period <= 0 {
			return time.Time{}, err
		}
		return expires, err
	}
	var expires time.Time
	err := a.client.Retry(ctx, func(ctx context.Context) error {
		request := &kmsg.RenewDelegationTokenRequest{HMAC: hmac, RenewTimeMillis: cmp.Or(period.Milliseconds(), -1)}
		reply, err := call[*kmsg.RenewDelegationTokenResponse](ctx, a, client.AnyBroker(), request)
		if err != nil {
			return err
		}
		expires = time.UnixMilli(reply.ExpiryTimestamp)
		return tokenError(reply.ErrorCode)
	})
	if err != nil {
		return time.Time{}, err
	}
	a.awaitToken(ctx, hmac, expires)
	return expires, nil
}

// ExpireDelegationToken makes a token end after the period from now, and returns when that is. With a period of 0 or
// less the token is deleted at once.
func (a *Admin) ExpireDelegationToken(ctx context.Context, hmac []byte, period time.Duration) (time.Time, error) {
	if a.dryRun {
		return a.checkExpiry(ctx, hmac, max(period, 0))
	}
	var expires time.Time
	err := a.client.Retry(ctx, func(ctx context.Context) error {
		request := &kmsg.ExpireDelegationTokenRequest{HMAC: hmac, ExpiryPeriodMillis: cmp.Or(period.Milliseconds(), -1)}
		reply, err := call[*kmsg.ExpireDelegationTokenResponse](ctx, a, client.AnyBroker(), request)
		if err != nil {
			return err
		}
		expires = time.UnixMilli(reply.ExpiryTimestamp)
		return tokenError(reply.ErrorCode)
	})
	switch {
	case err != nil:
		return time.Time{}, err
	case period < time.Millisecond:
		a.awaitToken(ctx, hmac, time.Time{})
	default:
		a.awaitToken(ctx, hmac, expires)
	}
	return expires, nil
}

// checkExpiry finds the token among those that the client may see. It cannot tell whether the client may change it.
func (a *Admin) checkExpiry(ctx context.Context, hmac []byte, period time.Duration) (time.Time, error) {
	tokens, err := a.DescribeDelegationTokens(ctx)
	if err != nil {
		return time.Time{}, err
	}
	token, found := findToken(tokens, hmac)
	switch {
	case !found:
		return time.Time{}, tokenError(int16(kafka.DelegationTokenNotFound))
	case period > 0 && time.Now().After(token.Expires):
		return time.Time{}, tokenError(int16(kafka.DelegationTokenExpired))
	default:
		return time.Now().Add(min(period, time.Until(token.MaxExpires))), nil
	}
}
