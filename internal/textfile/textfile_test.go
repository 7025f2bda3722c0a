package textfile_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/kgo-cli/kgo/internal/textfile"
)

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func allocatedMiB(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return (after.TotalAlloc - before.TotalAlloc) >> 20
}

func whole(text []byte) ([]byte, error) { return text, nil }

// endless is a pipe that never closes.
type endless struct{ read int }

func (e *endless) Read(into []byte) (int, error) {
	e.read += len(into)
	return len(into), nil
}

func TestAByteOrderMarkIsDroppedAndOtherBytesAreKept(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "",
		"a":                                "a",
		"a\xff\r\n":                        "a\xff\r\n",
		"\xef\xbb\xbfa\xff":                "a\xff",
		"\xff\xfea\x00\xe9\x00":            "aé",
		"\xfe\xff\x00a\x00\xe9":            "aé",
		"\xff\xfe\xac\x20\xac\x20\xac\x20": "€€€",
	} {
		fromFile, fileErr := textfile.Parse(saved(t, text), 1, whole)
		fromPipe, pipeErr := textfile.Read(iotest.OneByteReader(strings.NewReader(text)), 1)
		if err := errors.Join(fileErr, pipeErr); err != nil || string(fromFile) != want || string(fromPipe) != want {
			t.Errorf("%q is read as %q and %q, %v", text, fromFile, fromPipe, err)
		}
	}
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	path := saved(t, "")
	if err := os.Truncate(path, 65<<20); err != nil {
		t.Fatal(err)
	}
	var err error
	used := allocatedMiB(func() { _, err = textfile.Parse(path, 64, whole) })
	if err == nil || err.Error() != path+": the file is larger than the limit of 64 MiB" || used > 0 {
		t.Errorf("%v, after allocating %d MiB", err, used)
	}
}

func TestAPipeIsRefusedAtTheLimit(t *testing.T) {
	var pipe endless
	var err error
	used := allocatedMiB(func() { _, err = textfile.Read(&pipe, 16) })
	if err == nil || pipe.read > 16<<20+1 || used > 18 {
		t.Errorf("%v, after reading %d bytes and allocating %d MiB", err, pipe.read, used)
	}
}

func TestAFileAtTheLimitIsHeldOnce(t *testing.T) {
	want := bytes.Repeat([]byte("0123456789abcdef"), 8<<20/16)
	path := saved(t, string(want))
	var got []byte
	var err error
	used := allocatedMiB(func() { got, err = textfile.Parse(path, 8, whole) })
	if err != nil || !bytes.Equal(got, want) || used > 8 {
		t.Errorf("%d bytes and %v, after allocating %d MiB", len(got), err, used)
	}
	got, err = textfile.Read(bytes.NewReader(want), 8)
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("%d bytes from a pipe, %v", len(got), err)
	}
}

func TestAFailedReadIsNotTheEnd(t *testing.T) {
	broken := io.MultiReader(strings.NewReader("abcd"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if text, err := textfile.Read(broken, 1); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("%q, %v", text, err)
	}
}

func TestAStreamStopsWhereItsParserDoes(t *testing.T) {
	path := saved(t, "\xef\xbb\xbfbad"+strings.Repeat(",", 4<<20))
	var err error
	used := allocatedMiB(func() {
		_, err = textfile.Stream(path, 8, func(text io.Reader) (int, error) {
			first, _ := io.ReadAll(io.LimitReader(text, 3))
			return 0, errors.New(string(first))
		})
	})
	if err == nil || err.Error() != path+": bad" || used > 0 {
		t.Errorf("%v, after allocating %d MiB", err, used)
	}
}
