package decode_test

import (
	"encoding/binary"
	"encoding/json"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/logfile/decode"
	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// The real-Kafka suite compares every type of record with Java's decoders.

func group(protocolType string) []byte {
	subscription := wire.EncodeSubscription(wire.Subscription{Topics: []string{"t"}, Generation: 7})
	value := kmsg.GroupMetadataValue{
		Version: 3, ProtocolType: protocolType, Members: []kmsg.GroupMetadataValueMember{{Subscription: subscription}},
	}
	return value.AppendTo(nil)
}

// transaction has two tagged fields, which are shown in their places, and one of a later release.
func transaction() []byte {
	value := binary.BigEndian.AppendUint64([]byte{0, 1}, 1000)
	value = append(value, "\x00\x02\x00\x00\x00\x03\x04\x00"...)
	value = append(value, make([]byte, 16)...)
	return append(value, "\x03\x02\x02\x00\x02\x03\x02\x00\x09\x63\x01x"...)
}

func TestValues(t *testing.T) {
	const member = `"generation":0,"protocol":null,"leader":null,"currentStateTimestamp":0,"members":[{"memberId":"",` +
		`"groupInstanceId":null,"clientId":"","clientHost":"","rebalanceTimeout":0,"sessionTimeout":0,"subscription":`
	for _, test := range []struct {
		coordinator decode.Coordinator
		key, want   string
		value       []byte
	}{
		{decode.Offsets(), "\x00\x02", `{"version":"3","data":{"protocolType":"consumer",` + member +
			`{"topics":["t"],"userData":null,"ownedPartitions":[],"generationId":7,"rackId":null},"assignment":""}]}}`,
			group("consumer")},
		{decode.Offsets(), "\x00\x02", `{"version":"3","data":{"protocolType":"connect",` + member +
			`"AAMAAAABAAF0/////wAAAAAAAAAH//8=","assignment":""}]}}`, group("connect")},
		{decode.TransactionLog(), "\x00\x00", `{"version":"1","data":{"producerId":1000,"producerEpoch":2,` +
			`"nextProducerEpoch":9,"transactionTimeoutMs":3,"transactionStatus":"CompleteCommit",` +
			`"transactionPartitions":null,"transactionLastUpdateTimestampMs":0,"transactionStartTimestampMs":0,` +
			`"clientTransactionVersion":2}}`, transaction()},
	} {
		got, err := test.coordinator.AppendValue(nil, []byte(test.key), test.value)
		if err != nil || string(got) != test.want {
			t.Errorf("got %s, %v\nwant %s", got, err, test.want)
		}
		for cut := range len(test.value) {
			if _, err := test.coordinator.AppendValue(nil, []byte(test.key), test.value[:cut]); err == nil {
				t.Errorf("%d of %d bytes are taken for a whole value", cut, len(test.value))
			}
		}
	}
}

func TestMetadataAndControlRecords(t *testing.T) {
	quota, err := decode.ClusterMetadata().AppendValue(nil,
		[]byte("\x01\x0e\x00\x02\x05user\x00\x00\x03\x1f\"\x41\x64\x00\x00\x00\x00\x00\x00\x00\x00"))
	const want = `{"type":"CLIENT_QUOTA_RECORD","version":0,"data":{"entity":[{"entityType":"user","entityName":null}],` +
		`"key":"\u001F\"","value":1.048576E7,"remove":false}}`
	if err != nil || string(quota) != want {
		t.Errorf("%s, %v", quota, err)
	}
	control, err := decode.ReadControl([]byte{3: 5}, []byte{3: 1, 4: 0})
	if err != nil || control.Type != decode.KRaftVersion || string(control.Data) != `{"version":0,"kRaftVersion":1}` {
		t.Errorf("%+v, %v", control, err)
	}
}

// FuzzRecord holds that whatever decodes is JSON, of a size in proportion.
func FuzzRecord(f *testing.F) {
	f.Add([]byte("\x00\x02\x00\x01g"), group("consumer"))
	f.Add([]byte("\x00\x00\x00\x01t"), transaction())
	for id := range byte(30) {
		f.Add([]byte{1: id, 7: 0}, append([]byte{0, 0}, make([]byte, 40)...))
		f.Add([]byte{3: id}, append([]byte{1, id, 0}, make([]byte, 40)...))
	}
	coordinators := []decode.Coordinator{decode.Offsets(), decode.TransactionLog(), decode.ShareGroupState()}
	metadata := decode.ClusterMetadata()
	remote := decode.RemoteLogMetadata()
	f.Fuzz(func(t *testing.T, key, value []byte) {
		check := func(text []byte, err error) {
			if err == nil && (!json.Valid(text) || len(text) > 100+50*(len(key)+len(value))) {
				t.Errorf("%q", text)
			}
		}
		for _, coordinator := range coordinators {
			check(coordinator.AppendKey(nil, key))
			check(coordinator.AppendValue(nil, key, value))
		}
		check(metadata.AppendValue(nil, value))
		if document, err := remote.AppendValue(nil, value); err == nil {
			if _, err := decode.AppendRemoteText(nil, document); err != nil {
				t.Errorf("%s: %v", document, err)
			}
		}
		if control, err := decode.ReadControl(key, value); control.Data != nil {
			check(control.Data, err)
		}
	})
}
