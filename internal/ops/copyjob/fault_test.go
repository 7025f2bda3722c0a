package copyjob

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// freezer stops all that a job writes to its target from some request on, as if its process were paused.
type freezer struct {
	key            kmsg.Key
	left           atomic.Int64
	frozen, thawed chan struct{}
}

type freezingConn struct {
	net.Conn
	*freezer
}

func (f *freezer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return freezingConn{conn, f}, nil
}

func (c freezingConn) Write(data []byte) (int, error) {
	startsRequest := len(data) > 8 && data[0] == 0 && data[4] == 0 && kmsg.Key(data[5]) == c.key
	if startsRequest && c.left.Add(-1) == 0 {
		close(c.frozen)
	}
	select {
	case <-c.frozen:
		<-c.thawed
	default:
	}
	return c.Conn.Write(data)
}

// To its successor, a paused process is one that has crashed. When it wakes, it still must not add anything.
func TestAProcessIsPausedAndReplaced(t *testing.T) {
	t.Parallel()
	for _, at := range []struct {
		key     kmsg.Key
		request int64
	}{
		{kmsg.InitProducerID, 1}, {kmsg.Produce, 1}, {kmsg.Produce, 2}, {kmsg.Produce, 5}, {kmsg.EndTxn, 1}, {kmsg.EndTxn, 2},
	} {
		t.Run(fmt.Sprint(at.key.Name(), at.request), func(t *testing.T) {
			r := newRig(t, 600)
			f := &freezer{key: at.key, frozen: make(chan struct{}), thawed: make(chan struct{})}
			f.left.Store(at.request)
			config := kafkatest.Config(r.to.Addresses)
			config.Dial = f.dial
			paused, ended := r.jobTo(config), make(chan error, 1)
			go func() {
				_, err := planAndRun(r.ctx, paused)
				ended <- err
			}()
			select {
			case <-f.frozen:
			case err := <-ended:
				t.Fatalf("the job was never paused: %v", err)
			}
			thaw := sync.OnceFunc(func() { close(f.thawed) })
			defer thaw()
			r.run(r.job())
			thaw()
			kafkatest.Must(t, <-ended)
			r.wantEqual()
		})
	}
}

func TestLostResponsesRepeatNothing(t *testing.T) {
	r := newRig(t, 3000)
	proxy := kafkatest.NewProxy(t, r.to.Addresses)
	proxy.Inject(kafkatest.Fault{Key: kmsg.Produce, After: 3, Times: 2, Do: kafkatest.LoseReply})
	// The commit happens, and the job is told that it was fenced.
	proxy.Inject(kafkatest.Fault{Key: kmsg.EndTxn, After: 1, Times: 1, Do: kafkatest.Edit(
		func(response *kmsg.EndTxnResponse) { response.ErrorCode = 90 })})
	if total := r.run(r.jobTo(kafkatest.Config(proxy.Addresses))).Total; total.Written != 3000 {
		t.Errorf("%+v", total)
	}
	r.wantEqual()
}

func TestProcessesShareAJob(t *testing.T) {
	r := newRig(t, 3000)
	began := time.Now()
	var processes sync.WaitGroup
	var shared atomic.Bool
	for range 2 {
		j := r.job()
		j.Rate.Records = 1500
		processes.Go(func() {
			summary, err := planAndRun(r.ctx, j)
			if err != nil || summary.Total.Remaining > 0 {
				t.Errorf("%+v, %v", summary.Total, err)
			}
		})
	}
	processes.Wait()
	kafkatest.Must(t, scan(r.ctx, r.job(), claimPartition, func(_ claimKey, claim *claimValue, _ int64) error {
		shared.CompareAndSwap(false, claim != nil && claim.Members == 2)
		return nil
	}))
	if elapsed := time.Since(began); !shared.Load() || elapsed < 700*time.Millisecond {
		t.Errorf("shared: %v, and the limit of the rate let it end after %v", shared.Load(), elapsed)
	}
	r.wantEqual()
}

func TestFollowingFindsNewRecordsTopicsAndCommits(t *testing.T) {
	r := newRig(t, 300)
	j := r.job()
	j.Until = move.Never
	j.watchInterval = 100 * time.Millisecond
	var written atomic.Int64
	j.OnProgress = func(summary Summary) { written.Store(summary.Total.Written) }
	ctx, interrupt := context.WithCancel(r.ctx)
	ended := make(chan error, 1)
	go func() {
		_, err := planAndRun(ctx, j)
		ended <- err
	}()
	kafkatest.Eventually(t, "the groups are set", func() bool { return len(r.to.Commits(t, "c")) > 0 })
	r.from.Fill(t, 2, 100, 10)
	kafkatest.CreateTopic(t, r.from.Addresses, admin.NewTopic{Name: "t2", Partitions: 1})
	kafkatest.Fill(t, r.from.Addresses, "t2", 1, 5)
	kafkatest.Eventually(t, "all is copied", func() bool { return written.Load() == 405 })
	interrupt()
	kafkatest.Must(t, <-ended)
	r.wantEqual()
}
