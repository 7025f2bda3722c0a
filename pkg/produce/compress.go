package produce

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

// compressors are those that no sender is using. There is one for each core, however many brokers there are, and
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

// finishBatches finishes the drained batches that are sent for the first time, and compresses them on all idle cores.
func (s *sender) finishBatches() {
	s.uncompressed = s.uncompressed[:0]
	for _, request := range s.drained {
		for _, b := range request.batches {
			if b.wire == nil {
				b.wire = b.builder.Finish()
				s.uncompressed = append(s.uncompressed, b)
			}
		}
	}
	if s.compressors != nil && len(s.uncompressed) > 0 {
		s.compressors.compress(s.uncompressed)
	}
}

func (idle compressors) compress(batches []*batch) {
	var taken atomic.Int64
	work := func(compressor *record.Compressor) {
		for {
			next := int(taken.Add(1)) - 1
			if next >= len(batches) {
				break
			}
			batches[next].wire = compressor.Compress(batches[next].wire)
		}
		idle <- compressor
	}
	var others sync.WaitGroup
	own := <-idle
	for range min(len(batches), cap(idle)) - 1 {
		select {
		case spare := <-idle:
			others.Go(func() { work(spare) })
		default:
		}
	}
	work(own)
	others.Wait()
}
