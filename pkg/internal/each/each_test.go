package each_test

import (
	"context"
	"errors"
	"net"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/deletegroups"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

type report = each.Report[kafka.Error, bool]

// failWithKey fails each item with the code that is its key.
func failWithKey(_ context.Context, pending []kafka.Error, report report) error {
	for _, code := range pending {
		report(code, false, client.ErrorFor(int16(code), ""))
	}
	return nil
}

func TestEachItemEndsWithItsOwnError(t *testing.T) {
	codes := []kafka.Error{kafka.NotLeaderForPartition, kafka.GroupLoadInProgress, kafka.InvalidTopic, 0}
	for name, retries := range map[string]int{"time runs out": 1000, "retries run out": 2} {
		synctest.Test(t, func(t *testing.T) {
			config := client.DefaultConfig("127.0.0.1:1")
			config.Retries = retries
			outcomes := each.Retry(t.Context(), kafkatest.Client(t, config), codes, failWithKey)
			for i, code := range codes {
				err := outcomes[code].Err
				for _, other := range codes[:3] {
					if errors.Is(err, other) != (other == code) {
						t.Errorf("%s: item %d ended with %v", name, code, err)
					}
				}
				if timedOut := i < 2 && retries == 1000; errors.Is(err, kafka.RequestTimedOut) != timedOut {
					t.Errorf("%s: item %d ended with %v", name, code, err)
				}
			}
		})
	}
}

// deleteAfterFailure sends a request whose first attempt the caller makes fail. The second is refused for good.
func deleteAfterFailure(t *testing.T, config client.Config) each.Outcome[bool] {
	c := kafkatest.Client(t, config)
	attempt := func(ctx context.Context, _ []string, _ each.Report[string, bool]) error {
		_, err := c.RoundTrip(ctx, client.BrokerID(1), &deletegroups.Request{GroupIDs: []string{"g"}})
		if err != nil {
			return err
		}
		return kafka.GroupIdNotFound
	}
	return each.Retry(t.Context(), c, []string{"g"}, attempt)["g"]
}

func TestOnlyARequestThatWasSentMayHaveTakenEffect(t *testing.T) {
	for name, c := range map[string]struct {
		refuseDial bool
		lose       kmsg.Key
		retries    int
		want       bool
	}{
		"a refused dial":              {refuseDial: true, retries: 1},
		"a refused dial, and no more": {refuseDial: true},
		"a lost look-up":              {lose: kmsg.Metadata, retries: 1},
		"a lost reply":                {lose: kmsg.DeleteGroups, retries: 1, want: true},
		"a lost reply, and no more":   {lose: kmsg.DeleteGroups, want: true},
	} {
		t.Run(name, func(t *testing.T) {
			proxy := kafkatest.NewProxy(t, kafkatest.Sandbox(t).Addresses())
			config := kafkatest.Config(proxy.Addresses[:1])
			config.Retries = c.retries
			if !c.refuseDial {
				proxy.Inject(kafkatest.Fault{Key: c.lose, Times: 1, Do: kafkatest.LoseReply})
			}
			config.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
				if c.refuseDial {
					c.refuseDial = false
					return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
				}
				return new(net.Dialer).DialContext(ctx, network, address)
			}
			if outcome := deleteAfterFailure(t, config); outcome.Err == nil || outcome.Unanswered != c.want {
				t.Errorf("got %+v", outcome)
			}
		})
	}
}
