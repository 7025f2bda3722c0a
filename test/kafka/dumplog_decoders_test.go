//go:build kafka

package kafka_test

import (
	"archive/zip"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/realkafka"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// spec is a message, a struct or a field, as the JSON files in Kafka's jars describe it.
type spec struct {
	Name, Type                                                  string
	APIKey                                                      int
	ValidVersions, FlexibleVersions, Versions, NullableVersions string
	Tag                                                         *int
	Fields, CommonStructs                                       []spec
}

func readSpecs(t *testing.T, jar string) (specs []spec) {
	name := "kafka-" + jar + "-" + realkafka.Newest + ".jar"
	archive, err := zip.OpenReader(filepath.Join(filepath.Dir(cluster.JavaTool("topics")), "..", "libs", name))
	kafkatest.Must(t, err)
	defer func() { _ = archive.Close() }()
	paths, err := fs.Glob(archive, "common/*/*.json")
	kafkatest.Must(t, err)
	comment := regexp.MustCompile(`(?m)^\s*//.*$`)
	for _, path := range paths {
		text, err := fs.ReadFile(archive, path)
		kafkatest.Must(t, err)
		var s spec
		if err := json.Unmarshal(comment.ReplaceAll(text, nil), &s); err != nil && jar != "clients" {
			t.Fatal(path, err)
		}
		specs = append(specs, s)
	}
	return specs
}

func inVersions(versions string, version int) bool {
	var first, last int
	switch read, _ := fmt.Sscanf(versions, "%d-%d", &first, &last); {
	case read == 0:
		return false
	case strings.HasSuffix(versions, "+"):
		return version >= first
	default:
		return first <= version && version <= max(first, last)
	}
}

// inventor encodes random messages by their specs, and knows nothing of kgo's own tables.
type inventor struct {
	*rand.Rand
	message spec
	version int
}

func (v inventor) flexible() bool { return inVersions(v.message.FlexibleVersions, v.version) }

func (v inventor) object(fields []spec) (out []byte) {
	tagged := map[int][]byte{}
	for _, f := range fields {
		switch {
		case !inVersions(f.Versions, v.version):
		case f.Tag == nil:
			out = append(out, v.value(f)...)
		case v.IntN(3) > 0:
			tagged[*f.Tag] = v.value(f)
		}
	}
	if !v.flexible() {
		return out
	}
	tagged[99] = []byte("of a later release")
	out = append(out, byte(len(tagged)))
	for tag := range 100 {
		if data, present := tagged[tag]; present {
			out = append(binary.AppendUvarint(append(out, byte(tag)), uint64(len(data))), data...)
		}
	}
	return out
}

// value never gives a tagged field its default, which a broker would leave out.
func (v inventor) value(f spec) (out []byte) {
	nullable := inVersions(f.NullableVersions, v.version)
	null := nullable && f.Tag == nil && v.IntN(4) == 0
	sizes := map[string]int{"int8": 1, "int16": 2, "uint16": 2, "int32": 4, "int64": 8, "uuid": 16}
	switch element, isArray := strings.CutPrefix(f.Type, "[]"); {
	case sizes[f.Type] > 0:
		for range sizes[f.Type] {
			out = append(out, []byte{1, 2, 3, 4, 5, 6, 7, 0x7f, 0x80, 0xfb}[v.IntN(10)])
		}
		return out
	case f.Type == "bool":
		return []byte{byte(v.IntN(2))}
	case f.Type == "float64":
		return binary.BigEndian.AppendUint64(nil, math.Float64bits(float64(int64(1)<<v.IntN(40))/4))
	case null && (isArray || f.Type == "string" || f.Type == "bytes"):
		return v.length(f, -1)
	case f.Type == "string" || f.Type == "bytes":
		text := []string{"a", "<é😀>\u2028", "\"\\/\b\t\n\f\r\x01\x1f\x7f", "\xff\xe2\x82"}[v.IntN(4)]
		return append(v.length(f, len(text)), text...)
	case isArray:
		count := 1 + v.IntN(2)
		out = v.length(f, count)
		for range count {
			out = append(out, v.value(spec{Type: element, Fields: f.Fields})...)
		}
		return out
	case null:
		return []byte{0xff}
	case nullable:
		out = []byte{1}
	}
	if at := slices.IndexFunc(v.message.CommonStructs, func(s spec) bool { return s.Name == f.Type }); at >= 0 {
		f = v.message.CommonStructs[at]
	}
	return append(out, v.object(f.Fields)...)
}

func (v inventor) length(f spec, n int) []byte {
	switch {
	case v.flexible():
		return []byte{byte(n + 1)}
	case f.Type == "string":
		return binary.BigEndian.AppendUint16(nil, uint16(n))
	default:
		return binary.BigEndian.AppendUint32(nil, uint32(n))
	}
}

// invent calls take with several messages in each version.
func invent(message spec, take func(version byte, data []byte)) {
	random := rand.New(rand.NewPCG(1, 1))
	for version := range 20 {
		for i := 0; i < 10 && inVersions(message.ValidVersions, version); i++ {
			take(byte(version), inventor{random, message, version}.object(message.Fields))
		}
	}
}

func inventedLog(t *testing.T, coordinator string) string {
	specs := readSpecs(t, coordinator+"-coordinator")
	var records []record.Content
	for _, key := range specs {
		isValue := func(s spec) bool { return s.Type == "coordinator-value" && s.APIKey == key.APIKey }
		if key.Type != "coordinator-key" {
			continue
		}
		var keyData []byte
		invent(key, func(_ byte, data []byte) { keyData = append([]byte{0, byte(key.APIKey)}, data...) })
		records = append(records, record.Content{Key: keyData})
		invent(specs[slices.IndexFunc(specs, isValue)], func(version byte, data []byte) {
			records = append(records, record.Content{Key: keyData, Value: append([]byte{0, version}, data...)})
		})
	}
	return newSegment(t, kafkatest.StoredBatch(0, 0, records...))
}

func inventedMetadataLog(t *testing.T) string {
	var controls, records []record.Content
	controlTypes := map[string]byte{
		"LeaderChangeMessage": 2, "SnapshotHeaderRecord": 3, "SnapshotFooterRecord": 4, "KRaftVersionRecord": 5,
		"VotersRecord": 6,
	}
	for _, message := range readSpecs(t, "clients") {
		if id, isControl := controlTypes[message.Name]; isControl {
			message.ValidVersions = "0" // Brokers write no other.
			invent(message, func(_ byte, data []byte) {
				controls = append(controls, record.Content{Key: []byte{3: id}, Value: append([]byte{0, 0}, data[2:]...)})
			})
		}
	}
	controls = append(controls, record.Content{Key: []byte{3: 99}})
	for _, message := range readSpecs(t, "metadata") {
		invent(message, func(version byte, data []byte) {
			records = append(records, record.Content{Value: append([]byte{1, byte(message.APIKey), version}, data...)})
		})
	}
	const controlFlag = 0x20
	return newSegment(t, slices.Concat(
		kafkatest.StoredBatch(0, controlFlag, controls...), kafkatest.StoredBatch(int64(len(controls)), 0, records...)))
}

// Each decoder gets what the brokers have written, and every version of every type of record that Kafka defines.
func TestDumpLogDecodesAsJavaDoes(t *testing.T) {
	t.Parallel()
	topic := uniqueTopic(t, admin.NewTopic{Name: "dump", Partitions: 1, ReplicationFactor: 3})
	kafkatest.Fill(t, cluster.Addresses, topic, 1, 1)
	kafkatest.JoinAndCommit(t, cluster.Addresses, unique("dump"), topic, false, 1).Close()
	transactional := kafkatest.Peer(t, cluster.Addresses, kgo.TransactionalID(unique("dump")))
	kafkatest.Must(t, transactional.BeginTransaction())
	kafkatest.Must(t, transactional.ProduceSync(t.Context(), kafkatest.Record(topic, "v")).FirstErr())
	kafkatest.Must(t, transactional.EndTransaction(t.Context(), kgo.TryCommit))

	for _, test := range []struct{ flag, partitions, invented, want string }{
		{"--offsets-decoder", "__consumer_offsets-*", inventedLog(t, "group"), "subtopologies"},
		{"--transaction-log-decoder", "__transaction_state-*", inventedLog(t, "transaction"), "Ongoing"},
		{"--share-group-state-decoder", "__share_group_state-*", inventedLog(t, "share"), "stateBatches"},
		{"--cluster-metadata-decoder", "__cluster_metadata-0", inventedMetadataLog(t), "CLIENT_QUOTA_RECORD"},
	} {
		t.Run(test.flag, func(t *testing.T) {
			t.Parallel()
			files := append(copiedFiles(t, test.partitions, "*.log", "*.checkpoint"), test.invented)
			if dump := sameDump(t, 0, test.flag, files...); !strings.Contains(dump, test.want) {
				t.Errorf("the dump has no %s", test.want)
			}
		})
	}
}
