// Package kafkatest is for tests: a cluster, a proxy that injects faults, an independent reader of the log, and
// a checker of the delivery guarantees.
package kafkatest

import (
	"context"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// patience bounds every wait. No test that passes comes near it.
const patience = time.Minute

// Context ends with the test, or when a wait has clearly failed.
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

// Eventually waits for a condition that nothing signals.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; !holds(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(pause)
	}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Sandbox starts an embedded cluster that ends with the test.
func Sandbox(t testing.TB, options ...kfake.Opt) *sandbox.Sandbox {
	t.Helper()
	cluster, err := sandbox.Start(0, options...)
	Must(t, err)
	t.Cleanup(func() { Must(t, cluster.Close()) })
	return cluster
}

// Config is the client's default with short backoffs.
func Config(addresses []string) client.Config {
	config := client.DefaultConfig(addresses...)
	config.RetryBackoff = 2 * time.Millisecond
	config.RetryBackoffMax = 20 * time.Millisecond
	config.ReconnectBackoff = config.RetryBackoff
	config.ReconnectBackoffMax = config.RetryBackoffMax
	return config
}

// Client returns a client that is closed with the test.
func Client(t testing.TB, config client.Config) *client.Client {
	t.Helper()
	c, err := client.New(config)
	Must(t, err)
	t.Cleanup(c.Close)
	return c
}

// Admin returns an admin client that is closed with the test.
func Admin(t testing.TB, addresses []string) *admin.Admin {
	t.Helper()
	return admin.New(Client(t, Config(addresses)))
}

// CreateTopic ends the test if it cannot.
func CreateTopic(t testing.TB, addresses []string, topic admin.NewTopic) {
	t.Helper()
	Must(t, Admin(t, addresses).CreateTopics(Context(t), topic).Err())
}
