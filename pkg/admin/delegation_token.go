package admin

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// DelegationToken lets a client log in as its Owner: by SCRAM, with the ID as the username, the HMAC in Base64 as the
// password, and the JAAS option tokenauth=true.
type DelegationToken struct {
	ID string
	// HMAC is the token's secret.
	HMAC []byte
	// Owner, Requester and Renewers are principals, such as User:alice.
	Owner, Requester string
	Renewers         []string
	// A token ends at Expires, which renewing moves, but never past MaxExpires.
	Issued, Expires, MaxExpires time.Time
}

// NewDelegationToken describes a token to create.
type NewDelegationToken struct {
	// Owner is the client's own principal if it is empty. Another takes Kafka 3.3, and CreateTokens on that user.
	Owner    string
	Renewers []string
	// MaxLifetime is the broker's delegation.token.max.lifetime.ms if it is 0, or longer than that.
	MaxLifetime time.Duration
}

// CreateDelegationToken returns a new token, and waits briefly until the brokers know it. Like the other calls for
// tokens, it needs a client that has logged in, and not with a token.
//
// A dry run returns a token without an ID. It cannot tell whether the client may make tokens for another Owner.
func (a *Admin) CreateDelegationToken(ctx context.Context, token NewDelegationToken) (DelegationToken, error) {
	request, err := token.onWire()
	if err != nil {
		return DelegationToken{}, err
	}
	created := DelegationToken{Owner: token.Owner, Renewers: token.Renewers}
	if a.dryRun {
		_, err := a.DescribeDelegationTokens(ctx)
		return created, err
	}
	err = a.client.Retry(ctx, func(ctx context.Context) error {
		reply, err := wire.CallKmsg[*kmsg.CreateDelegationTokenResponse](ctx, a.transport(), client.AnyBroker(), request)
		if err != nil {
			return err
		}
		created = tokenOf(kmsg.DescribeDelegationTokenResponseTokenDetail{
			TokenID: reply.TokenID, HMAC: reply.HMAC, PrincipalType: reply.PrincipalType, PrincipalName: reply.PrincipalName,
			TokenRequesterPrincipalType: reply.TokenRequesterPrincipalType,
			TokenRequesterPrincipalName: reply.TokenRequesterPrincipalName,
			IssueTimestamp:              reply.IssueTimestamp,
			ExpiryTimestamp:             reply.ExpiryTimestamp,
			MaxTimestamp:                reply.MaxTimestamp,
		})
		created.Renewers = token.Renewers
		return tokenError(reply.ErrorCode)
	})
	if err != nil {
		return DelegationToken{}, err
	}
	a.awaitToken(ctx, created.HMAC, created.Expires)
	return created, nil
}

func (t NewDelegationToken) onWire() (wire.Kmsg, error) {
	const brokersDefault, firstWithOwner = -1, 3
	request := &kmsg.CreateDelegationTokenRequest{MaxLifetimeMillis: cmp.Or(t.MaxLifetime.Milliseconds(), brokersDefault)}
	message := wire.Kmsg{Request: request}
	for _, renewer := range t.Renewers {
		kind, name, err := splitPrincipal(renewer)
		if err != nil {
			return message, err
		}
		request.Renewers = append(request.Renewers,
			kmsg.CreateDelegationTokenRequestRenewer{PrincipalType: kind, PrincipalName: name})
	}
	if t.Owner == "" {
		return message, nil
	}
	kind, name, err := splitPrincipal(t.Owner)
	request.OwnerPrincipalType = &kind
	request.OwnerPrincipalName = &name
	message.MinVersion = firstWithOwner
	return message, err
}

// splitPrincipal takes only users, as brokers do for tokens.
func splitPrincipal(principal string) (kind, name string, err error) {
	kind, name, _ = strings.Cut(principal, ":")
	if kind != "User" || name == "" {
		message := fmt.Sprintf("the principal %.100q is not User:NAME", principal)
		return "", "", &client.Error{Code: kafka.InvalidPrincipalType, Message: message}
	}
	return kind, name, nil
}

