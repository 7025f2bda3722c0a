package admin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// topicReport records the outcome of a change to a topic.
type topicReport = each.Report[string, done]

// mutation makes one attempt to change topics, and returns the reply's throttle time in milliseconds.
type mutation func(ctx context.Context, topics []string, report topicReport) (throttleMillis int32, err error)

// mutateTopics is each.Retry for the changes that count against controller_mutation_rate. It waits the quota out for
// as long as topics keep getting through, and gives up when none would within the client's APITimeout.
func (a *Admin) mutateTopics(ctx context.Context, pending []string, mutate mutation) map[string]each.Outcome[done] {
	config := a.client.Config()
	outcomes := make(map[string]each.Outcome[done], len(pending))
	for lastProgress := time.Now(); ; {
		round, throttle := a.mutateUntilThrottled(ctx, pending, mutate)
		pending = nil
		for name, outcome := range round {
			outcome.Unanswered = outcome.Unanswered || outcomes[name].Unanswered
			outcomes[name] = outcome
			if errors.Is(outcome.Err, kafka.ThrottlingQuotaExceeded) {
				pending = append(pending, name)
			} else {
				lastProgress = time.Now()
			}
		}
		if len(pending) == 0 {
			return outcomes
		}

		var failure error
		wait := max(throttle, config.RetryBackoff)
		if time.Since(lastProgress)+wait > config.APITimeout {
			failure = &client.Error{Code: kafka.ThrottlingQuotaExceeded, Message: fmt.Sprintf(
				"the quota controller_mutation_rate allows no change for another %v, "+
					"which is beyond default.api.timeout.ms", wait)}
		} else if !backoff.Sleep(ctx, wait) {
			failure = ctx.Err()
		}
		if failure != nil {
			for _, name := range pending {
				outcomes[name] = each.Outcome[done]{Err: failure, Unanswered: outcomes[name].Unanswered}
			}
			return outcomes
		}
	}
}

func (a *Admin) mutateUntilThrottled(
	ctx context.Context, topics []string, mutate mutation,
) (outcomes map[string]each.Outcome[done], throttle time.Duration) {
	outcomes = each.Retry(ctx, a.client, topics, func(ctx context.Context, names []string, report topicReport) error {
		millis, err := mutate(ctx, names, func(name string, _ done, err error) {
			report(name, done{}, finalIf(err, kafka.ThrottlingQuotaExceeded))
		})
		throttle = time.Duration(millis) * time.Millisecond
		return err
	})
	return outcomes, throttle
}
