// Package admin manages a cluster's topics, groups, settings, replicas and logs, its ACLs, quotas and tokens, its
// transactions, and its controller quorum.
//
// A call that names several items does all that it can, and gives each item its own error. Every call retries
// what may pass, within the client's APITimeout.
package admin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// Admin makes administrative requests. It is safe for concurrent use.
type Admin struct {
	client *client.Client
	dryRun bool
}

// New returns an Admin that works through c, which stays the caller's to close.
func New(c *client.Client) *Admin { return &Admin{client: c} }

// Result says whether the change to one topic or group was made.
type Result struct {
	Name string
	Err  error
}

// Results are sorted by name.
type Results []Result

// Err joins the failures, and is nil if there are none.
func (results Results) Err() error {
	var errs []error
	for _, result := range results {
		errs = append(errs, result.Err)
	}
	return errors.Join(errs...)
}

// done is the value of a change, which has only its error to report.
type done = struct{}

// changeReport records the outcome of a change to a partition.
type changeReport = each.Report[client.TopicPartition, done]

// changesPerRequest keeps a request below the 10,000 metadata records that a controller writes for one.
const changesPerRequest = 2000

// Error codes that kafka-go has no name for.
const (
	duplicateVoter            kafka.Error = 126
	voterNotFound             kafka.Error = 127
	invalidRegularExpression  kafka.Error = 128
	controllerIDNotRegistered kafka.Error = 136
)

// failureOf warns that a refusal such as "already exists" may be an echo of the change itself.
func failureOf(change each.Outcome[done]) error {
	if change.Err != nil && change.Unanswered {
		return fmt.Errorf("%w (an earlier attempt got no answer, and may have made the change)", change.Err)
	}
	return change.Err
}

func resultsOf(outcomes map[string]each.Outcome[done]) Results {
	results := make(Results, 0, len(outcomes))
	for _, name := range slices.Sorted(maps.Keys(outcomes)) {
		results = append(results, Result{Name: name, Err: failureOf(outcomes[name])})
	}
	return results
}

// PartitionResult says whether the change to one partition was made.
type PartitionResult struct {
	client.TopicPartition
	Err error
}

func partitionResults(errs map[client.TopicPartition]error) (results []PartitionResult) {
	for _, tp := range slices.SortedFunc(maps.Keys(errs), client.TopicPartition.Compare) {
		results = append(results, PartitionResult{TopicPartition: tp, Err: errs[tp]})
	}
	return results
}

func errorsOf[K comparable](outcomes map[K]each.Outcome[done]) map[K]error {
	errs := make(map[K]error, len(outcomes))
	for key, outcome := range outcomes {
		errs[key] = failureOf(outcome)
	}
	return errs
}

func isAny(err error, codes ...kafka.Error) bool {
	return slices.ContainsFunc(codes, func(code kafka.Error) bool { return errors.Is(err, code) })
}

// byTopic makes a request's list of topics. It is nil for no partitions.
func byTopic[T any](partitions []client.TopicPartition, entry func(topic string, ids []int32) T) (topics []T) {
	for name, ids := range bytopic.Group(partitions) {
		topics = append(topics, entry(name, ids))
	}
	return topics
}

// brokerTimeout is how long a broker may work on a request, in milliseconds.
func (a *Admin) brokerTimeout() int32 {
	return int32(min(a.client.Config().RequestTimeout.Milliseconds(), math.MaxInt32))
}

// finalIf keeps each.Retry from trying again after one of the codes.
func finalIf(err error, codes ...kafka.Error) error {
	if isAny(err, codes...) {
		return each.Final(err)
	}
	return err
}

func partitionOf(topic string, id int32) client.TopicPartition {
	return client.TopicPartition{Topic: topic, Partition: id}
}

// call sends one of kmsg's requests, once.
func call[R kmsg.Response](ctx context.Context, a *Admin, to client.Route, request kmsg.Request) (R, error) {
	return wire.CallKmsg[R](ctx, a.transport(), to, wire.Kmsg{Request: request})
}

// retried is [client.Client.Retry] for an attempt that has a value. It returns that of the last one.
func retried[T any](ctx context.Context, a *Admin, attempt func(context.Context) (T, error)) (value T, err error) {
	err = a.client.Retry(ctx, func(ctx context.Context) (err error) {
		value, err = attempt(ctx)
		return err
	})
	return value, err
}

// timeOf makes the protocol's -1 the zero time.
func timeOf(millis int64) time.Time {
	if millis < 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}

// changeOnce retries a change that cannot be made twice, and says so if a refusal may be the echo of a lost reply.
func (a *Admin) changeOnce(ctx context.Context, attempt func(context.Context) error) error {
	const only = ""
	return failureOf(each.Retry(ctx, a.client, []string{only},
		func(ctx context.Context, _ []string, report each.Report[string, done]) error {
			report(only, done{}, attempt(ctx))
			return nil
		})[only])
}

func sameError[K comparable](keys []K, err error) map[K]error {
	errs := make(map[K]error, len(keys))
	for _, key := range keys {
		errs[key] = err
	}
	return errs
}
