//go:build kafka

package kafka_test

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
)

const firstSegment = "00000000000000000000"

// sameDump wants Java's text on both streams, and the given exit code. Beyond Java's text, kgo logs its failures.
func sameDump(t *testing.T, wantCode int, flags string, files ...string) (stdout string) {
	t.Helper()
	dumpLog := tool{"dump-log", "dump-log"}
	line := flags + " --files " + strings.Join(files, ",")
	java, ours := dumpLog.java(t, line), dumpLog.kgo(t, line)
	for _, p := range []*process{java, ours} {
		p.Args = p.Args[:slices.Index(p.Args, "--bootstrap-server")]
	}
	want := java.output() + java.stderr.String()
	code := ours.exit()
	remarks, _, _ := strings.Cut("\n"+ours.stderr.String(), "\n[")
	got := ours.stdout.String() + strings.TrimPrefix(remarks, "\n")
	if code != wantCode {
		t.Errorf("%s: exit code %d\n%.2000s", flags, code, &ours.stderr)
	}
	gotLines, wantLines := strings.Split(strings.TrimSpace(got), "\n"), strings.Split(strings.TrimSpace(want), "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("%s: line %d differs\nJava: %q\nkgo:  %q", flags, i+1, wantLines[i], gotLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Errorf("%s: %d lines, and Java has %d", flags, len(gotLines), len(wantLines))
	}
	return ours.stdout.String()
}

// copiedFiles copies the files that match from broker 1's partitions, so that both tools read the same. A segment
// comes after its indexes, which therefore know nothing that it lacks.
func copiedFiles(t *testing.T, partitions string, patterns ...string) (copies []string) {
	t.Helper()
	dir := t.TempDir()
	for _, pattern := range patterns {
		originals, err := filepath.Glob(filepath.Join(cluster.Dir, "brokers", "1", "*", partitions, pattern))
		kafkatest.Must(t, err)
		for _, original := range originals {
			data, err := os.ReadFile(original)
			kafkatest.Must(t, err)
			if filepath.Ext(original) == ".log" { // The broker may be in the middle of a write.
				data = wholeBatches(data)
			}
			path := filepath.Join(dir, filepath.Base(filepath.Dir(original)), filepath.Base(original))
			copies = append(copies, writeFile(t, path, data))
		}
	}
	return copies
}

func wholeBatches(data []byte) []byte {
	for rest := data; ; {
		batch, after, _ := record.Cut(rest)
		if batch == nil {
			return data[:len(data)-len(rest)]
		}
		rest = after
	}
}

func writeFile(t *testing.T, path string, data []byte) string {
	t.Helper()
	kafkatest.Must(t, os.MkdirAll(filepath.Dir(path), fs.ModePerm))
	kafkatest.Must(t, os.WriteFile(path, data, 0o600))
	return path
}

func newSegment(t *testing.T, data []byte) string {
	return writeFile(t, filepath.Join(t.TempDir(), firstSegment+".log"), data)
}

