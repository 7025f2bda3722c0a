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

func TestRemoteLogMetadataIsDumpedAsJavaDumpsIt(t *testing.T) {
	t.Chdir(samples)
	want, err := os.ReadFile("__remote_log_metadata-0.java.txt")
	kafkatest.Must(t, err)
	code, got, stderr := run(t, "--remote-log-metadata-decoder", "--files", "__remote_log_metadata-0/"+first+".log")
	if code != 0 || got != string(want) {
		t.Errorf("exit code %d\n%s%s", code, got, stderr)
	}
}

func with(data []byte, at int, values ...byte) []byte {
	changed := slices.Clone(data)
	copy(changed[at:], values)
	return changed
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
