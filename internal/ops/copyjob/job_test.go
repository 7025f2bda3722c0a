package copyjob

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func TestACopyIsExactAndARerunAddsOnlyWhatIsNew(t *testing.T) {
	r := newRig(t, 9000)
	if summary := r.run(r.job()); summary.Total.Written != 9000 || !summary.Topics[0].Created {
		t.Errorf("%+v", summary)
	}
	r.wantEqual()
	r.from.Fill(t, 2, 500, 50)
	r.from.Commit(t, "a", r.from.Ends(t, true))
	if summary := r.run(r.job()); summary.Total.Written != 500 || summary.Topics[0].Created {
		t.Errorf("%+v", summary)
	}
	r.wantEqual()
	if verdict := r.verify(r.job()); !verdict.Equal || verdict.Topics[0].Equal != 9500 {
		t.Errorf("%+v", verdict)
	}
}

// Each record that passes starts a run, so the map has chunks.
func TestGroupsOfAFilteredCopyAreAtTheNextRecordCopied(t *testing.T) {
	r := newRig(t, 3000)
	filtered := func() *Job {
		j := r.job()
		j.Filter = "odd offsets"
		j.Stages.Filter = func(_ context.Context, record *consume.Record) (bool, error) { return record.Offset%2 == 1, nil }
		return j
	}
	for round := range uint64(2) {
		r.run(filtered())
		odd := func(record *kgo.Record) bool { return record.Offset%2 == 1 }
		r.from.Digest(t, odd, r.groups...).MustEqual(t, r.to.Digest(t, nil, r.groups...))
		if verdict := r.verify(filtered()); !verdict.Equal {
			t.Errorf("%+v", verdict)
		}
		r.from.Fill(t, round, 30, 10)
	}
	r.wantRefusal(r.job(), "other filters")
}

func TestGroupsThatCannotBeSet(t *testing.T) {
	r := newRig(t, 300)
	r.run(r.job())
	ahead := r.to.Ends(t, true)
	r.to.Commit(t, "a", ahead)
	kafkatest.JoinAndCommit(t, r.to.Addresses, "active", "t", false, 1)
	r.from.Scatter(t, 3, "active")
	r.from.Commit(t, "ahead", map[int32]int64{0: 1e6})

	j := r.job()
	j.Groups = []string{"a", "active", "ahead", "nobody"}
	summary, err := planAndRun(r.ctx, j)
	kafkatest.Must(t, err)
	for i, words := range []string{"", "active on the target", "ahead of the copy", "no commits"} {
		if got := summary.Groups[i].Error; !strings.Contains(got, words) || (got == "") != (words == "") {
			t.Errorf("group %s: %q, want %q", j.Groups[i], got, words)
		}
	}
	if got := r.to.Commits(t, "a"); got[0] != ahead[0] || got[1] != ahead[1] || len(r.to.Commits(t, "ahead")) > 0 {
		t.Errorf("a group was moved back to %v from %v, or one that is ahead was set", got, ahead)
	}
}

func TestAGapIsAnErrorUntilItIsAccepted(t *testing.T) {
	r := newRig(t, 300)
	r.groups = nil
	r.run(r.job())
	first := client.TopicPartition{Topic: "t"}
	end := r.from.Ends(t, true)[0]
	kafkatest.Fill(t, r.from.Addresses, "t", 1, 10)
	kafkatest.Must(t, kafkatest.Admin(t, r.from.Addresses).DeleteRecords(r.ctx, move.Offsets{first: end + 7})[0].Err)
	r.wantRefusal(r.job(), "up to 7 records")

	j := r.job()
	j.AcceptGap = true
	if total := r.run(j).Total; total.Lost != 7 || total.Written != 3 {
		t.Errorf("%+v", total)
	}
	if verdict := r.verify(r.job()); !verdict.Equal || verdict.Topics[0].Gone == 0 {
		t.Errorf("%+v", verdict)
	}
}

func TestATargetThatIsCreatedAgainIsFilledAgain(t *testing.T) {
	r := newRig(t, 300)
	r.groups = nil
	r.run(r.job())
	kafkatest.Must(t, kafkatest.Admin(t, r.to.Addresses).DeleteTopics(r.ctx, "t").Err())
	r.run(r.job())
	r.wantEqual()
}