// DescribeDelegationTokens returns the tokens that the client may see, the oldest first. With owners, these are only
// the ones that they own or may renew.
func (a *Admin) DescribeDelegationTokens(ctx context.Context, owners ...string) ([]DelegationToken, error) {
	request := &kmsg.DescribeDelegationTokenRequest{}
	for _, owner := range owners {
		kind, name, err := splitPrincipal(owner)
		if err != nil {
			return nil, err
		}
		request.Owners = append(request.Owners,
			kmsg.DescribeDelegationTokenRequestOwner{PrincipalType: kind, PrincipalName: name})
	}
	tokens, err := retried(ctx, a, func(ctx context.Context) ([]DelegationToken, error) {
		return a.askTokens(ctx, client.AnyBroker(), request)
	})
	slices.SortFunc(tokens, func(a, b DelegationToken) int {
		return cmp.Or(a.Issued.Compare(b.Issued), cmp.Compare(a.ID, b.ID))
	})
	return tokens, err
}

func (a *Admin) askTokens(
	ctx context.Context, to client.Route, request *kmsg.DescribeDelegationTokenRequest,
) (tokens []DelegationToken, err error) {
	reply, err := call[*kmsg.DescribeDelegationTokenResponse](ctx, a, to, request)
	if err != nil {
		return nil, err
	}
	for _, detail := range reply.TokenDetails {
		tokens = append(tokens, tokenOf(detail))
	}
	return tokens, tokenError(reply.ErrorCode)
}

func tokenOf(detail kmsg.DescribeDelegationTokenResponseTokenDetail) DelegationToken {
	token := DelegationToken{
		ID: detail.TokenID, HMAC: detail.HMAC, Owner: detail.PrincipalType + ":" + detail.PrincipalName,
		Issued: time.UnixMilli(detail.IssueTimestamp), Expires: time.UnixMilli(detail.ExpiryTimestamp),
		MaxExpires: time.UnixMilli(detail.MaxTimestamp),
	}
	token.Requester = token.Owner // Before Kafka 3.3 nobody else could ask for a token.
	if detail.TokenRequesterPrincipalName != "" {
		token.Requester = detail.TokenRequesterPrincipalType + ":" + detail.TokenRequesterPrincipalName
	}
	for _, renewer := range detail.Renewers {
		token.Renewers = append(token.Renewers, renewer.PrincipalType+":"+renewer.PrincipalName)
	}
	return token
}

func tokenError(code int16) error {
	return client.ErrorFor(code, map[kafka.Error]string{
		kafka.DelegationTokenAuthDisabled: "the brokers have no delegation.token.secret.key, and so no tokens",
		kafka.DelegationTokenRequestNotAllowed: "tokens are only for clients that have logged in by SASL or with a " +
			"certificate, and not with a token",
		kafka.DelegationTokenNotFound:            "there is no token with that HMAC",
		kafka.DelegationTokenOwnerMismatch:       "this user is neither the token's owner nor one of its renewers",
		kafka.DelegationTokenAuthorizationFailed: "the ACLs do not allow this user CreateTokens on the owner",
		kafka.DelegationTokenExpired:             "the token has expired",
	}[kafka.Error(code)])
}

func findToken(tokens []DelegationToken, hmac []byte) (DelegationToken, bool) {
	for _, token := range tokens {
		if bytes.Equal(token.HMAC, hmac) {
			return token, true
		}
	}
	return DelegationToken{}, false
}

// awaitToken waits until every broker shows the token with that expiry, or none shows it if that is zero.
func (a *Admin) awaitToken(ctx context.Context, hmac []byte, expires time.Time) {
	a.awaitEveryBroker(ctx, func(ctx context.Context, broker client.Route) (lags bool) {
		tokens, err := a.askTokens(ctx, broker, &kmsg.DescribeDelegationTokenRequest{})
		shown, _ := findToken(tokens, hmac)
		return err == nil && !shown.Expires.Equal(expires)
	})
}
