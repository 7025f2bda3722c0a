package dumplog_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/tool/dumplog"
	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

const (
	samples = "../../../../testdata/broker"
	first   = "00000000000000000000"
	second  = "00000000000000000034"
)

func sample(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join(samples, "orders-0", name))
	kafkatest.Must(t, err)
	return data
}

// folder holds files by their names.
type folder map[string][]byte

func (f folder) save(t testing.TB) (dir string) {
	dir = t.TempDir()
	for name, data := range f {
		kafkatest.Must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

func runInto(t testing.TB, stdout, stderr io.Writer, args ...string) (code int) {
	env := &cli.Env{
		Printer: output.Printer{Out: bufio.NewWriter(stdout), Stdout: stdout, Stderr: stderr, Now: time.Now},
		Getenv:  func(string) string { return "" },
	}
	env.Out = env.Printer.Out
	return cli.Execute(t.Context(), dumplog.New(env), args, env)
}

func run(t testing.TB, args ...string) (code int, stdout, stderr string) {
	var out, errs bytes.Buffer
	code = runInto(t, &out, &errs, args...)
	return code, out.String(), errs.String()
}

func TestABrokersFilesAreDumpedAsJavaDumpsThem(t *testing.T) {
	t.Chdir(samples)
	want, err := os.ReadFile("orders-0.java.txt")
	kafkatest.Must(t, err)
	files, err := filepath.Glob("orders-0/*")
	kafkatest.Must(t, err)
	code, got, stderr := run(t, "--print-data-log", "--files", filepath.ToSlash(strings.Join(files, ",")))
	if code != 0 || got != string(want) {
		t.Errorf("exit code %d\n%s%s", code, got, stderr)
	}
	// The unused entries of an active segment's indexes are no damage, though Java remarks on them.
	if !strings.Contains(stderr, "  Index offset: 34, log offset: 37\n") || strings.Contains(stderr, "ERROR") {
		t.Error(stderr)
	}
}

func with(data []byte, at int, values ...byte) []byte {
	changed := slices.Clone(data)
	copy(changed[at:], values)
	return changed
}

func TestWhatAFileHasIsPrintedAndDamageIsNamed(t *testing.T) {
	log, index, times := sample(t, first+".log"), sample(t, first+".index"), sample(t, first+".timeindex")
	snapshot := sample(t, second+".snapshot")
	const lastBatch, lastRecord = "baseOffset: 30 ", "| offset: 33 "
	commit := record.Content{Key: []byte("\x00\x01\x00\x01g\x00\x01t\x00\x00\x00\x02"), Value: make([]byte, 20)}
	for name, test := range map[string]struct {
		ending, flags string
		data, log     []byte
		// stdout and stderr are among what is printed. An ERROR means exit code 1.
		stdout, stderr string
	}{
		"torn":          {".log", "", log[:len(log)-5], nil, "Found 177 invalid bytes", "ERROR position 1588, after 177 of its 182"},
		"torn header":   {".log", "", log[:1590], nil, "Found 2 invalid bytes", "ERROR ends inside a batch"},
		"zeros":         {".log", "", slices.Concat(log, make([]byte, 99)), nil, lastBatch, "ERROR no batch begins at position 1770"},
		"bad length":    {".log", "", with(log, 321, 0xff), nil, "Found 1457 invalid", "ERROR no batch begins at position 313"},
		"bad magic":     {".log", "", with(log, 16, 7), nil, lastBatch, "ERROR position 0 does not match"},
		"bad gzip":      {".log", "--deep-iteration", with(log, 400, 0, 0), nil, lastRecord, "ERROR position 313 (the first of 2"},
		"cut by a flag": {".log", "--max-bytes 600", log[:len(log)-5], nil, "baseOffset: 4 ", ""},
		"empty":         {".log", "", nil, nil, "Log starting offset: 0", ""},
		"old formats":   {".log", "--print-data-log", kafkatest.LegacySegment(), nil, "| offset: 6 LogAppendTime: 1700000000007", ""},
		"short number":  {".log", "--key-decoder-class LongDecoder", log, nil, lastRecord, "ERROR 5 bytes are too few"},
		"a commit": {".log", "--offsets-decoder --skip-record-metadata", kafkatest.StoredBatch(0, 0, commit), nil,
			`| key: {"type":"1","data":{"group":"g","topic":"t","partition":2}} payload: {"version":"0","data":{"offset":0,`, ""},
		"another topic": {".log", "--transaction-log-decoder", kafkatest.StoredBatch(0, 0, commit), nil,
			"key: Unknown record type 1 at offset 0, skipping.", "ERROR offset 0 cannot be decoded"},
		"no metadata": {".log", "--cluster-metadata-decoder", log, nil, "payload: Error at 33, skipping.", "ERROR first of 32"},

		"index":           {".index", "", index, log, "offset: 33 position: 1588", ""},
		"follower's":      {".index", "", with(index, 3, 11), log, "offset: 11 position: 313", "Index offset: 11, log offset: 7"},
		"misleading":      {".index", "--verify-index-only", with(index, 3, 2), log, "", "ERROR offset 2 leads to position 313"},
		"beyond a tear":   {".index", "", index, log[:1600], "offset: 33 ", "ERROR offset 33 leads to no whole batch"},
		"torn index":      {".index", "", index[:37], log, "offset: 28 ", "ERROR not a multiple"},
		"unused":          {".index", "", make([]byte, 80), []byte{}, "offset: 0 position: 0", ""},
		"alone":           {".index", "", index, nil, "offset: 33 ", "ERROR cannot be checked without"},
		"sane":            {".index", "--index-sanity-check", index, nil, "passed sanity check.", ""},
		"insane":          {".index", "--index-sanity-check", with(index, 32, 0xff), nil, "", "ERROR less than its base"},
		"wrong time":      {".timeindex", "", with(times, 7, 0), log, "offset: 29", "ERROR timestamp mismatch"},
		"times out of it": {".timeindex", "", times, log[:1250], "offset: 29", "ERROR beyond the segment"},
		"insane times":    {".timeindex", "--index-sanity-check", with(times, 0, 1), nil, "", "ERROR less than its first"},
		"torn txnindex":   {".txnindex", "", append(sample(t, first+".txnindex"), 0), nil, "firstOffset: 25", "ERROR position 34"},
		"bad snapshot":    {".snapshot", "", with(snapshot, 30, 9), nil, "", "ERROR stored crc"},
		"torn snapshot":   {".snapshot", "", snapshot[:100], nil, "", "ERROR 100 bytes for 6 producers"},
		"unknown":         {".metadata", "", nil, nil, "", "ERROR Ignoring unknown file"},
	} {
		files := folder{first + test.ending: test.data}
		if test.log != nil {
			files[first+".log"] = test.log
		}
		args := append(strings.Fields(test.flags), "--files", filepath.Join(files.save(t), first+test.ending))
		code, stdout, stderr := run(t, args...)
		want, fails := strings.CutPrefix(test.stderr, "ERROR ")
		begin, end, _ := strings.Cut(want, " (")
		if (code == 1) != fails || code > 1 || !strings.Contains(stdout, test.stdout) ||
			!strings.Contains(stderr, begin) || !strings.Contains(stderr, end) {
			t.Errorf("%s: exit code %d\n%.1500s%s", name, code, stdout, stderr)
		}
		for _, format := range []string{"json", "table"} {
			if other, _, _ := run(t, append(args, "--output", format)...); other != code {
				t.Errorf("%s: exit code %d as %s", name, other, format)
			}
		}
	}
}

// peakHeap is an output that notes how much memory is in use as it is written to.
type peakHeap struct {
	writes int
	peak   uint64
}

func (p *peakHeap) Write(data []byte) (int, error) {
	if p.writes%2000 == 0 {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		p.peak = max(p.peak, stats.HeapAlloc)
	}
	p.writes++
	return len(data), nil
}

func TestMemoryDoesNotGrowWithGapsOrABadLength(t *testing.T) {
	// Compaction has left every other offset, and the last batch claims 128 MiB.
	var log []byte
	batch := kafkatest.StoredBatch(0, 0, record.Content{})
	for offset := range 500_000 {
		log = append(log, with(batch, 4, byte(offset>>23), byte(offset>>15), byte(offset>>7), byte(offset<<1))...)
	}
	path := filepath.Join(folder{first + ".log": append(log, with(batch, 8, 0x08)...)}.save(t), first+".log")
	kafkatest.Must(t, os.Truncate(path, int64(len(log)+len(batch))+128<<20))

	var before, heap peakHeap
	_, _ = before.Write(nil)
	var stderr lineCounter
	code := runInto(t, &heap, &stderr, "--deep-iteration", "--files", path)
	if code != 1 || stderr != 500_001 || heap.peak > before.peak+6<<20 {
		t.Errorf("exit code %d, %d lines of remarks, and from %d to %d bytes", code, stderr, before.peak, heap.peak)
	}
}

type lineCounter int

func (c *lineCounter) Write(data []byte) (int, error) {
	*c += lineCounter(bytes.Count(data, []byte("\n")))
	return len(data), nil
}

type brokenOutput struct{ err error }

func (b brokenOutput) Write([]byte) (int, error) { return 0, b.err }

func TestAClosedOutputIsNoFailureButAFullDiskIs(t *testing.T) {
	path := filepath.Join(samples, "orders-0", first+".log")
	for err, want := range map[error]int{syscall.EPIPE: 0, syscall.ENOSPC: 1} {
		for _, format := range []string{"java", "json", "table"} {
			code := runInto(t, brokenOutput{err}, io.Discard, "--print-data-log", "--files", path, "--output", format)
			if code != want {
				t.Errorf("%v as %s: exit code %d", err, format, code)
			}
		}
	}
}

// FuzzDumpLog reads any bytes as every kind of file. The checksum does not keep it out of a batch's records.
func FuzzDumpLog(f *testing.F) {
	endings := []string{".log", ".index", ".timeindex", ".txnindex", ".snapshot"}
	decoders := []string{"--print-data-log", "--offsets-decoder", "--cluster-metadata-decoder"}
	log := sample(f, first+".log")
	for i, ending := range endings[:4] {
		f.Add(uint8(i), sample(f, first+ending), log)
	}
	f.Add(uint8(4), sample(f, second+".snapshot"), []byte{})
	f.Add(uint8(0), kafkatest.LegacySegment(), []byte{})
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, kind uint8, data, log []byte) {
		path := filepath.Join(dir, first+endings[int(kind)%len(endings)])
		kafkatest.Must(t, os.WriteFile(filepath.Join(dir, first+".log"), log, 0o600))
		kafkatest.Must(t, os.WriteFile(path, data, 0o600))
		args := []string{decoders[int(kind)%len(decoders)], "--files", path}
		asJava := runInto(t, io.Discard, io.Discard, args...)
		code, stdout, _ := run(t, append(args, "--output", "json")...)
		if code != asJava || code > 1 || (code == 1) != strings.Contains(stdout, `{"version":1,"type":"problem"`) {
			t.Errorf("exit codes %d and %d:\n%s", asJava, code, stdout)
		}
		for line := range strings.Lines(stdout) {
			if !json.Valid([]byte(line)) {
				t.Fatalf("%q is not JSON", line)
			}
		}
	})
}