func TestTimeRanges(t *testing.T) {
	r := newRig(t, 30)
	r.groups = nil
	now, peer := time.Now(), kafkatest.Peer(t, r.from.Addresses, kgo.RecordPartitioner(kgo.ManualPartitioner()))
	minute := func(n int) time.Time { return now.Add(time.Duration(n) * time.Minute) }
	var records []*kgo.Record
	for i := 1; i <= 9; i++ {
		records = append(records, &kgo.Record{Topic: "t", Timestamp: minute(i)})
	}
	kafkatest.Must(t, peer.ProduceSync(r.ctx, records...).FirstErr())
	between := func(from, until int) *Job {
		j := r.job()
		j.From = move.At(minute(from))
		j.Until = move.At(minute(until))
		return j
	}
	for _, step := range []struct{ until, written int }{{6, 3}, {4, 0}, {8, 2}} {
		if total := r.run(between(3, step.until)).Total; total.Written != int64(step.written) {
			t.Errorf("until minute %d: %+v", step.until, total)
		}
	}
	if log := kafkatest.ReadLog(t, r.to.Addresses, "t"); len(log) != 5 || log[0].Timestamp.Unix() != minute(3).Unix() {
		t.Errorf("the target has %d records", len(log))
	}
	r.wantRefusal(between(2, 8), "would be left out")
}

func TestTargetsThatWouldChangeTheRecordsAreRefused(t *testing.T) {
	r := newRig(t, 600)
	r.groups = nil
	kafkatest.CreateTopic(t, r.to.Addresses, admin.NewTopic{Name: "t", Partitions: 5})
	r.wantRefusal(r.job(), "--repartition")
	j := r.job()
	j.Repartition = true
	r.run(j)
	for _, record := range kafkatest.ReadLog(t, r.to.Addresses, "t") {
		if record.Partition != produce.PartitionForKey(record.Key, 5) {
			t.Fatalf("key %s is in partition %d", record.Key, record.Partition)
		}
	}
	if verdict := r.verify(j); !verdict.Equal || verdict.Topics[0].Equal != 600 {
		t.Errorf("%+v", verdict)
	}
	kafkatest.Fill(t, r.to.Addresses, "t", 1, 1)
	if r.verify(j).Equal {
		t.Error("a record too many was not found")
	}

	j = r.job()
	j.ToTopic = "brief"
	j.Settings = map[string]string{"retention.ms": "1"}
	r.wantRefusal(j, "--accept-expiry")
	r.wantRefusal(r.jobTo(kafkatest.Config(r.from.Addresses)), "onto itself")
}

func TestATargetThatKeepsFewerBytesIsNamed(t *testing.T) {
	r := newRig(t, 10)
	for topic, want := range map[string]bool{"delete": true, "compact": false} {
		var said string
		j := r.job()
		j.ToTopic = topic
		j.Settings = map[string]string{"retention.bytes": "1048576", "cleanup.policy": topic}
		j.Notice = func(message string) { said += message }
		r.run(j)
		if strings.Contains(said, "retention.bytes") != want {
			t.Errorf("cleanup.policy=%s: %q", topic, said)
		}
	}
}

func TestBatchesAboveTheTargetsLimitAreCutUp(t *testing.T) {
	r := newRig(t, 6000)
	j := r.job()
	j.Settings = map[string]string{"max.message.bytes": "2000"}
	r.run(j)
	r.wantEqual()
}

func TestWholeBatchesKeepTheirBytes(t *testing.T) {
	r := newRig(t, 20_000)
	sources := map[string]bool{}
	reader, err := r.job().Source.Read(r.ctx, move.Offsets{{Topic: "t"}: 0}, move.End)
	kafkatest.Must(t, err)
	defer reader.Close()
	for err == nil {
		var batches []consume.Batch
		batches, err = reader.Poll(r.ctx)
		for _, b := range batches {
			if len(b.Bytes) >= 8<<10 {
				sources[string(b.Bytes[61:])] = true
			}
		}
	}
	large := len(sources)
	r.run(r.job())
	reader, err = r.job().Target.Read(r.ctx, move.Offsets{{Topic: "t"}: 0}, move.End)
	kafkatest.Must(t, err)
	defer reader.Close()
	for err == nil {
		var batches []consume.Batch
		batches, err = reader.Poll(r.ctx)
		for _, b := range batches {
			delete(sources, string(b.Bytes[61:]))
		}
	}
	if large == 0 || len(sources) > 0 || !errors.Is(err, move.ErrEnd) {
		t.Errorf("%d of %d large batches were encoded again; %v", len(sources), large, err)
	}
}

