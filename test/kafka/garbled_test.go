//go:build kafka

package kafka_test

import (
	"flag"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

var garbleSeeds = flag.Int("garble", 30, "runs of each command with garbled replies")

// Each command runs once as it should, and then again and again with some of its replies spoilt. Go exits with 2
// on a panic, and when it is out of memory.
func TestNoGarbledReplyPanicsOrFillsTheMemory(t *testing.T) {
	t.Parallel() // so that it follows the tests of all groups: the members that it leaves behind expire at any time
	seeds := *garbleSeeds
	if testing.Short() {
		seeds = 8
	}
	createTopic(t, admin.NewTopic{Name: "garbled", Partitions: 2, ReplicationFactor: 2})
	kafkatest.Fill(t, cluster.Addresses, "garbled", 2, 10)
	t.Cleanup(kafkatest.JoinAndCommit(t, cluster.Addresses, "garbled", "garbled", false, 5).Close)
	plan := saved(t, `{"partitions":[{"topic":"garbled","partition":0,"offset":0,"replicas":[1,2]}]}`)
	impatient := saved(t, "default.api.timeout.ms=500\nmax.block.ms=500\nrequest.timeout.ms=500\n"+
		"delivery.timeout.ms=600\nretry.backoff.ms=5\nsession.timeout.ms=6000")

	for i, line := range []string{
		"topics --describe --topic garbled", "topics --describe --topic garbled --output table",
		"topics --create --topic garbled2 --dry-run --placement balanced --partitions 2",
		"topics --alter --topic garbled --partitions 3 --placement classic --dry-run", "cluster", "cluster --output json",
		"cluster --diagnose", "broker-api-versions", "get-offsets --topic garbled",
		"log-dirs --describe --topic-list garbled", "configs --describe --topic garbled --all",
		"configs --describe --entity-type users",
		"leader-election --election-type preferred --topic garbled --partition 0",
		"delete-records --offset-json-file " + plan,
		"reassign --generate --topic garbled --broker-list 1,2,3",
		"reassign --verify --preserve-throttles --reassignment-json-file " + plan, "reassign --list",
		"groups --list --state", "groups --describe --group garbled", "groups --describe --group garbled --members --verbose",
		"groups --reset-offsets --group garbled2 --topic garbled --to-earliest --execute",
		"produce --topic garbled",
		"consume --topic garbled --from-beginning --max-messages 5 --group garbled{} --timeout-ms 500",
		"consume --topic garbled --from-beginning --max-messages 5 --group garbled{} --timeout-ms 500 " +
			"--command-property group.protocol=consumer",
		"perf e2e --topic garbled --num-records 5 --record-size 1 --throughput -1 --verify",
		"perf producer --topic garbled --num-records 5 --record-size 1 --throughput -1 --transactional-id garbled{}",
	} {
		t.Run(strings.Fields(line)[0], func(t *testing.T) {
			t.Parallel()
			run := func(seed int, fault kafkatest.Fault) (requests int) {
				proxy := kafkatest.NewProxy(t, cluster.Addresses)
				injected := proxy.Inject(fault)
				args := strings.ReplaceAll(line, "{}", fmt.Sprint(i, "-", seed)) +
					" --command-config " + impatient + " --bootstrap-server " + proxy.Addresses[0]
				p := newProcess(t, "prlimit", "--data=1000000000 "+cluster.Kgo+" "+args).input("x\n")
				p.start()
				defer time.AfterFunc(3*time.Second, func() { _ = p.Process.Kill() }).Stop() // A reply may ask for a long wait.
				if p.exit() == 2 {
					t.Fatalf("%s, seed %d:\n%.1500s", line, seed, &p.stderr)
				}
				return injected.Fired()
			}
			requests := run(-1, kafkatest.Fault{Key: kafkatest.AnyKey, Do: (*kafkatest.Exchange).Pass})
			for seed := range seeds {
				var seen atomic.Int64
				run(seed, kafkatest.Fault{Key: kafkatest.AnyKey, Do: func(e *kafkatest.Exchange) {
					// Most requests are handshakes, and a run seldom outlives a spoilt one.
					turn := seed + int(seen.Add(1))
					if turn%min(requests, 4) == 0 && (e.Request.Key() != kmsg.ApiVersions.Int16() || seed%7 == 0) {
						kafkatest.Garble(uint64(seed<<16 + turn))(e)
					} else {
						e.Pass()
					}
				}})
			}
		})
	}
}
