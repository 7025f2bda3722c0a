package auth

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/oauth2"
)

func TestATokenIsRenewedEarlyAndOutlastsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var outage error
		issued := 0
		cache := newTokenCache(func(context.Context) (*oauth2.Token, error) {
			issued++
			return &oauth2.Token{AccessToken: strconv.Itoa(issued), Expiry: time.Now().Add(time.Hour)}, outage
		})
		after := func(wait time.Duration, want string, wantErr error) {
			t.Helper()
			time.Sleep(wait)
			if got, err := cache.get(t.Context()); got != want || !errors.Is(err, wantErr) {
				t.Errorf("got %q, %v", got, err)
			}
		}
		after(0, "1", nil)
		after(44*time.Minute, "1", nil)
		after(2*time.Minute, "2", nil)
		outage = ErrUnavailable
		after(50*time.Minute, "2", nil)
		after(11*time.Minute, "", ErrUnavailable)
	})
}
