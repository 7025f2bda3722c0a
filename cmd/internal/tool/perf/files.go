package perf

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// resultFiles is where a result is to be written.
type resultFiles struct{ saveTo, histogramLog string }

func (f *resultFiles) addSaveFlag(flags *pflag.FlagSet) {
	flags.StringVar(&f.saveTo, "save", "", "write the whole result to this `file`, for report, compare and merge")
}

func (f *resultFiles) addHistogramFlag(flags *pflag.FlagSet) {
	flags.StringVar(&f.histogramLog, "histogram-log", "",
		"write the intervals to this `file` in HdrHistogram's log format")
}

// check refuses a path that cannot be a file before a long run, and not after it.
func (f *resultFiles) check(context.Context) error {
	for _, path := range []string{f.saveTo, f.histogramLog} {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return err
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder, and the result needs a file", path)
		}
	}
	return nil
}

func (f *resultFiles) write(result *perf.Result) error {
	var failures cli.Failures
	failures.Add(writeFile(f.saveTo, result.Save))
	if f.histogramLog != "" && result.Setup.Kind == perf.KindSweep {
		failures.Add(errors.New("--histogram-log takes one run, and a sweep has many"))
	} else {
		failures.Add(writeFile(f.histogramLog, result.WriteHistogramLog))
	}
	return failures.Err()
}

// writeFile does nothing without a path.
func writeFile(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	writeErr := write(file)
	closeErr := file.Close()
	return errors.Join(writeErr, closeErr)
}

// readFile hands over the file itself, so that read can refuse it by its size. Every error names it.
func readFile[T any](path string, read func(io.Reader) (T, error)) (content T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return content, err
	}
	defer func() { _ = file.Close() }()
	content, err = read(file)
	if err != nil {
		return content, fmt.Errorf("%s: %w", path, err)
	}
	return content, nil
}

func readResults(paths []string) ([]*perf.Result, error) {
	var results []*perf.Result
	var failures cli.Failures
	for _, path := range paths {
		result, err := readFile(path, perf.ReadResult)
		results = append(results, result)
		failures.Add(err)
	}
	return results, failures.Err()
}
