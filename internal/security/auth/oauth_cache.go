package auth

import (
	"context"
	"errors"
	"time"

	"golang.org/x/oauth2"
)

// tokenCache shares one token among a client's connections.
type tokenCache struct {
	fetch func(context.Context) (*oauth2.Token, error)

	turn    chan struct{} // held by whoever reads or renews; guards the rest
	token   oauth2.Token
	renewAt time.Time
}

func newTokenCache(fetch func(context.Context) (*oauth2.Token, error)) *tokenCache {
	return &tokenCache{fetch: fetch, turn: make(chan struct{}, 1)}
}

// get renews a token at three quarters of its life, which is before any connection that uses it authenticates again.
// While the endpoint is down, the old token serves for as long as it lasts.
func (c *tokenCache) get(ctx context.Context) (string, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if time.Now().Before(c.renewAt) {
		return c.token.AccessToken, nil
	}
	token, err := c.fetch(ctx)
	now := time.Now()
	switch {
	case err == nil:
		c.token = *token
		c.renewAt = now.Add(max(token.Expiry.Sub(now)/4*3, time.Second))
	case errors.Is(err, ErrUnavailable) && now.Before(c.token.Expiry):
		c.renewAt = now.Add(c.token.Expiry.Sub(now) / 2)
	default:
		return "", err
	}
	return c.token.AccessToken, nil
}