func TestAtLeastOnceNeedsNoTransactions(t *testing.T) {
	r := newRig(t, 300)
	proxy := kafkatest.NewProxy(t, r.to.Addresses)
	proxy.Inject(kafkatest.Fault{
		Key:  kmsg.InitProducerID,
		When: func(request kmsg.Request) bool { return request.(*kmsg.InitProducerIDRequest).TransactionalID != nil },
		Do:   kafkatest.Edit(func(response *kmsg.InitProducerIDResponse) { response.ErrorCode = 53 }),
	})
	j := r.jobTo(kafkatest.Config(proxy.Addresses))
	r.wantRefusal(j, "--at-least-once")
	j.AtLeastOnce = true
	if summary := r.run(j); summary.Guarantee != "at-least-once" {
		t.Errorf("%+v", summary)
	}
	r.wantEqual()
}

func TestVerifyFindsEachKindOfDifference(t *testing.T) {
	r := newRig(t, 300)
	r.groups = nil
	r.run(r.job())
	kafkatest.Fill(t, r.from.Addresses, "t", 1, 2)
	kafkatest.Fill(t, r.to.Addresses, "t", 2, 2)
	cut := move.Offsets{{Topic: "t", Partition: 2}: 5}
	kafkatest.Must(t, kafkatest.Admin(t, r.to.Addresses).DeleteRecords(r.ctx, cut)[0].Err)
	got := r.verify(r.job()).Topics[0].Comparison
	if got.Equal != 295 || got.Missing != 7 || got.Extra != 4 || got.first == "" {
		t.Errorf("%+v", got)
	}

	withoutProgress := r.job()
	withoutProgress.Name = "another"
	if got := r.verify(withoutProgress).Topics[0].Comparison; got.Different == 0 || got.Equal == 0 {
		t.Errorf("%+v", got)
	}
}

func TestRecordsBehindAnOpenTransactionAreNotPassedOffAsCopied(t *testing.T) {
	r := newRig(t, 30)
	r.groups = nil
	writer := kafkatest.Peer(t, r.from.Addresses, kgo.TransactionalID("open"))
	kafkatest.Must(t, writer.BeginTransaction())
	kafkatest.Must(t, writer.ProduceSync(r.ctx, kafkatest.Record("t", "late")).FirstErr())
	j := r.job()
	var said string
	j.Notice = func(message string) { said += message }
	r.run(j)
	if !strings.Contains(said, "up to 1 records of the source lie behind open") || r.verify(r.job()).Equal {
		t.Errorf("it said %q, or the sides were found equal", said)
	}
	kafkatest.Must(t, writer.EndTransaction(r.ctx, kgo.TryCommit))
	r.from.AwaitStable(t)
	r.run(r.job())
	r.wantEqual()
}

func TestVerifyAllowsOnlyForCompactionThatALaterRecordExplains(t *testing.T) {
	r := newRig(t, 30)
	r.groups = nil
	peer := kafkatest.Peer(t, r.from.Addresses, kgo.RecordPartitioner(kgo.ManualPartitioner()))
	for _, key := range []string{"replaced", "lost", "replaced"} {
		kafkatest.Must(t, peer.ProduceSync(r.ctx, &kgo.Record{Topic: "t", Key: []byte(key), Value: []byte("v")}).FirstErr())
	}
	// The job sees what it would on a replica that lacks the first two of those.
	end := r.from.Ends(t, true)[0]
	j := r.job()
	j.Stages.Filter = func(_ context.Context, record *consume.Record) (bool, error) {
		return record.Partition != 0 || record.Offset < end-3 || record.Offset == end-1, nil
	}
	r.run(j)
	if got := r.verify(r.job()).Topics[0]; got.Missing != 2 {
		t.Errorf("without compaction: %+v", got)
	}
	resource := admin.Resource{Type: admin.TopicResource, Name: "t"}
	changes := map[admin.Resource]admin.ConfigChange{resource: {Set: map[string]string{"cleanup.policy": "compact"}}}
	kafkatest.Must(t, kafkatest.Admin(t, r.from.Addresses).AlterConfigs(r.ctx, changes)[resource])
	if got := r.verify(r.job()).Topics[0]; got.Missing != 1 || got.Compacted != 1 {
		t.Errorf("with compaction: %+v", got)
	}
}
