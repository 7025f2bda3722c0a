// Package decode turns the records that brokers write for themselves into the JSON that Kafka's tools print.
//
// kmsg has only a few of these messages, and neither their names nor their order of fields. So each is described here
// by a list of fields, and one reader serves them all.
package decode

import "math"

// kind is a type of Kafka's protocol.
type kind int8

const (
	boolKind kind = iota
	int8Kind
	int16Kind
	uint16Kind
	int32Kind
	int64Kind
	float64Kind
	uuidKind
	stringKind
	bytesKind
	arrayKind
	structKind

	// These are shown by what they mean: an int8 that is a state, and bytes that hold a message with its version.
	transactionStateKind
	embeddedKind
)

const (
	untagged = -1
	never    = math.MaxInt16
)

// field is one member of a message.
type field struct {
	name string
	kind kind
	// fields are a struct's members, or the one that describes an array's elements.
	fields []field

	oldest, newest int16
	tag            int
	// nullable matters only to a struct, which then has a marker. Other types are null by their length.
	nullable bool
}

// message is a struct with its versions.
type message struct {
	newest int16
	// flexibleFrom is the first version with compact lengths and tagged fields.
	flexibleFrom int16
	fields       []field
}

// fixed is a message with one version, which is not flexible.
func fixed(fields ...field) message { return message{flexibleFrom: never, fields: fields} }

// flexible is a message whose versions, from 0 to the newest, all are.
func flexible(newest int16, fields ...field) message { return message{newest: newest, fields: fields} }

func newField(name string, kind kind, fields ...field) field {
	return field{name: name, kind: kind, fields: fields, newest: never, tag: untagged}
}

func boolean(name string) field { return newField(name, boolKind) }
func i8(name string) field      { return newField(name, int8Kind) }
func i16(name string) field     { return newField(name, int16Kind) }
func u16(name string) field     { return newField(name, uint16Kind) }
func i32(name string) field     { return newField(name, int32Kind) }
func i64(name string) field     { return newField(name, int64Kind) }
func uuid(name string) field    { return newField(name, uuidKind) }
func text(name string) field    { return newField(name, stringKind) }
func blob(name string) field    { return newField(name, bytesKind) }

func object(name string, fields ...field) field { return newField(name, structKind, fields...) }

// list is an array of what element describes, under its name.
func list(element field) field { return newField(element.name, arrayKind, element) }

func objects(name string, fields ...field) field { return list(object(name, fields...)) }

func (f field) since(version int16) field {
	f.oldest = version
	return f
}

func (f field) until(version int16) field {
	f.newest = version
	return f
}

func (f field) tagged(tag int) field {
	f.tag = tag
	return f
}

func (f field) orNull() field {
	f.nullable = true
	return f
}
