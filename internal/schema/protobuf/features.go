package protobuf

import (
	"cmp"
	"strings"

	"google.golang.org/protobuf/types/descriptorpb"
)

// features are what the syntax or edition, and options, say of how a field is encoded. A descriptor has its options
// interpreted, and the parser leaves those of a text as they were written.
type features struct {
	explicit, required, packed, delimited bool
}

func featuresOf(file *descriptorpb.FileDescriptorProto) features {
	switch file.GetSyntax() {
	case "proto3":
		return features{packed: true}
	case "editions":
		options := file.GetOptions()
		return features{explicit: true, packed: true}.with(options.GetFeatures(), options.GetUninterpretedOption())
	}
	return features{explicit: true}
}

func (f features) ofField(field *descriptorpb.FieldDescriptorProto) features {
	options := field.GetOptions()
	f.required = field.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_REQUIRED
	if options != nil && options.Packed != nil {
		f.packed = options.GetPacked()
	}
	if packed := option(options.GetUninterpretedOption(), "packed"); packed != "" {
		f.packed = packed == "true"
	}
	return f.with(options.GetFeatures(), options.GetUninterpretedOption())
}

func (f features) with(set *descriptorpb.FeatureSet, written []*descriptorpb.UninterpretedOption) features {
	words := []string{
		set.GetFieldPresence().String(), set.GetRepeatedFieldEncoding().String(), set.GetMessageEncoding().String(),
	}
	for _, o := range written {
		if parts := o.GetName(); len(parts) > 0 && parts[0].GetNamePart() == "features" {
			words = append(words, o.GetIdentifierValue())
			words = append(words, strings.Fields(o.GetAggregateValue())...)
		}
	}
	for _, word := range words { // The values of the three features have no word in common.
		switch word {
		case "IMPLICIT", "EXPLICIT", "LEGACY_REQUIRED":
			f.explicit = word != "IMPLICIT"
			f.required = word == "LEGACY_REQUIRED"
		case "PACKED", "EXPANDED":
			f.packed = word == "PACKED"
		case "LENGTH_PREFIXED", "DELIMITED":
			f.delimited = word == "DELIMITED"
		}
	}
	return f
}

func option(written []*descriptorpb.UninterpretedOption, name string) string {
	for _, o := range written {
		if parts := o.GetName(); len(parts) == 1 && parts[0].GetNamePart() == name && !parts[0].GetIsExtension() {
			return o.GetIdentifierValue() + string(o.GetStringValue())
		}
	}
	return ""
}

// jsonName is the name that Protobuf's own JSON has for a field.
func jsonName(field *descriptorpb.FieldDescriptorProto) string {
	written := option(field.GetOptions().GetUninterpretedOption(), "json_name")
	return cmp.Or(written, field.GetJsonName(), string(appendCamelCase(nil, []byte(field.GetName()))))
}

func appendCamelCase(out, name []byte) []byte {
	for i, c := range name {
		if i > 0 && name[i-1] == '_' && 'a' <= c && c <= 'z' {
			c -= 'a' - 'A'
		}
		if c != '_' {
			out = append(out, c)
		}
	}
	return out
}
