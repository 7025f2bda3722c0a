package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// The bare jobs do only what no client can leave out. Plain values cross a socket, with no protocol. Under zstd they
// pass the Go clients' codec on all cores, with no socket.

func (j *job) produceBare(ctx context.Context) error {
	if j.zstd {
		return j.compress()
	}
	batch := make([]byte, j.batchSize)
	return j.overSocket(ctx, func(conn net.Conn) (int, error) { return conn.Write(batch) })
}

func (j *job) consumeBare(ctx context.Context) error {
	if j.zstd {
		return j.inflate()
	}
	fetch := make([]byte, 1<<20)
	return j.overSocket(ctx, func(conn net.Conn) (int, error) { return io.ReadFull(conn, fetch) })
}

func (j *job) size() int { return j.records * len(j.payloads[0]) }

func (j *job) overSocket(ctx context.Context, transfer func(net.Conn) (int, error)) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", j.brokers[0])
	if err != nil {
		return err
	}
	for left := j.size(); left > 0 && err == nil; {
		var moved int
		moved, err = transfer(conn)
		left -= moved
	}
	return errors.Join(err, conn.Close())
}

// batches cuts the payloads into pieces of exactly the batch size.
func (j *job) batches() [][]byte {
	all := bytes.Join(j.payloads, nil)
	return slices.Collect(slices.Chunk(all[:len(all)/j.batchSize*j.batchSize], j.batchSize))
}

func (j *job) compress() error {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20))
	if err != nil {
		return err
	}
	return j.onAllCores(j.batches(), func(batch, out []byte) ([]byte, error) { return encoder.EncodeAll(batch, out), nil })
}

func (j *job) inflate() error {
	const samples = 16 // so few that compressing them takes no time to speak of
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	var compressed [][]byte
	for _, batch := range j.batches()[:samples] {
		compressed = append(compressed, encoder.EncodeAll(batch, nil))
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0))
	if err != nil {
		return err
	}
	return j.onAllCores(compressed, decoder.DecodeAll)
}

// onAllCores takes the batches in turn, as often as the job has batches.
func (j *job) onAllCores(batches [][]byte, convert func(batch, out []byte) ([]byte, error)) error {
	errs := make([]error, runtime.GOMAXPROCS(0))
	var cores sync.WaitGroup
	for core := range errs {
		cores.Go(func() {
			var out []byte
			for i := core; i < j.size()/j.batchSize && errs[core] == nil; i += len(errs) {
				out, errs[core] = convert(batches[i%len(batches)], out[:0])
			}
		})
	}
	cores.Wait()
	return errors.Join(errs...)
}
