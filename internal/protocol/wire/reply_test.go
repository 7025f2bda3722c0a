package wire_test

import (
	"errors"
	"runtime"
	"testing"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/addoffsetstotxn"
	"github.com/segmentio/kafka-go/protocol/addpartitionstotxn"
	"github.com/segmentio/kafka-go/protocol/alterclientquotas"
	"github.com/segmentio/kafka-go/protocol/alteruserscramcredentials"
	"github.com/segmentio/kafka-go/protocol/apiversions"
	"github.com/segmentio/kafka-go/protocol/createpartitions"
	"github.com/segmentio/kafka-go/protocol/deletegroups"
	"github.com/segmentio/kafka-go/protocol/deletetopics"
	"github.com/segmentio/kafka-go/protocol/describeclientquotas"
	"github.com/segmentio/kafka-go/protocol/describegroups"
	"github.com/segmentio/kafka-go/protocol/describeuserscramcredentials"
	"github.com/segmentio/kafka-go/protocol/endtxn"
	"github.com/segmentio/kafka-go/protocol/initproducerid"
	"github.com/segmentio/kafka-go/protocol/joingroup"
	"github.com/segmentio/kafka-go/protocol/listpartitionreassignments"
	"github.com/segmentio/kafka-go/protocol/offsetdelete"
	"github.com/segmentio/kafka-go/protocol/saslauthenticate"
	"github.com/segmentio/kafka-go/protocol/saslhandshake"
	"github.com/segmentio/kafka-go/protocol/syncgroup"
	"github.com/segmentio/kafka-go/protocol/txnoffsetcommit"
	"github.com/twmb/franz-go/pkg/kmsg"
	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// allRequests has every kind that kgo sends.
func allRequests() (all []wire.Request) {
	for _, message := range []protocol.Message{
		&wire.Fetch{Partitions: []wire.FetchPartition{{Topic: "t"}, {Topic: "t", Partition: 1}}},
		&wire.Produce{Batches: []wire.ProduceBatch{{Topic: "t"}}},
		&addoffsetstotxn.Request{}, &addpartitionstotxn.Request{}, &alterclientquotas.Request{},
		&alteruserscramcredentials.Request{}, &apiversions.Request{}, &createpartitions.Request{},
		&deletegroups.Request{}, &deletetopics.Request{}, &describeclientquotas.Request{}, &describegroups.Request{},
		&describeuserscramcredentials.Request{}, &endtxn.Request{}, &initproducerid.Request{}, &joingroup.Request{},
		&listpartitionreassignments.Request{}, &offsetdelete.Request{}, &saslauthenticate.Request{},
		&saslhandshake.Request{}, &syncgroup.Request{}, &txnoffsetcommit.Request{},
	} {
		all = append(all, wire.For(message))
	}
	for key := range int16(kmsg.MaxKey + 1) {
		if api, _ := wire.Lookup(protocol.ApiKey(key)); api.Source == wire.FromKmsg {
			all = append(all, wire.Kmsg{Request: kmsg.RequestForKey(key)})
		}
	}
	return all
}

func decodeWithinBounds(t rapid.TB, kind, version uint8, reply []byte) {
	requests := allRequests()
	request := requests[int(kind)%len(requests)]
	oldest, newest := request.Versions()

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := request.Decode(reply, oldest+int16(version)%(newest-oldest+1))
	_, _ = wire.DecodeSubscription(reply)
	_, _ = wire.DecodeShare(reply)
	runtime.ReadMemStats(&after)
	if after.TotalAlloc-before.TotalAlloc > uint64(1<<20+1000*len(reply)) {
		t.Fatalf("%s allocated %d bytes", wire.Name(request.ApiKey()), after.TotalAlloc-before.TotalAlloc)
	}
	if err != nil && !errors.Is(err, wire.ErrMalformed) {
		t.Fatal(err)
	}
}

func TestNoReplyAllocatesMuchMoreThanItHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		decodeWithinBounds(t, rapid.Uint8().Draw(t, "kind"), rapid.Uint8().Draw(t, "version"),
			rapid.SliceOfN(rapid.SampledFrom([]byte{0, 0, 0, 1, 2, 0x7f, 0xff}), 0, 64).Draw(t, "reply"))
	})
}

func FuzzReply(f *testing.F) {
	aborted := make([]kmsg.FetchResponseTopicPartitionAbortedTransaction, 1)
	partitions := []kmsg.FetchResponseTopicPartition{
		{Partition: 1, AbortedTransactions: aborted, RecordBatches: []byte("records")}, {},
	}
	fetched := kmsg.FetchResponse{Version: 11, Topics: []kmsg.FetchResponseTopic{{Topic: "t", Partitions: partitions}}}
	f.Add(uint8(0), uint8(0), fetched.AppendTo(nil))
	for kind := range allRequests() {
		f.Add(uint8(kind), uint8(kind), make([]byte, 24))
	}
	f.Fuzz(func(t *testing.T, kind, version uint8, reply []byte) { decodeWithinBounds(t, kind, version, reply) })
}
