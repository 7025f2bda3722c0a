package produce

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

// compressors are those that no link is using. There is one for each core, however many brokers there are, and
// none without a codec.
type compressors chan *record.Compressor

func newCompressors(config Config) compressors {
	const most = 16 // each may take megabytes
	if config.Compression == 0 {
		return nil
	}
	idle := make(compressors, min(runtime.GOMAXPROCS(0), most))
	for range cap(idle) {
		idle <- record.NewCompressor(config.Compression, config.CompressionLevel)
	}
	return idle
}

// pack finishes the loaded batches that are sent for the first time, and compresses them on all idle cores.
func (l *link) pack() {
	l.unpacked = l.unpacked[:0]
	for _, f := range l.flights {
		for _, b := range f.batches {
			if b.wire == nil {
				b.wire, l.unpacked = b.builder.Finish(), append(l.unpacked, b)
			}
		}
	}
	if l.compressors != nil && len(l.unpacked) > 0 {
		l.compressors.compress(l.unpacked)
	}
}

func (idle compressors) compress(batches []*batch) {
	var taken atomic.Int64
	work := func(compressor *record.Compressor) {
		for i := int(taken.Add(1)); i <= len(batches); i = int(taken.Add(1)) {
			batches[i-1].wire = compressor.Compress(batches[i-1].wire)
		}
		idle <- compressor
	}
	var helpers sync.WaitGroup
	own := <-idle
	for range min(len(batches), cap(idle)) - 1 {
		select {
		case spare := <-idle:
			helpers.Go(func() { work(spare) })
		default:
		}
	}
	work(own)
	helpers.Wait()
}
