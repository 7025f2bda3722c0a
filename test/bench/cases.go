//go:build linux

package main

import "context"

// benchCase prints one or more tables, most simply through [bench.compare]. describe.go is the smallest.
type benchCase struct {
	name string
	run  func(context.Context) error
}

func (b *bench) cases() []benchCase {
	return []benchCase{
		{"load", b.load},
		{"load-large", b.loadLarge},
		{"describe", b.describe},
		{"acls", b.listACLs},
		{"delegation-tokens", b.describeTokens},
		{"diff", b.diffState},
		{"admin-tools", b.adminTools},
		{"produce", b.produceLines},
		{"consume", b.consumeLines},
		{"consume-zstd", b.consumeZstd},
		{"consume-idle", b.consumeIdle},
		{"share-groups", b.shareGroups},
		{"search", b.search},
		{"decode", b.decode},
		{"copy", b.copyTopics},
		{"dump-log", b.dumpLog},
		{"perf-consumer", b.perfConsumer},
		{"peers-discard", b.peersDiscard},
		{"peers-produce", b.peersProduce},
		{"peers-consume", b.peersConsume},
		{"scale-groups", b.groupGrowth},
		{"scale-copy", b.copyGrowth},
		{"scale-bytes", b.byteGrowth},
		{"scale-partitions", b.partitionGrowth},
	}
}
