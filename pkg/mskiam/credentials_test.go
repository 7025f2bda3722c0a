package mskiam_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/segmentio/kafka-go/sasl"

	"github.com/kgo-cli/kgo/internal/security/auth"
)

// flakySource stands for a container's credentials agent.
func flakySource(t *testing.T) (failuresLeft *atomic.Int64) {
	failuresLeft = new(atomic.Int64)
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		left := failuresLeft.Add(-1)
		if left >= 0 {
			w.WriteHeader(http.StatusNotFound) // Amazon's SDK does not retry this itself.
			return
		}
		_, _ = fmt.Fprint(w, `{"AccessKeyId":"A","SecretAccessKey":"A-secret","Expiration":"2999-01-01T00:00:00Z"}`)
	}))
	t.Cleanup(agent.Close)
	isolate(t, map[string]string{"AWS_CONTAINER_CREDENTIALS_FULL_URI": agent.URL, "AWS_ENDPOINT_URL": agent.URL})
	return failuresLeft
}

func TestCredentialsAreAskedForAgain(t *testing.T) {
	failuresLeft := flakySource(t)
	mechanism := enabled(t, "localhost:9", "AWS_MSK_IAM", "awsMaxRetries=2 awsMaxBackOffTimeMs=1").SASL
	logIn := func(failures int64) error {
		failuresLeft.Store(failures)
		_, _, err := mechanism.Start(sasl.WithMetadata(t.Context(), &sasl.Metadata{Host: "localhost"}))
		return err
	}
	if err := logIn(3); err == nil || errors.Is(err, auth.ErrUnavailable) {
		t.Errorf("a source that never worked must fail for good: %v", err)
	}
	if err := logIn(2); err != nil {
		t.Errorf("two failures are within awsMaxRetries: %v", err)
	}
}
