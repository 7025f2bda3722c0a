package protobuf_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/kgo-cli/kgo/internal/schema/plain"
	"github.com/kgo-cli/kgo/internal/schema/protobuf"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func first(t testing.TB, text string) *protobuf.Message {
	t.Helper()
	file, err := protobuf.Parse(text, nil)
	must(t, err)
	message, err := file.Message("")
	must(t, err)
	return message
}

func encode(message *protobuf.Message, text []byte) ([]byte, error) {
	value, err := plain.Parse(text)
	if err != nil {
		return nil, err
	}
	return message.AppendRecord(nil, value)
}

// judge has a file's first message as the whole compiler sees it, and as this package does.
type judge struct {
	theirs                   protoreflect.MessageDescriptor
	types                    *dynamicpb.Types
	fromText, fromDescriptor *protobuf.Message
}

func newJudge(t testing.TB, name string) judge {
	resolver := protocompile.WithStandardImports(&protocompile.SourceResolver{ImportPaths: []string{"testdata"}})
	compiled, err := (&protocompile.Compiler{Resolver: resolver}).Compile(t.Context(), name)
	must(t, err)
	descriptor := protodesc.ToFileDescriptorProto(compiled[0])
	file, err := protodesc.NewFile(descriptor, protoregistry.GlobalFiles)
	must(t, err)
	files := new(protoregistry.Files)
	must(t, files.RegisterFile(file))
	for i := range file.Imports().Len() {
		must(t, files.RegisterFile(file.Imports().Get(i).FileDescriptor))
	}
	text, err := os.ReadFile("testdata/" + name)
	must(t, err)
	return judge{
		theirs: file.Messages().Get(0), types: dynamicpb.NewTypes(files),
		fromText:       first(t, string(text)),
		fromDescriptor: first(t, base64.StdEncoding.EncodeToString(marshal(descriptor))),
	}
}

// canonical is the library's JSON for a record, which also looks inside an Any.
func (j judge) canonical(t testing.TB, data []byte) string {
	message := dynamicpb.NewMessage(j.theirs)
	must(t, proto.Unmarshal(data, message))
	text, err := protojson.MarshalOptions{Resolver: j.types}.Marshal(message)
	must(t, err)
	return string(text)
}

func TestRecordsAgreeWithTheLibrary(t *testing.T) {
	for _, name := range []string{"proto3.proto", "proto2.proto", "editions.proto"} {
		j := newJudge(t, name)
		for seed := range uint64(400) {
			m := maker{rand.New(rand.NewPCG(seed, 1)), j.theirs, int64(seed%3) - 1}
			ours := pick(m, j.fromText, j.fromDescriptor)
			data := marshal(m.message(j.theirs, 2))
			if seed%2 == 0 { // Two messages in a row are one, with fields out of order, repeated and merged.
				data = append(data, marshal(m.message(j.theirs, 2))...)
			}
			want := j.canonical(t, data)

			printed, err := ours.AppendJSON(nil, data)
			must(t, err)
			encoded, err := encode(ours, printed)
			must(t, err)
			fromTheirs, err := encode(ours, []byte(want))
			must(t, err)
			if j.canonical(t, encoded) != want || j.canonical(t, fromTheirs) != want {
				t.Fatalf("%s, seed %d: %s\nis not encoded as %s", name, seed, printed, want)
			}
			if name != "proto3.proto" && !bytes.Equal(encoded, data) && seed%2 == 1 {
				t.Fatalf("%s, seed %d: got %x, want the library's bytes %x", name, seed, encoded, data)
			}

			read := dynamicpb.NewMessage(j.theirs)
			err = protojson.UnmarshalOptions{Resolver: j.types}.Unmarshal(printed, read)
			if seed%2 == 0 && err != nil && strings.Contains(err.Error(), "duplicate") {
				continue // A map's key that a record has twice is printed twice, and the library is strict about it.
			}
			if err != nil || j.canonical(t, marshal(read)) != want {
				t.Fatalf("%s, seed %d: the library does not read %s\nas %s: %v", name, seed, printed, want, err)
			}
		}
	}
}

// FuzzRecord takes any bytes as a record, and as JSON.
func FuzzRecord(f *testing.F) {
	judges := []judge{newJudge(f, "proto3.proto"), newJudge(f, "proto2.proto")}
	for seed := range uint8(20) {
		j := judges[seed%2]
		data := marshal(maker{rand.New(rand.NewPCG(uint64(seed), 2)), j.theirs, 1}.message(j.theirs, 1))
		printed, _ := j.fromText.AppendJSON(nil, data)
		f.Add(seed, data)
		f.Add(seed, printed)
	}
	f.Fuzz(func(t *testing.T, seed uint8, data []byte) {
		ours := judges[seed%2].fromText
		_, _ = encode(ours, data) // It must not panic.
		printed, err := ours.AppendJSON(nil, data)
		if err != nil {
			return
		}
		encoded, err := encode(ours, printed)
		again, _ := ours.AppendJSON(nil, encoded)
		if !json.Valid(printed) || !errors.Is(err, plain.ErrMissing) && !bytes.Equal(again, printed) {
			t.Fatalf("%x became %s, and then %s: %v", data, printed, again, err)
		}
	})
}

// FuzzSchema takes any text, and any descriptor.
func FuzzSchema(f *testing.F) {
	for _, name := range []string{"proto2.proto", "editions.proto"} {
		text, err := os.ReadFile("testdata/" + name)
		must(f, err)
		f.Add(text)
		f.Add(marshal(protodesc.ToFileDescriptorProto(newJudge(f, name).theirs.ParentFile())))
	}
	f.Fuzz(func(t *testing.T, schema []byte) {
		for _, text := range []string{string(schema), base64.StdEncoding.EncodeToString(schema)} {
			file, err := protobuf.Parse(text, nil)
			if err != nil {
				continue
			}
			message, err := file.Message("")
			if err != nil {
				continue
			}
			if printed, err := message.AppendJSON(nil, []byte{8, 1, 18, 0}); err == nil && !json.Valid(printed) {
				t.Fatalf("it printed %s", printed)
			}
		}
	})
}
