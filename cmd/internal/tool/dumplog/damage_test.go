package dumplog_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

// dump is a file, and what must be among the text that is printed for it.
type dump struct {
	name, flags string
	// log, if set, is the segment beside an index.
	data, log []byte
	stdout    string
	// remark is on standard error, and so is failure, which means exit code 1.
	remark, failure string
}

func check(t *testing.T, ending string, dumps ...dump) {
	t.Helper()
	for _, d := range dumps {
		files := folder{first + ending: d.data}
		if d.log != nil {
			files[first+".log"] = d.log
		}
		args := append(strings.Fields(d.flags), "--files", filepath.Join(files.save(t), first+ending))
		code, stdout, stderr := run(t, args...)
		if (code == 1) != (d.failure != "") || code > 1 || !strings.Contains(stdout, d.stdout) ||
			!strings.Contains(stderr, d.remark) || !strings.Contains(stderr, d.failure) {
			t.Errorf("%s: exit code %d\n%.1500s%s", d.name, code, stdout, stderr)
		}
		for _, format := range []string{"json", "table"} {
			if other, _, _ := run(t, append(args, "--output", format)...); other != code {
				t.Errorf("%s: exit code %d as %s", d.name, other, format)
			}
		}
	}
}

const lastBatch, lastRecord = "baseOffset: 30 ", "| offset: 33 "

func TestSegments(t *testing.T) {
	log := sample(t, first+".log")
	torn := log[:len(log)-5]
	check(t, ".log",
		dump{name: "torn", data: torn, stdout: "Found 177 invalid bytes", failure: "1588, after 177 of its 182"},
		dump{name: "torn header", data: log[:1590], stdout: "Found 2 invalid bytes", failure: "ends inside a batch"},
		dump{name: "zeros", data: slices.Concat(log, make([]byte, 99)), stdout: lastBatch, failure: "no batch begins"},
		dump{name: "bad length", data: with(log, 321, 0xff), stdout: "Found 1457 invalid", failure: "position 313"},
		dump{name: "bad magic", data: with(log, 16, 7), stdout: lastBatch, failure: "position 0 does not match"},
		dump{
			name: "bad gzip", flags: "--deep-iteration", data: with(log, 400, 0, 0), stdout: lastRecord,
			failure: "position 313 does not match its checksum (the first of 2",
		},
		dump{name: "not read up to the tear", flags: "--max-bytes 600", data: torn, stdout: "baseOffset: 4 "},
		dump{name: "empty", stdout: "Log starting offset: 0"},
		dump{
			name: "old formats", flags: "--print-data-log", data: kafkatest.LegacySegment(),
			stdout: "| offset: 6 LogAppendTime: 1700000000007",
		})
}

func TestDecoders(t *testing.T) {
	log := sample(t, first+".log")
	commit := kafkatest.StoredBatch(0, 0,
		record.Content{Key: []byte("\x00\x01\x00\x01g\x00\x01t\x00\x00\x00\x02"), Value: make([]byte, 20)})
	check(t, ".log",
		dump{name: "short", flags: "--key-decoder-class LongDecoder", data: log, stdout: lastRecord, failure: "too few"},
		dump{
			name: "a commit", flags: "--offsets-decoder --skip-record-metadata", data: commit,
			stdout: `| key: {"type":"1","data":{"group":"g","topic":"t","partition":2}} payload: {"version":"0",`,
		},
		dump{
			name: "another topic", flags: "--transaction-log-decoder", data: commit,
			stdout: "key: Unknown record type 1 at offset 0, skipping.", failure: "offset 0 cannot be decoded",
		},
		dump{
			name: "no metadata", flags: "--cluster-metadata-decoder", data: log,
			stdout: "payload: Error at 33, skipping.", failure: "first of 32",
		})
}

func TestIndexes(t *testing.T) {
	const sanity = "--index-sanity-check"
	log, index, times := sample(t, first+".log"), sample(t, first+".index"), sample(t, first+".timeindex")
	check(t, ".index",
		dump{name: "sound", data: index, log: log, stdout: "offset: 33 position: 1588"},
		dump{name: "a follower's", data: with(index, 3, 11), log: log, remark: "Index offset: 11, log offset: 7"},
		dump{name: "misleading", flags: "--verify-index-only", data: with(index, 3, 2), log: log, failure: "not found"},
		dump{name: "beyond a tear", data: index, log: log[:1600], stdout: "offset: 33 ", failure: "no whole batch"},
		dump{name: "torn", data: index[:37], log: log, stdout: "offset: 28 ", failure: "not a multiple"},
		dump{name: "unused", data: make([]byte, 80), log: []byte{}, stdout: "offset: 0 position: 0"},
		dump{name: "alone", data: index, stdout: "offset: 33 ", failure: "cannot be checked without"},
		dump{name: "sane", flags: sanity, data: index, stdout: "passed sanity check."},
		dump{name: "insane", flags: sanity, data: with(index, 32, 0xff), failure: "less than its base"})
	check(t, ".timeindex",
		dump{name: "wrong", data: with(times, 7, 0), log: log, remark: "timestamp mismatch", failure: "and its batch"},
		dump{name: "beyond a tear", data: times, log: log[:1250], stdout: "offset: 29", failure: "beyond the segment"},
		dump{name: "insane", flags: sanity, data: with(times, 0, 1), failure: "less than its first"})
}

func TestOtherFiles(t *testing.T) {
	aborted, snapshot := sample(t, first+".txnindex"), sample(t, second+".snapshot")
	check(t, ".txnindex", dump{name: "torn", data: append(aborted, 0), stdout: "firstOffset: 25", failure: "position 34"})
	check(t, ".snapshot",
		dump{name: "flipped", data: with(snapshot, 30, 9), failure: "stored crc"},
		dump{name: "torn", data: snapshot[:100], failure: "100 bytes for 6 producers"})
	check(t, ".metadata", dump{name: "unknown", remark: "Ignoring unknown file", failure: "nothing was read"})
}
