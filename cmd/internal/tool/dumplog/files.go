package dumplog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/internal/logfile"
)

const knownEndings = ".log, .index, .timeindex, .txnindex, .snapshot or .checkpoint"

// dumper reads one file after another.
type dumper struct {
	*options
	out      *writer
	findings findings

	// firstDamage is that of the file being read, which has damaged places in all.
	firstDamage error
	damaged     int
}

// file is an open one.
type file struct {
	*os.File
	path string
	size int64
}

// open refuses what cannot be read at any position. Opening a pipe would also wait for its writer.
func open(path string) (file, error) {
	info, err := os.Stat(path)
	if err != nil {
		return file{}, withoutPath(err)
	}
	if !info.Mode().IsRegular() {
		return file{}, errors.New("it is not a regular file")
	}
	opened, err := os.Open(path)
	return file{File: opened, path: path, size: info.Size()}, withoutPath(err)
}

func withoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

// stem is the name up to its first dot, which a segment's files have in common.
func (f file) stem() string {
	stem, _, _ := strings.Cut(filepath.Base(f.path), ".")
	return stem
}

func (f file) baseOffset() (int64, error) {
	offset, err := strconv.ParseInt(f.stem(), 10, 64)
	if err != nil {
		return 0, errors.New("its name must be its segment's base offset, as in 00000000000000000000.index")
	}
	return offset, nil
}

// dump prints one file, and returns why it is damaged or could not be read. It is known if its name tells its kind.
func (d *dumper) dump(ctx context.Context, path string) (known bool, err error) {
	d.firstDamage = nil
	d.damaged = 0
	d.out.begin(path)
	read := map[string]func(context.Context, file) error{
		".log": d.segment, ".checkpoint": d.segment, ".index": d.offsetIndex, ".timeindex": d.timeIndex,
		".txnindex": d.txnIndex, ".snapshot": d.snapshot,
	}[filepath.Ext(path)]
	if read == nil {
		return false, d.ignore(path)
	}

	f, err := open(path)
	if err == nil {
		err = read(ctx, f)
		_ = f.Close()
	}
	if errors.Is(err, errOutput) || ctx.Err() != nil {
		d.out.end()
		return true, err
	}
	if err != nil {
		d.out.problem(err)
	}
	d.out.end()
	if d.damaged > 1 {
		d.firstDamage = fmt.Errorf("%w (the first of %d problems)", d.firstDamage, d.damaged)
	}
	return true, errors.Join(d.firstDamage, err)
}

// ignore passes over a file of another kind, since scripts give all that a partition's folder has.
func (d *dumper) ignore(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		err = withoutPath(err)
	case info.IsDir():
		err = errors.New("it is a folder; give the files in it")
	default:
		d.env.Notice("Ignoring unknown file " + path)
		return nil
	}
	d.out.problem(err)
	return err
}

// damage notes something wrong with the file that does not keep the rest from being read.
func (d *dumper) damage(err error) {
	d.out.problem(err)
	if d.damaged == 0 {
		d.firstDamage = err
	}
	d.damaged++
}

// proceed returns the reason to stop reading, if there is one.
func (d *dumper) proceed(ctx context.Context) error {
	if d.out.failed {
		return errOutput
	}
	return ctx.Err()
}

func (d *dumper) txnIndex(ctx context.Context, f file) error {
	return logfile.ReadTxnIndex(f, f.size, func(txn logfile.AbortedTxn) error {
		d.out.write(abortedTxnRow(txn))
		return d.proceed(ctx)
	})
}

func (d *dumper) snapshot(ctx context.Context, f file) error {
	return logfile.ReadSnapshot(f, f.size, func(producer logfile.ProducerState) error {
		d.out.write(producerRow(producer))
		return d.proceed(ctx)
	})
}
