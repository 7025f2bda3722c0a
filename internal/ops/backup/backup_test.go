package backup

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/movetest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/consume"
)

const sample = "../../../testdata/formats/backup-v1"

type rig struct {
	*testing.T
	topic movetest.Topic
	dir   string
}

func newRig(t *testing.T, records int) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{T: t, dir: filepath.Join(t.TempDir(), "backup")}
	r.topic = movetest.Topic{Addresses: kafkatest.Sandbox(t).Addresses(), Name: "t", Partitions: 2}
	kafkatest.CreateTopic(t, r.topic.Addresses, admin.NewTopic{Name: "t", Partitions: 2})
	r.topic.Fill(t, 1, records, records/3)
	return r
}

func (r *rig) newRun() *Run {
	pattern, err := topicpattern.Compile("t")
	kafkatest.Must(r, err)
	source := &move.Cluster{
		Client: kafkatest.Client(r, kafkatest.Config(r.topic.Addresses)), Topics: pattern,
		Consumer: consume.DefaultConfig(r.topic.Addresses...),
	}
	return &Run{Dir: r.dir, Source: source, Selection: move.Everything(), Notice: func(text string) { r.Log(text) }}
}

func (r *rig) save(run *Run) move.Tally {
	r.Helper()
	summary, err := run.Do(kafkatest.Context(r))
	kafkatest.Must(r, err)
	return summary.Total
}

// stored returns the topic's records for which keep is true, sorted.
func (r *rig) stored(keep func(offset int64) bool) (lines []string) {
	for record := range kafkatest.Log(r, r.topic.Addresses, "t") {
		if keep(record.Offset) {
			lines = append(lines, line(record.Partition, record.Offset, record.Timestamp, record.Value, len(record.Headers)))
		}
	}
	slices.Sort(lines)
	return lines
}

func all(int64) bool { return true }

func line(partition int32, offset int64, at time.Time, value []byte, headers int) string {
	return fmt.Sprintf("%d %06d %d %s %v %d", partition, offset, at.UnixMilli(), value, value == nil, headers)
}

