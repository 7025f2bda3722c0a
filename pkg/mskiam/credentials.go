package mskiam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/security/auth"
)

// assumeRole takes the role that the JAAS options name. brokerRegion may be empty.
func assumeRole(settings aws.Config, options map[string]string, brokerRegion string) aws.CredentialsProvider {
	settings.Region = cmp.Or(options["awsStsRegion"], brokerRegion, settings.Region, "us-east-1")
	if id := options["awsRoleAccessKeyId"]; id != "" {
		settings.Credentials = credentials.NewStaticCredentialsProvider(
			id, options["awsRoleSecretAccessKey"], options["awsRoleSessionToken"])
	}
	name := func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = cmp.Or(options["awsRoleSessionName"], "kgo")
		o.ExternalID = wire.Nullable(options["awsRoleExternalId"])
	}
	role := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(settings), options["awsRoleArn"], name)
	return aws.NewCredentialsCache(role, func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = 5 * time.Minute })
}

// retrying asks again for credentials, with the JAAS options and the defaults of Amazon's library for Java.
type retrying struct {
	provider   aws.CredentialsProvider
	retries    int           // awsMaxRetries
	maxBackoff time.Duration // awsMaxBackOffTimeMs
	hasWorked  atomic.Bool
}

func newRetrying(provider aws.CredentialsProvider, options map[string]string) (*retrying, error) {
	r := &retrying{provider: provider, retries: 3, maxBackoff: 2 * time.Second}
	reader := props.NewReader(options)
	reader.Int("awsMaxRetries", &r.retries, 0)
	reader.Millis("awsMaxBackOffTimeMs", &r.maxBackoff)
	return r, reader.Err()
}

// Retrieve gives up on a source that has never worked, which is most likely not set up. One that has worked is only
// out of reach, so the client goes on trying.
func (r *retrying) Retrieve(ctx context.Context) (aws.Credentials, error) {
	for failures := 1; ; failures++ {
		keys, err := r.provider.Retrieve(ctx)
		switch {
		case err == nil:
			r.hasWorked.Store(true)
			return keys, nil
		case isDenial(err), failures > r.retries && !r.hasWorked.Load():
			return keys, fmt.Errorf("getting AWS credentials: %w", err)
		case failures > r.retries:
			return keys, fmt.Errorf("AWS credentials are %w: %w", auth.ErrUnavailable, err)
		}
		backoff.Sleep(ctx, backoff.Delay(min(200*time.Millisecond, r.maxBackoff), r.maxBackoff, failures))
		if ctx.Err() != nil {
			return keys, ctx.Err()
		}
	}
}

// isDenial reports whether STS has answered that the role is not the caller's to take.
func isDenial(err error) bool {
	var answer interface{ ErrorCode() string }
	return errors.As(err, &answer) && answer.ErrorCode() == "AccessDenied"
}
