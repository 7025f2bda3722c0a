//go:build linux

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
)

// payloadFile is one of those that writePayloads has made: lines of 100 or 1000 bytes, for the codec none or zstd.
func (b *bench) payloadFile(size int, codec string) string {
	return b.file(fmt.Sprint("payloads", size, codec))
}

// writePayloads makes lines of JSON-like text, which every client's zstd shrinks: 4 MB where batches must hold few
// repeats, and otherwise 200 KB, which stay in the processor's cache.
func (b *bench) writePayloads() error {
	random := rand.New(rand.NewPCG(1, 1))
	words := strings.Fields("order user cart item price paid open closed region status retry error view click search")
	word := func() string { return words[random.IntN(len(words))] }
	for _, size := range []int{100, 1000} {
		var text bytes.Buffer
		for start := 0; start < 4e6; start = text.Len() {
			for text.Len() < start+size {
				fmt.Fprintf(&text, `"%s_%s":%d,`, word(), word(), random.IntN(100_000))
			}
			text.Truncate(start + size)
			text.WriteByte('\n')
		}
		if err := os.WriteFile(b.payloadFile(size, "zstd"), text.Bytes(), 0o600); err != nil {
			return err
		}
		if err := os.WriteFile(b.payloadFile(size, "none"), text.Bytes()[:200_000/size*(size+1)], 0o600); err != nil {
			return err
		}
	}
	return nil
}
