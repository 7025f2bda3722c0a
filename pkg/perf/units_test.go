package perf

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"
)

func TestPercentilesAreWithinAThousandth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		micros := rapid.SliceOfN(rapid.Int64Range(0, longestLatency.Microseconds()), 100, 100).Draw(t, "latencies")
		halves := make([]recorder, 2)
		for i, us := range micros {
			halves[i%2].add(time.Duration(us) * time.Microsecond)
		}
		slices.Sort(micros)
		percent := rapid.IntRange(1, 100).Draw(t, "percent")
		got := sum(halves[0].take(), halves[1].take()).Percentile(float64(percent)).Microseconds()
		if want := micros[percent-1]; got < want || got > want+want/1000 {
			t.Fatalf("p%d is %d, want %d", percent, got, want)
		}
	})
}

func TestOverflowsAreCounted(t *testing.T) {
	var r recorder
	r.add(0)
	r.add(3 * time.Hour)
	l := r.take()
	if l.Count() != 2 || l.Overflows() != 1 || l.Max() != 3*time.Hour || l.Mean() != 90*time.Minute {
		t.Errorf("%d, %d, %v, %v", l.Count(), l.Overflows(), l.Max(), l.Mean())
	}
}

func TestThePlanDoesNotDrift(t *testing.T) {
	if got := pacer(3).due(3_000_000_000); got != 1e9*time.Second {
		t.Errorf("got %v", got)
	}
}

func TestRandomLettersCompressLikeJavasAtEveryBatchSize(t *testing.T) {
	encoder, _ := zstd.NewWriter(nil, zstd.WithAllLitEntropyCompression(true))
	for _, batchSize := range []int{16 << 10, 1 << 20, 8 << 20} {
		for _, span := range []int{0, batchSize} {
			next := Payload{RandomBytes: 1000}.source(rand.New(rand.NewPCG(1, 0)), span)
			var batch []byte
			for len(batch) < batchSize {
				batch = append(batch, next(0)...)
			}
			if slices.Min(batch) != 'A' || slices.Max(batch) != 'Z' {
				t.Errorf("letters from %c to %c", slices.Min(batch), slices.Max(batch))
			}
			ratio := float64(len(batch)) / float64(len(encoder.EncodeAll(batch, nil)))
			if math.Abs(ratio-1.66) > 0.08 {
				t.Errorf("a batch of %d with span %d compresses %.2f times", batchSize, span, ratio)
			}
		}
	}
}

func TestCompressibilityIsTheShareThatVanishes(t *testing.T) {
	encoder, _ := zstd.NewWriter(nil, zstd.WithAllLitEntropyCompression(true))
	next := Payload{RandomBytes: 1000, Compressibility: 0.75}.source(rand.New(rand.NewPCG(1, 0)), 0)
	var batch []byte
	for range 1000 {
		batch = append(batch, next(0)...)
	}
	if ratio := float64(len(batch)) / float64(len(encoder.EncodeAll(batch, nil))); math.Abs(ratio-4*1.66) > 0.7 {
		t.Errorf("it compresses %.2f times", ratio)
	}
}

func TestPoissonGapsAreExponentialAtTheRate(t *testing.T) {
	const records, senders = 100_000, 4
	due := pacer(1000).schedule(true, senders, rand.New(rand.NewPCG(1, 0)))
	var last time.Duration
	var long float64
	for range records {
		next := due(0)
		if next-last > senders*time.Millisecond {
			long++
		}
		last = next
	}
	if math.Abs(last.Seconds()/400-1) > 0.01 || math.Abs(long/records-1/math.E) > 0.01 {
		t.Errorf("the last is due at %v, and %v gaps are above the mean", last, long)
	}
}

func TestZipfKeysFallOffByTheExponent(t *testing.T) {
	next := Keys{Order: ZipfKeys, Count: 10, Exponent: 2}.source(rand.New(rand.NewPCG(1, 0)))
	counts := map[string]float64{}
	for range 200_000 {
		counts[string(next(0))]++
	}
	if len(counts) != 10 || math.Abs(counts["0"]/counts["1"]-4) > 0.1 || math.Abs(counts["0"]/counts["2"]-9) > 0.3 {
		t.Error(counts)
	}
}