func search(t *testing.T, dir string, q Query) (lines []string) {
	t.Helper()
	b, err := Open(dir)
	kafkatest.Must(t, err)
	defer b.Close()
	q.Topics = b.Names()
	sources, _, err := b.Search(t.Context(), q)
	kafkatest.Must(t, err)
	for _, source := range sources {
		for {
			records, err := source.Poll(t.Context(), 7)
			if errors.Is(err, io.EOF) {
				break
			}
			kafkatest.Must(t, err)
			for _, r := range records {
				lines = append(lines, line(r.Partition, r.Offset, r.Timestamp, r.Value, len(r.Headers)))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func (r *rig) wantRecords(keep func(offset int64) bool) {
	r.Helper()
	kafkatest.Must(r, verify(r.dir))
	got := search(r.T, r.dir, Query{From: move.Start, Until: move.End, SideBySide: true})
	if want := r.stored(keep); !slices.Equal(got, want) {
		r.Fatalf("the backup has %d records, and the topic %d, or they differ", len(got), len(want))
	}
}

func verify(dir string) error {
	b, err := Open(dir)
	if err != nil {
		return err
	}
	defer b.Close()
	_, err = b.Verify(context.Background(), func(int64, int64) {})
	return err
}

func TestEachRunAddsWhatIsNewOverWhatACrashLeft(t *testing.T) {
	r := newRig(t, 60_000)
	r.save(r.newRun())
	file, err := os.OpenFile(filepath.Join(r.dir, filePath(0, 0, 0)), os.O_APPEND|os.O_WRONLY, 0)
	kafkatest.Must(t, err)
	_, err = file.Write(bytes.Repeat([]byte("half a batch"), 9999))
	kafkatest.Must(t, errors.Join(err, file.Close()))
	kafkatest.Must(t, verify(r.dir))

	r.topic.Fill(t, 2, 200, 50)
	if total := r.save(r.newRun()); total.Written != 200 || total.Remaining != 0 {
		t.Errorf("%+v", total)
	}
	r.wantRecords(all)
}

func TestAFilteredBackupKeepsOffsets(t *testing.T) {
	r := newRig(t, 900)
	run := r.newRun()
	run.Filter = "every third"
	run.Stages.Filter = func(_ context.Context, record *consume.Record) (bool, error) { return record.Offset%3 == 0, nil }
	r.save(run)
	r.wantRecords(func(offset int64) bool { return offset%3 == 0 })
	if _, err := r.newRun().Do(t.Context()); err == nil || !strings.Contains(err.Error(), "other filters") {
		t.Error(err)
	}
}

func TestAnInterruptedRunIsGoodAsFarAsItGot(t *testing.T) {
	r := newRig(t, 900)
	ctx, interrupt := context.WithCancel(t.Context())
	run := r.newRun()
	run.Rate.Records = 300
	run.Stages.Filter = func(_ context.Context, record *consume.Record) (bool, error) {
		if record.Offset > 40 {
			interrupt()
		}
		return true, nil
	}
	summary, err := run.Do(ctx)
	if !errors.Is(err, context.Canceled) || summary.Total.Written == 0 || summary.Total.Remaining == 0 {
		t.Fatalf("%+v, %v", summary, err)
	}
	if total := r.save(r.newRun()); total.Written+summary.Total.Written != 900 {
		t.Errorf("%+v after %+v", total, summary.Total)
	}
	r.wantRecords(all)
}

func TestFoldersThatAreNotThisBackupAreRefused(t *testing.T) {
	r := newRig(t, 30)
	wantRefusal := func(words string) {
		t.Helper()
		if _, err := r.newRun().Do(t.Context()); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	r.save(r.newRun())
	other := flock.New(filepath.Join(r.dir, lockName))
	kafkatest.Must(t, other.Lock())
	wantRefusal("another kgo backup")
	kafkatest.Must(t, other.Unlock())

	kafkatest.Must(t, kafkatest.Admin(t, r.topic.Addresses).DeleteTopics(t.Context(), "t").Err())
	kafkatest.CreateTopic(t, r.topic.Addresses, admin.NewTopic{Name: "t", Partitions: 2})
	wantRefusal("created again")
	kafkatest.Must(t, os.Truncate(filepath.Join(r.dir, filePath(0, 1, 0)), 70))
	wantRefusal("shorter")
	kafkatest.Must(t, os.Remove(filepath.Join(r.dir, manifestName)))
	wantRefusal("not empty")
}

func TestSearchesByPlace(t *testing.T) {
	r := newRig(t, 900)
	r.save(r.newRun())
	second := slices.DeleteFunc(r.stored(all), func(line string) bool { return line[0] != '1' })
	q := Query{Partition: new(int32(1)), From: move.Start, Until: move.End, Last: new(int64(25))}
	if got := search(t, r.dir, q); !slices.Equal(got, second[len(second)-25:]) {
		t.Errorf("the last 25: %q", got)
	}

	stamp := func(line string) string { return strings.Fields(line)[2] }
	newest := stamp(slices.MaxFunc(second, func(a, b string) int { return strings.Compare(stamp(a), stamp(b)) }))
	at := slices.IndexFunc(second, func(line string) bool { return stamp(line) == newest })
	q.Last = nil
	_, err := fmt.Sscan(newest, &q.Until)
	kafkatest.Must(t, err)
	if got := search(t, r.dir, q); !slices.Equal(got, second[:at]) {
		t.Errorf("%d records lie before the newest, want %d", len(got), at)
	}
}

func copySample(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	kafkatest.Must(t, os.CopyFS(dir, os.DirFS(sample)))
	return dir
}

func TestAnyChangeToTheSampleIsFound(t *testing.T) {
	t.Parallel()
	dir, random := copySample(t), rand.New(rand.NewPCG(1, 1))
	if got := search(t, dir, Query{From: move.Start, Until: move.End}); len(got) != 5 || verify(dir) != nil {
		t.Fatalf("the sample has %q; %v", got, verify(dir))
	}
	for _, name := range []string{manifestName, filePath(0, 0, 0), filePath(0, 1, 0)} {
		path := filepath.Join(dir, name)
		intact, err := os.ReadFile(path)
		kafkatest.Must(t, err)
		for at := range len(bytes.TrimSpace(intact)) {
			flipped := bytes.Clone(intact)
			flipped[at] ^= 1 << random.IntN(5) // The sixth bit is the letter case, which JSON's keys may have either way.
			for _, spoilt := range [][]byte{flipped, intact[:at]} {
				kafkatest.Must(t, os.WriteFile(path, spoilt, 0o600))
				if verify(dir) == nil {
					t.Fatalf("a change at byte %d of %s was not found", at, name)
				}
			}
		}
		kafkatest.Must(t, os.WriteFile(path, intact, 0o600))
	}
}

func TestAManifestIsNotTrustedForItsChecksum(t *testing.T) {
	t.Parallel()
	for before, after := range map[string]string{
		`"name":"payments"`: `"name":"../../payments"`,
		`"partitions":2`:    `"partitions":2000000000`,
		`"next":4`:          `"next":1`,
		`"logs":[`:          `"logs":[null],"x":[`,
	} {
		dir := copySample(t)
		text, err := os.ReadFile(filepath.Join(dir, manifestName))
		kafkatest.Must(t, err)
		var outer envelope
		var body bytes.Buffer
		kafkatest.Must(t, json.Unmarshal(text, &outer))
		kafkatest.Must(t, json.Compact(&body, outer.Backup))
		outer.Backup = bytes.Replace(body.Bytes(), []byte(before), []byte(after), 1)
		outer.CRC32C = extendCRC(0, outer.Backup)
		text, _ = json.Marshal(outer)
		kafkatest.Must(t, os.WriteFile(filepath.Join(dir, manifestName), text, 0o600))
		if err := verify(dir); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: %v", after, err)
		}
	}
}