// variedPartition has a broker write every codec, transactions that end in each way, and then a second segment.
func variedPartition(t *testing.T) (files []string) {
	topic := uniqueTopic(t, admin.NewTopic{Name: "dump", Replicas: assign.Replicas{0: {1}}, Configs: map[string]string{
		"index.interval.bytes": "200", "segment.index.bytes": "4096", "segment.ms": "600000", "min.insync.replicas": "1",
	}})
	random := rand.New(rand.NewPCG(1, 1))
	send := func(peer *kgo.Client, at time.Time) {
		noise := make([]byte, 40)
		for i := range noise {
			noise[i] = []byte("a\x80\x9f\xa0\xbf\xc2\xe0\xe2\xed\xf0\xf4\xff")[random.IntN(12)]
		}
		headers := []kgo.RecordHeader{{Key: "trace", Value: []byte("1")}, {Key: "é"}}
		kafkatest.Must(t, peer.ProduceSync(t.Context(),
			&kgo.Record{Topic: topic, Timestamp: at, Key: []byte("order"), Value: []byte(strings.Repeat("paid ", 30))},
			&kgo.Record{Topic: topic, Timestamp: at, Value: noise, Headers: headers},
			&kgo.Record{Topic: topic, Timestamp: at, Key: []byte("a tombstone")},
			&kgo.Record{Topic: topic, Timestamp: at, Key: []byte{0xff, 0, 0, 1}, Value: []byte{}},
		).FirstErr())
	}
	linger := kgo.ProducerLinger(50 * time.Millisecond)
	for _, codec := range []kgo.CompressionCodec{
		kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression(),
	} {
		send(kafkatest.Peer(t, cluster.Addresses, linger, kgo.ProducerBatchCompression(codec)), time.Now())
	}
	transactional := kafkatest.Peer(t, cluster.Addresses, linger, kgo.TransactionalID(unique("dump")))
	for _, commit := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort} {
		kafkatest.Must(t, transactional.BeginTransaction())
		send(transactional, time.Now())
		kafkatest.Must(t, transactional.EndTransaction(t.Context(), commit))
	}
	kafkatest.Must(t, transactional.BeginTransaction()) // It is open in the snapshot.
	send(transactional, time.Now())
	send(kafkatest.Peer(t, cluster.Addresses, linger, kgo.DisableIdempotentWrite()), time.Now().Add(20*time.Minute))
	files = copiedFiles(t, topic+"-0", "*index", "*.snapshot", "*.log")
	kafkatest.Must(t, transactional.EndTransaction(t.Context(), kgo.TryAbort))
	return files
}

func TestDumpLogReadsABrokersFilesAsJavaDoes(t *testing.T) {
	t.Parallel()
	files := variedPartition(t)
	dir := filepath.Dir(files[0])
	segment := filepath.Join(dir, firstSegment+".log")
	data, err := os.ReadFile(segment)
	kafkatest.Must(t, err)

	t.Run("sound", func(t *testing.T) {
		t.Parallel()
		const deleteHorizon, logAppendTime = 0x40, 0x08
		rare := slices.Concat(kafkatest.StoredBatch(0, deleteHorizon, record.Content{Key: []byte("k")}),
			kafkatest.StoredBatch(7, logAppendTime, record.Content{}))
		made := []string{newSegment(t, kafkatest.LegacySegment())}
		parent := t.TempDir()
		for _, ofEqualHash := range []string{"Aa", "BB"} {
			made = append(made, writeFile(t, filepath.Join(parent, ofEqualHash, firstSegment+".log"), rare))
		}
		dump := sameDump(t, 0, "--print-data-log", append(made, files...)...)
		for _, want := range []string{
			"gzip", "snappy", "lz4", "zstd", "endTxnMarker: COMMIT", "endTxnMarker: ABORT", "lastStableOffset",
			"currentTxnFirstOffset: OptionalLong[", "\noffset: ", "\ntimestamp: ",
		} {
			if !strings.Contains(dump, want) {
				t.Errorf("the files have no %q", want)
			}
		}
	})
	t.Run("in part", func(t *testing.T) {
		t.Parallel()
		sameDump(t, 0, "--skip-record-metadata --max-bytes 2000 --index-sanity-check "+
			"--key-decoder-class org.apache.kafka.tools.api.IntegerDecoder", files...)
	})
	t.Run("damaged", func(t *testing.T) {
		t.Parallel()
		flipped := slices.Clone(data)
		flipped[100] ^= 1
		// The indexes are those of a segment whose first batch has another offset and timestamp.
		shifted := newSegment(t, kafkatest.StoredBatch(5, 0, record.Content{}))
		index := writeFile(t, strings.TrimSuffix(shifted, "log")+"index", []byte{3: 2, 7: 0})
		timeIndex := writeFile(t, strings.TrimSuffix(shifted, "log")+"timeindex",
			[]byte{7: 9, 11: 3, 19: 8, 23: 5, 31: 10, 35: 6})
		sameDump(t, 1, "--deep-iteration",
			newSegment(t, data[:len(data)-5]), newSegment(t, append(data, 1, 2, 3)), newSegment(t, flipped), index, timeIndex)
	})
}
