package consume

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
	franz "github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

func lastLines(text string, count int) string {
	lines := strings.SplitAfter(text, "\n")
	return strings.Join(lines[max(len(lines)-1-count, 0):], "")
}

func TestLastCountsRecordsAndNotOffsets(t *testing.T) {
	addresses := filled(t, 1, 30)
	peer := kafkatest.Peer(t, addresses, franz.TransactionalID("gaps"))
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 12 {
		kafkatest.Must(t, peer.BeginTransaction())
		var records []*franz.Record
		for j := range 1 + random.IntN(20) {
			records = append(records, kafkatest.Record("t", fmt.Sprint(i, ".", j)))
		}
		kafkatest.Must(t, peer.ProduceSync(t.Context(), records...).FirstErr())
		kafkatest.Must(t, peer.EndTransaction(t.Context(), franz.TransactionEndTry(i%3 == 0)))
	}
	before := map[client.TopicPartition]int64{{Topic: "t"}: 20}
	kafkatest.Must(t, kafkatest.Admin(t, addresses).DeleteRecords(t.Context(), before)[0].Err)

	for _, level := range []string{" --isolation-level read_committed", " --isolation-level read_uncommitted"} {
		all := start(t, addresses, "--from-beginning --until-end"+level).ends(t, 0)
		total := strings.Count(all, "\n")
		for _, count := range []int{1, 7, total - 1, total, total + 5, 1 << 62} {
			if got := start(t, addresses, fmt.Sprint("--last ", count, level)).ends(t, 0); got != lastLines(all, count) {
				t.Errorf("--last %d%s: %q", count, level, got)
			}
		}
	}
}

func TestFollowGoesOnWithoutAGap(t *testing.T) {
	addresses := filled(t, 1, 10)
	all, one := start(t, addresses, "--last 2 --follow"), start(t, addresses, "--last 2 --follow --partition 0")
	all.stdout.await(t, "9\n")
	one.stdout.await(t, "9\n")
	kafkatest.Fill(t, addresses, "t", 1, 3)
	for _, run := range []*command{all, one} {
		run.stdout.await(t, "2\n")
		run.interrupt()
		if got := run.ends(t, 0); got != numbers(8, 10)+numbers(0, 3) {
			t.Errorf("%q", got)
		}
	}
}

func TestASearchKeepsEachPartitionsOrder(t *testing.T) {
	const partitions, each = 5, 6000
	found := start(t, filled(t, partitions, each), `--until-end --filter .value>=1000 --format %p:%s\n`).ends(t, 0)
	var byPartition [partitions]strings.Builder
	for line := range strings.Lines(found) {
		byPartition[line[0]-'0'].WriteString(line[2:])
	}
	for partition := range byPartition {
		if byPartition[partition].String() != numbers(1000, each) {
			t.Errorf("partition %d is not whole, or not in order", partition)
		}
	}
}

func TestASearchShowsItsProgressOnATerminal(t *testing.T) {
	proxy := kafkatest.NewProxy(t, filled(t, 1, 10))
	shown := make(chan struct{})
	proxy.Inject(kafkatest.Fault{Key: kmsg.Fetch, Do: func(e *kafkatest.Exchange) {
		e.Await(shown)
		e.Pass()
	}})
	run := (&command{terminal: true}).start(t, proxy.Addresses, "--until-end --grep 7")
	run.stderr.await(t, "0 read, 0 found")
	close(shown)
	if got := run.ends(t, 0, "\x1b[KProcessed"); got != "7\n" {
		t.Errorf("%q", got)
	}
}

func TestATableIsInProportionToItsRecords(t *testing.T) {
	const small, large = 3000, 500_000
	addresses := filled(t, 1, small)
	record := kafkatest.Record("t", strings.Repeat("世", large/3))
	kafkatest.Must(t, kafkatest.Peer(t, addresses).ProduceSync(t.Context(), record).FirstErr())
	const line = "--from-beginning --until-end --output table"

	table := start(t, addresses, line).ends(t, 0)
	if strings.Count(table, "Offset") != 1 || strings.Count(table, "\n") != small+5 || len(table) > large+small*300 {
		t.Errorf("%d bytes in %d lines", len(table), strings.Count(table, "\n"))
	}
	wrapped := (&command{terminal: true}).start(t, addresses, line).ends(t, 0)
	if strings.Count(wrapped, "世") != large/3 {
		t.Error("the value is cut off")
	}
	widths := map[int]bool{}
	for line := range strings.Lines(wrapped[len(wrapped)-20_000:]) {
		if strings.HasPrefix(line, "│") {
			widths[twwidth.Width(strings.TrimSpace(line))] = true
		}
	}
	if len(widths) != 1 {
		t.Errorf("the rows have the widths %v", widths)
	}
}
