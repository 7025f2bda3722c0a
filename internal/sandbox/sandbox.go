// Package sandbox is a three-broker cluster inside the process, on loopback.
//
// kfake keeps the logs, transactions and groups. It knows nothing of replicas, and reports success for much that
// it does not do, so every connection passes through a gate that either does the thing or refuses it.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/assign"
)

// ClusterID is the id of a sandbox that is given no other.
const ClusterID = "kgo-sandbox"

// Feature is finalized on every sandbox, whatever its id, so that its results can be told apart from Kafka's.
const Feature = "kgo.sandbox"

// CheckClusterID refuses an id that the files and messages which hold it might not keep as it is.
func CheckClusterID(id string) error {
	if !regexp.MustCompile(`\A[\w.-]{1,255}\z`).MatchString(id) {
		return errors.New("a cluster id has 1 to 255 letters, digits, dots, dashes and underscores")
	}
	return nil
}

const (
	brokerCount       = 3
	retentionInterval = time.Second
)

func brokerIDs() []int32 { return []int32{1, 2, 3} }

// Sandbox is a running cluster. Its brokers have the ids 1 to 3.
type Sandbox struct {
	// Fake lets tests inject faults.
	Fake *kfake.Cluster

	registry   *Registry
	dir        string
	logger     *slog.Logger
	ready      chan struct{} // closed once Fake is set
	stop       context.CancelFunc
	background sync.WaitGroup // what calls into Fake, which would block for ever once that is closed

	mu       sync.Mutex
	closed   bool
	replicas map[string]assign.Replicas
	placed   int // partitions so far, so that each topic starts on the next broker
}

// Start is [StartLogging] without a log.
func Start(firstPort int, options ...kfake.Opt) (*Sandbox, error) {
	return StartLogging(slog.New(slog.DiscardHandler), firstPort, options...)
}

// StartLogging listens on firstPort and the two after it, or on any free ports if it is 0. Records are kept in
// a temporary directory until Close. Each request's name goes to the logger.
func StartLogging(logger *slog.Logger, firstPort int, options ...kfake.Opt) (*Sandbox, error) {
	dir, err := os.MkdirTemp("", "kgo-sandbox-")
	if err != nil {
		return nil, err
	}
	s := &Sandbox{dir: dir, logger: logger, ready: make(chan struct{}), replicas: map[string]assign.Replicas{}}

	// kfake counts its brokers from 0, and Kafka's users from 1: it gets one too many, and loses the first.
	ports := make([]int, brokerCount+1)
	for id := 1; firstPort != 0 && id <= brokerCount; id++ {
		ports[id] = firstPort + id - 1
	}
	s.Fake, err = kfake.NewCluster(append([]kfake.Opt{
		kfake.Ports(ports...), kfake.ClusterID(ClusterID), kfake.DataDir(dir), kfake.ListenFn(s.listen),
		kfake.BrokerConfigs(map[string]string{"group.consumer.heartbeat.interval.ms": "250"}),
	}, options...)...)
	close(s.ready)
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, fmt.Errorf("starting the sandbox: %w", err)
	}

	s.Fake.ControlKey(kmsg.Produce.Int16(), separateTopicIDs)

	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	s.background.Go(func() {
		for backoff.Sleep(ctx, retentionInterval) {
			s.Fake.ApplyRetention()
		}
	})
	if err := s.Fake.RemoveNode(0); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// ServeRegistry starts a schema registry on a port, or on any that is free for 0, and returns its URL. It may be called
// once, and Close stops the registry too.
func (s *Sandbox) ServeRegistry(port int) (url string, err error) {
	s.registry, err = StartRegistry(port)
	if err != nil {
		return "", err
	}
	return s.registry.URL, nil
}

// Addresses are the brokers' host:port.
func (s *Sandbox) Addresses() []string {
	addresses := s.Fake.ListenAddrs()
	slices.SortFunc(addresses, func(a, b string) int { return port(a) - port(b) })
	return addresses
}

func port(address string) int {
	_, text, _ := net.SplitHostPort(address)
	number, _ := strconv.Atoi(text)
	return number
}

// Close stops the brokers and removes their records.
func (s *Sandbox) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	if s.registry != nil {
		s.registry.Close()
	}
	s.stop()
	s.background.Wait()
	// kfake may still handle a queued request after it has closed, and would make its files again.
	s.Fake.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
		s.Fake.KeepControl()
		return nil, net.ErrClosed, true
	})
	s.Fake.Close()
	return os.RemoveAll(s.dir)
}

// locked runs work that reads the replicas or calls into Fake, unless the sandbox is closing.
func (s *Sandbox) locked(work func()) {
	<-s.ready
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed && s.Fake != nil {
		work()
	}
}

// ForExample starts a sandbox for a runnable example, which has no test to fail.
func ForExample() (addresses []string, stop func()) {
	s, err := Start(0)
	if err != nil {
		panic(err)
	}
	return s.Addresses(), func() { _ = s.Close() }
}
