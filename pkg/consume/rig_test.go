package consume_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"go.uber.org/goleak"

	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is a sandbox with the topic "t", behind a proxy.
type rig struct {
	*testing.T
	*sandbox.Sandbox
	*kafkatest.Proxy
	brokers    []string
	partitions int32
	config     consume.Config

	mu       sync.Mutex
	warnings []error
}

func newRig(t *testing.T, partitions int32, recordsEach int) *rig {
	t.Helper()
	r := &rig{T: t, partitions: partitions, config: consume.DefaultConfig()}
	r.Sandbox = kafkatest.Sandbox(t, kfake.GroupMinSessionTimeout(time.Millisecond))
	r.brokers = r.Sandbox.Addresses()
	r.Proxy = kafkatest.NewProxy(t, r.brokers)
	r.config.Client = kafkatest.Config(r.Proxy.Addresses)
	r.config.Reset = consume.Beginning()
	r.config.HeartbeatInterval = 10 * time.Millisecond
	r.config.AutoCommitInterval = 10 * time.Millisecond
	r.config.FetchMaxWait = 20 * time.Millisecond
	r.config.OnWarning = func(err error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.warnings = append(r.warnings, err)
	}
	kafkatest.CreateTopic(t, r.brokers, admin.NewTopic{Name: "t", Partitions: partitions})
	r.fill(recordsEach)
	return r
}

func (r *rig) fill(each int) { kafkatest.Fill(r.T, r.brokers, "t", r.partitions, each) }

func part(id int32) client.TopicPartition { return client.TopicPartition{Topic: "t", Partition: id} }

func (r *rig) consumer() *consume.Consumer {
	r.Helper()
	c, err := consume.New(r.config)
	kafkatest.Must(r, err)
	ctx := kafkatest.Context(r)
	r.Cleanup(func() { _ = c.Close(ctx) })
	return c
}

func (r *rig) subscribed() *consume.Consumer {
	r.Helper()
	c := r.consumer()
	kafkatest.Must(r, c.Subscribe("t"))
	return c
}

// read returns that many records, or those before an error.
func (r *rig) read(c *consume.Consumer, count int) (records []consume.Record, err error) {
	for ctx := kafkatest.Context(r); len(records) < count && err == nil; {
		var polled []consume.Record
		polled, err = c.PollAtMost(ctx, count-len(records))
		for _, record := range polled {
			records = append(records, record.Clone())
		}
	}
	return records, err
}

func offsetsOf(records []consume.Record) (offsets []int64) {
	for _, record := range records {
		offsets = append(offsets, record.Offset)
	}
	return offsets
}

// want reads the records with those offsets.
func (r *rig) want(c *consume.Consumer, offsets ...int64) {
	r.Helper()
	if records, err := r.read(c, len(offsets)); err != nil || !slices.Equal(offsetsOf(records), offsets) {
		r.Fatalf("got %v and %v, want %v", offsetsOf(records), err, offsets)
	}
}

// wantError reads on, and must meet that error before any record.
func (r *rig) wantError(c *consume.Consumer, want error) {
	r.Helper()
	if records, err := r.read(c, 1); !errors.Is(err, want) {
		r.Fatalf("got %v and %v, want %v", offsetsOf(records), err, want)
	}
}

// wantWarning wants exactly one warning so far, of that kind and with those words.
func (r *rig) wantWarning(kind error, words string) {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.warnings) != 1 || !errors.Is(r.warnings[0], kind) || !strings.Contains(r.warnings[0].Error(), words) {
		r.Errorf("got the warnings %q, want %q with %q", r.warnings, kind, words)
	}
}

func (r *rig) wantAll(c *consume.Consumer, offsets ...int64) {
	r.Helper()
	r.want(c, offsets...)
	r.wantError(c, io.EOF)
}

func (r *rig) committed(id int32) int64 {
	r.Helper()
	for _, p := range kafkatest.Admin(r, r.brokers).DescribeProgress(r.Context(), r.config.Group)[0].Partitions {
		if p.TopicPartition == part(id) {
			return p.Committed.Offset
		}
	}
	return -1
}
