package mskiam

import (
	"context"
	"errors"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/kgo-cli/kgo/internal/security/auth"
)

func TestAnOutageOfASourceThatHasWorkedIsLeftToTheClientsRetries(t *testing.T) {
	var outage error
	source := func(context.Context) (aws.Credentials, error) { return aws.Credentials{}, outage }
	provider := &retrying{provider: aws.CredentialsProviderFunc(source)}
	if _, err := provider.Retrieve(t.Context()); err != nil {
		t.Fatal(err)
	}
	outage = errors.New("down")
	if _, err := provider.Retrieve(t.Context()); !errors.Is(err, auth.ErrUnavailable) {
		t.Error(err)
	}
}
