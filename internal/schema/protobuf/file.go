// Package protobuf turns Protobuf's binary encoding into JSON and back.
//
// Records go straight between bytes and JSON, because the library's dynamic messages take many times as long: see
// BenchmarkDecode. Of the compiler, only the parser is used. Its linker would add 2 ms to every start of kgo, and
// would insist on imports that only define options, which registries often lack.
package protobuf

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
)

// File is a schema with all that it imports. It is safe for concurrent use.
type File struct {
	top      []*Message
	messages map[string]*Message
	enums    map[string]*enum
	// fromText is false for a descriptor.
	fromText bool
	readers  sync.Pool
}

// Parse reads a schema, which is the text of a .proto file or a FileDescriptorProto in base64. So are the imports,
// which are known by their paths.
func Parse(text string, imports map[string]string) (*File, error) {
	root, err := parseFile(text)
	if err != nil {
		return nil, err
	}
	f := &File{messages: map[string]*Message{}, enums: map[string]*enum{}, fromText: root.Name == nil}
	l := linker{File: f, imports: imports, seen: map[string]bool{}}
	f.top, err = l.addFile(root, false)
	if err != nil {
		return nil, err
	}
	return f, l.link()
}

// Imports returns the paths that a schema imports, without those that are built into registries.
func Imports(text string) []string {
	file, _ := parseFile(text) // Parse reports what is wrong with it.
	return slices.DeleteFunc(file.GetDependency(), func(path string) bool {
		return builtIn(path) != "" || strings.HasPrefix(path, "google/protobuf/") || path == "confluent/meta.proto"
	})
}

// parseFile leaves the name of a file that was text unset.
func parseFile(text string) (*descriptorpb.FileDescriptorProto, error) {
	if encoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text)); err == nil && len(encoded) > 0 {
		if file := new(descriptorpb.FileDescriptorProto); proto.Unmarshal(encoded, file) == nil {
			file.Name = new(file.GetName())
			return file, nil
		}
	}
	var first error
	handler := reporter.NewHandler(reporter.NewReporter(func(problem reporter.ErrorWithPos) error {
		// Confluent's registry spells out the entries of maps, which protoc does not allow.
		if first == nil && !strings.Contains(problem.Error(), "map_entry option should not be set") {
			first = fmt.Errorf("line %d: %w", problem.GetPosition().Line, problem.Unwrap())
		}
		return first
	}, nil))
	tree, err := parser.Parse("schema.proto", strings.NewReader(text), handler)
	if err != nil {
		return nil, cmp.Or(first, err)
	}
	result, _ := parser.ResultFromAST(tree, true, handler) // The handler has seen every error.
	if first != nil {
		return nil, first
	}
	result.FileDescriptorProto().Name = nil
	return result.FileDescriptorProto(), nil
}

// Message finds a message by its full name, or by as much of the end as tells it from the others. Without a name, it
// is the file's first.
func (f *File) Message(name string) (*Message, error) {
	if name == "" {
		return f.MessageAt([]int{0})
	}
	if m := f.messages[strings.TrimPrefix(name, ".")]; m != nil {
		return m, nil
	}
	var own, matches []string
	for full, m := range f.messages {
		if m.path != nil && !m.mapEntry {
			own = append(own, full)
		}
		if strings.HasSuffix(full, "."+name) && !m.builtIn {
			matches = append(matches, full)
		}
	}
	slices.Sort(own)
	slices.Sort(matches)
	switch len(matches) {
	case 0:
		return nil, fmt.Errorf("the schema has no message %q; it has %.500s", name, strings.Join(own, ", "))
	case 1:
		return f.messages[matches[0]], nil
	}
	return nil, fmt.Errorf("the message %q may be any of %.500s", name, strings.Join(matches, ", "))
}

// MessageAt follows the message indexes of a record.
//
// Clients disagree on whether the entry type of a map counts among nested messages: Java's reads text, which has none,
// and the others read descriptors. The way that fits how the schema is stored is tried first.
func (f *File) MessageAt(path []int) (*Message, error) {
	for _, asText := range [...]bool{f.fromText, !f.fromText} {
		if m := descend(f.top, path, asText); m != nil && !m.mapEntry {
			return m, nil
		}
	}
	if len(f.top) == 0 {
		return nil, errors.New("the schema has no message")
	}
	return nil, fmt.Errorf("the schema has no message at the indexes %v", slices.Clone(path))
}

func descend(level []*Message, path []int, asText bool) (m *Message) {
	for _, index := range path {
		if index < 0 || index >= len(level) {
			return nil
		}
		m = level[index]
		level = m.nested
		if asText {
			level = m.nestedInText
		}
	}
	return m
}
