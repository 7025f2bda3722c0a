package admin_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// withOneToken stands in for brokers that are too old for tokens of other owners, and that have one token. Each
// request that changes it is put in changes.
func withOneToken(t *testing.T, expires time.Time, changes chan<- kmsg.Request) *admin.Admin {
	proxy := kafkatest.NewProxy(t, kafkatest.Sandbox(t).Addresses())
	proxy.Inject(kafkatest.Fault{Key: kmsg.ApiVersions, Do: kafkatest.Edit(func(reply *kmsg.ApiVersionsResponse) {
		for key := kmsg.CreateDelegationToken; key <= kmsg.DescribeDelegationToken; key++ {
			reply.ApiKeys = append(reply.ApiKeys, kmsg.ApiVersionsResponseApiKey{ApiKey: key.Int16(), MaxVersion: 2})
		}
	})})
	isForTokens := func(request kmsg.Request) bool {
		key := kmsg.Key(request.Key())
		return key >= kmsg.CreateDelegationToken && key <= kmsg.DescribeDelegationToken
	}
	proxy.Inject(kafkatest.Fault{Key: kafkatest.AnyKey, When: isForTokens, Do: func(e *kafkatest.Exchange) {
		reply := e.Request.ResponseKind()
		switch reply := reply.(type) {
		case *kmsg.DescribeDelegationTokenResponse:
			reply.TokenDetails = []kmsg.DescribeDelegationTokenResponseTokenDetail{{
				TokenID: "id", HMAC: []byte("secret"), PrincipalType: "User", PrincipalName: "a",
				ExpiryTimestamp: expires.UnixMilli(), MaxTimestamp: expires.UnixMilli(),
			}}
		case *kmsg.RenewDelegationTokenResponse:
			changes <- e.Request
			reply.ExpiryTimestamp = expires.UnixMilli()
		case *kmsg.ExpireDelegationTokenResponse:
			changes <- e.Request
			reply.ErrorCode = int16(kafka.DelegationTokenOwnerMismatch)
		}
		e.Reply(reply)
	}})
	return kafkatest.Admin(t, proxy.Addresses)
}

func TestDelegationTokensOnAnOldBroker(t *testing.T) {
	ctx := t.Context()
	end := time.Now().Add(time.Hour).Truncate(time.Second)
	changes := make(chan kmsg.Request, 1)
	a := withOneToken(t, end, changes)
	secret := []byte("secret")

	tokens, err := a.DescribeDelegationTokens(ctx)
	if err != nil || !slices.Equal(tokens[0].HMAC, secret) || tokens[0].Requester != "User:a" {
		t.Fatal(tokens, err)
	}
	// An older request would drop the owner, and make a token for the client itself.
	_, err = a.CreateDelegationToken(ctx, admin.NewDelegationToken{Owner: "User:b"})
	if !errors.Is(err, kafka.UnsupportedVersion) {
		t.Error(err)
	}

	tried, err := a.DryRun().RenewDelegationToken(ctx, secret, 24*time.Hour)
	if err != nil || tried.Sub(end).Abs() > time.Minute || len(changes) > 0 {
		t.Error("a dry run must stop at the token's last day:", tried, err)
	}
	_, err = a.DryRun().ExpireDelegationToken(ctx, []byte("other"), 0)
	if !errors.Is(err, kafka.DelegationTokenNotFound) {
		t.Error(err)
	}

	// To a broker a period of 0 is no time at all, and -1 is its default.
	renewed, err := a.RenewDelegationToken(ctx, secret, 0)
	kafkatest.Must(t, err)
	if sent := (<-changes).(*kmsg.RenewDelegationTokenRequest); !renewed.Equal(end) || sent.RenewTimeMillis != -1 {
		t.Error(renewed, sent.RenewTimeMillis)
	}
	if _, err := a.ExpireDelegationToken(ctx, secret, 0); !errors.Is(err, kafka.DelegationTokenOwnerMismatch) {
		t.Error(err)
	}
}
