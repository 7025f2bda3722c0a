//go:build kafka

package kafka_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/movetest"
	"github.com/kgo-cli/kgo/internal/testkit/realkafka"
	"github.com/kgo-cli/kgo/pkg/admin"
)

var (
	movingSeed    = flag.Uint64("moving-seed", 1, "of TestMovingSurvivesKills")
	movingRecords = flag.Int("moving-records", 5_500_000, "that it writes, before compaction and the cut of the head")
	movingKills   = flag.Int("moving-kills", 20, "of its copy, and again of its backup")
)

// killing is the state of TestMovingSurvivesKills.
type killing struct {
	*testing.T
	random *rand.Rand
	other  *realkafka.Cluster // the target
}

// The source is the suite's cluster, of any release, and the target another three brokers of the newest.
func TestMovingSurvivesKills(t *testing.T) {
	needsOwnCluster(t)
	if testing.Short() {
		t.Skip("takes minutes")
	}
	t.Setenv("KAFKA_VERSION", realkafka.Newest)
	other, err := realkafka.StartPlain(t.Context())
	kafkatest.Must(t, err)
	t.Cleanup(func() { kafkatest.Must(t, other.Stop()) })
	k := &killing{T: t, random: rand.New(rand.NewPCG(*movingSeed, 0)), other: other}

	source := newCompactedTopic(t, 6, *movingSeed, *movingRecords/10, 20_000)
	source.Fill(t, *movingSeed+1, *movingRecords-*movingRecords/10, 40_000)
	cutHead(t, source)
	groups := []string{"a", "b", "c", "d", "e"}
	source.Scatter(t, *movingSeed, groups...)
	want := source.Digest(t, nil, groups...)
	from := fmt.Sprintf(" --bootstrap-server %s --topic %s", cluster.Bootstrap(), source.Name)
	withGroups := " --groups " + strings.Join(groups, ",")
	runKgo(t, 0, "cluster --assert brokers==3 --wait 2m --bootstrap-server "+other.Bootstrap())

	target := movetest.Topic{Addresses: other.Addresses, Name: source.Name, Partitions: source.Partitions}
	line := "copy" + from + withGroups + " --to-bootstrap-server " + other.Bootstrap()
	k.killJob(line, target, *movingKills, true)
	runKgo(t, 0, line+" --verify")
	want.MustEqual(t, target.Digest(t, nil, groups...))

	dir := " --dir " + t.TempDir()
	k.killBackup("backup"+from+dir, dir)
	target.Name = "restored"
	line = "restore --to-topic restored --bootstrap-server " + other.Bootstrap() + dir + withGroups
	k.killJob(line, target, max(*movingKills/5, 1), false)
	want.MustEqual(t, target.Digest(t, nil, groups...))
	t.Logf("%d records went from Kafka %s to %s, by a copy and by a backup that were each killed %d times",
		want.Records, cluster.Version, other.Version, *movingKills)
}

// victim is a process of kgo.
type victim struct {
	*exec.Cmd
	printed bytes.Buffer
	ended   chan struct{}
}

func (k *killing) start(line string) *victim {
	v := &victim{Cmd: exec.CommandContext(k.Context(), cluster.Kgo, strings.Fields(line)...), ended: make(chan struct{})}
	v.Stdout = &v.printed
	v.Stderr = &v.printed
	kafkatest.Must(k, v.Start())
	go func() {
		_ = v.Wait()
		close(v.ended)
	}()
	return v
}

// kill fails the test if the process has ended by itself.
func (k *killing) kill(v *victim) {
	k.Helper()
	_ = v.Process.Kill()
	<-v.ended
	if v.ProcessState.Exited() {
		k.Fatalf("%v ended before it was killed, with code %d:\n%s", v.Args, v.ProcessState.ExitCode(), &v.printed)
	}
}

func (k *killing) pause(most time.Duration) { time.Sleep(time.Duration(k.random.Int64N(int64(most)))) }

