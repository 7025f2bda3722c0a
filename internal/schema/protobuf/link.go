package protobuf

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

// linker first declares the types of all files, and then gives each message its fields.
type linker struct {
	*File
	imports map[string]string
	seen    map[string]bool
	missing []string // imports, which matter only if a type is missing too
	pending []declared
}

type declared struct {
	*Message
	from     *descriptorpb.DescriptorProto
	features features
}

func (l *linker) addFile(file *descriptorpb.FileDescriptorProto, builtIn bool) ([]*Message, error) {
	for _, path := range file.GetDependency() {
		if err := l.addImport(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	scope := declared{Message: &Message{name: file.GetPackage(), builtIn: builtIn}, features: featuresOf(file)}
	err := l.declare(scope, file.GetMessageType(), file.GetEnumType())
	return scope.nested, err
}

func (l *linker) addImport(path string) error {
	if l.seen[path] {
		return nil
	}
	l.seen[path] = true
	text := cmp.Or(builtIn(path), l.imports[path])
	if text == "" {
		l.missing = append(l.missing, path)
		return nil
	}
	file, err := parseFile(text)
	if err != nil {
		return err
	}
	_, err = l.addFile(file, builtIn(path) != "")
	return err
}

func (l *linker) declare(
	scope declared, messages []*descriptorpb.DescriptorProto, enums []*descriptorpb.EnumDescriptorProto,
) error {
	for _, from := range enums {
		e := &enum{name: join(scope.name, from.GetName()), quoted: map[int32]string{}, numbers: map[string]int32{}}
		e.isNull = e.name == "google.protobuf.NullValue"
		for _, value := range slices.Backward(from.GetValue()) { // The first of several aliases is printed.
			e.quoted[value.GetNumber()] = plain.Quote(value.GetName())
			e.numbers[value.GetName()] = value.GetNumber()
		}
		l.enums[e.name] = e
	}
	for _, from := range messages {
		m := &Message{name: join(scope.name, from.GetName()), file: l.File, builtIn: scope.builtIn}
		if l.messages[m.name] != nil {
			return fmt.Errorf("the message %s is defined twice", m.name)
		}
		l.messages[m.name] = m
		implied := from.GetOptions().GetMapEntry()
		m.mapEntry = implied || option(from.GetOptions().GetUninterpretedOption(), "map_entry") == "true"
		scope.nested = append(scope.nested, m)
		if !implied {
			scope.nestedInText = append(scope.nestedInText, m)
		}
		inner := declared{Message: m, from: from, features: scope.features}
		l.pending = append(l.pending, inner)
		if err := l.declare(inner, from.GetNestedType(), from.GetEnumType()); err != nil {
			return err
		}
	}
	return nil
}

func join(scope, name string) string { return strings.TrimPrefix(scope+"."+name, ".") }

func (l *linker) link() error {
	l.number(l.top, nil)
	for _, m := range l.pending {
		m.byNumber = map[protowire.Number]*field{}
		m.byName = map[string]*field{}
		m.oneofs = len(m.from.GetOneofDecl())
		for _, from := range m.from.GetField() {
			if err := l.addField(m, from); err != nil {
				return fmt.Errorf("field %s.%s: %w", m.name, from.GetName(), err)
			}
		}
		m.sorted = slices.SortedFunc(slices.Values(m.fields), func(a, b *field) int { return int(a.number - b.number) })
		if m.mapEntry && !m.isPair() {
			return fmt.Errorf("%s is not the key and the value of a map", m.name)
		}
		if m.builtIn {
			m.form = formOf(m.name)
		}
	}
	return nil
}

func (m *Message) isPair() bool {
	isSingle := func(f *field) bool { return !f.repeated && f.oneof < 0 }
	return len(m.fields) == 2 && m.fields[0].number == 1 && m.fields[1].number == 2 &&
		m.fields[0].message == nil && isSingle(m.fields[0]) && isSingle(m.fields[1])
}

// number gives each message its path. [File.MessageAt] says why there are two ways to count.
func (l *linker) number(level []*Message, parent []int) {
	for i, m := range level {
		m.path = append(slices.Clone(parent), i)
		if l.fromText {
			l.number(m.nestedInText, m.path)
		} else {
			l.number(m.nested, m.path)
		}
	}
}

func (l *linker) addField(m declared, from *descriptorpb.FieldDescriptorProto) error {
	f := &field{
		name: from.GetName(), key: plain.Quote(from.GetName()) + ":", index: len(m.fields), oneof: -1,
		number: protowire.Number(from.GetNumber()), kind: protoreflect.Kind(from.GetType()),
		repeated: from.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_REPEATED,
	}
	if from.OneofIndex != nil {
		f.oneof = int(from.GetOneofIndex())
	}
	if !f.number.IsValid() || m.byNumber[f.number] != nil || !f.kind.IsValid() || f.oneof >= m.oneofs {
		return errors.New("its number, type or oneof is not valid")
	}
	own := m.features.ofField(from)
	if from.Type == nil || f.kind == protoreflect.MessageKind || f.kind == protoreflect.GroupKind ||
		f.kind == protoreflect.EnumKind {
		if err := l.resolve(f, m.name, from.GetTypeName()); err != nil {
			return err
		}
	}
	if own.delimited && f.message != nil && !f.message.mapEntry && !m.mapEntry {
		f.kind = protoreflect.GroupKind
	}
	f.wire = wireType(f.kind)
	f.packed = own.packed && f.packable()
	f.required = own.required
	f.optional = !f.repeated && (own.explicit || f.message != nil || f.oneof >= 0)

	m.fields = append(m.fields, f)
	m.byNumber[f.number] = f
	m.byName[f.name] = f
	if name := jsonName(from); m.byName[name] == nil {
		m.byName[name] = f
	}
	if f.number < 256 {
		m.numbered = append(m.numbered, make([]*field, max(int(f.number)+1-len(m.numbered), 0))...)
		m.numbered[f.number] = f
	}
	return nil
}

// resolve looks for a field's type in its message, and then in each scope around that.
func (l *linker) resolve(f *field, scope, name string) error {
	if strings.HasPrefix(name, ".") {
		scope = ""
	}
	for {
		full := join(scope, strings.TrimPrefix(name, "."))
		switch {
		case l.messages[full] != nil:
			f.message = l.messages[full]
			if f.kind != protoreflect.GroupKind {
				f.kind = protoreflect.MessageKind
			}
			return nil
		case l.enums[full] != nil:
			f.enum = l.enums[full]
			f.kind = protoreflect.EnumKind
			return nil
		case scope == "" && l.missing != nil:
			return fmt.Errorf("unknown type %s; these imports were not found: %s", name, strings.Join(l.missing, ", "))
		case scope == "":
			return fmt.Errorf("unknown type %s", name)
		}
		scope = scope[:max(strings.LastIndexByte(scope, '.'), 0)]
	}
}