// killJob has most lives end while records are being written, some while they start, and some with a second process.
// A life that loses a broker is slowed down, so that it lasts until the broker is back.
func (k *killing) killJob(line string, target movetest.Topic, kills int, brokersToo bool) {
	slow := func(share int) string { return fmt.Sprint(line, " --throughput ", *movingRecords/kills/share) }
	for life := range kills {
		switch {
		case brokersToo && life%6 == 1:
			k.loseBroker(cluster, slow(60), target)
		case brokersToo && life%6 == 2:
			k.loseBroker(k.other, slow(60), target)
		case life%6 == 3:
			first, second := k.start(slow(20)), k.start(slow(20))
			k.awaitGrowth(target, first, second)
			k.pause(2 * time.Second)
			k.kill(first)
			k.pause(time.Second)
			k.kill(second)
		case life%6 == 5:
			v := k.start(slow(3))
			k.pause(300 * time.Millisecond)
			k.kill(v)
		default:
			v := k.start(slow(3))
			k.awaitGrowth(target, v)
			k.pause(1500 * time.Millisecond)
			k.kill(v)
		}
	}
	for _, v := range []*victim{k.start(line), k.start(line)} {
		<-v.ended
		counts, _, _ := strings.Cut(v.printed.String(), "GROUP")
		k.Log(counts)
		if !v.ProcessState.Success() {
			k.Fatalf("%v ended with code %d", v.Args, v.ProcessState.ExitCode())
		}
	}
}

// loseBroker spares broker 1, which is the only controller.
func (k *killing) loseBroker(of *realkafka.Cluster, line string, target movetest.Topic) {
	v, broker := k.start(line), 2+k.random.IntN(2)
	k.awaitGrowth(target, v)
	k.pause(time.Second)
	kafkatest.Must(k, of.Signal(broker, syscall.SIGKILL))
	kafkatest.Eventually(k, "the broker has ended", func() bool { return !of.Running(broker) })
	if of == cluster {
		restartBroker(k.T, broker)
	} else {
		kafkatest.Must(k, of.Restart(k.Context(), broker))
		runKgo(k.T, 0, "cluster --assert healthy --assert brokers==3 --wait 2m --bootstrap-server "+of.Bootstrap())
	}
	k.awaitGrowth(target, v)
	k.kill(v)
	k.Logf("broker %d of Kafka %s was killed: %s", broker, of.Bootstrap(), &v.printed)
}

// awaitGrowth returns when the target has gained more than the markers of an abort.
func (k *killing) awaitGrowth(target movetest.Topic, running ...*victim) {
	a := kafkatest.Admin(k, target.Addresses)
	size := func() (total int64) {
		if a.DescribeTopics(k.Context(), admin.TopicQuery{Names: []string{target.Name}})[0].Err != nil {
			return 0
		}
		for _, end := range target.Ends(k, false) {
			total += end
		}
		return total
	}
	before := size()
	kafkatest.Eventually(k, "the target grows", func() bool {
		for _, v := range running {
			select {
			case <-v.ended:
				k.kill(v)
			default:
			}
		}
		return size() > before+4*int64(target.Partitions)
	})
}

// killBackup also has files stop growing, as they do on a full disk.
func (k *killing) killBackup(line, dir string) {
	const unfinished = 3
	limited := exec.CommandContext(k.Context(), "bash", "-c", "ulimit -f 64; exec "+cluster.Kgo+" "+line)
	printed, _ := limited.CombinedOutput()
	if limited.ProcessState.ExitCode() != 1 || !strings.Contains(string(printed), "file too large") {
		k.Fatalf("without room for its files, the backup printed:\n%s", printed)
	}
	for range *movingKills {
		runKgo(k.T, unfinished, "backup --verify"+dir)
		v := k.start(fmt.Sprint(line, " --throughput ", *movingRecords / *movingKills / 3))
		k.pause(2500 * time.Millisecond)
		k.kill(v)
	}
	k.Log(runKgo(k.T, 0, line))
	runKgo(k.T, 0, "backup --verify"+dir)
}
