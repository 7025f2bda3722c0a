package protobuf

import "strings"

// builtIn returns the text of a file that schemas import without registering it, or nothing. Linking the generated
// packages for them would cost every start of kgo.
func builtIn(path string) string {
	folder, name, _ := strings.Cut(strings.TrimSuffix(path, ".proto"), "/")
	var types string
	switch folder {
	case "google":
		types = wellKnownTypes(name) + commonTypes(name)
	case "confluent":
		types = confluentTypes(name)
	}
	if types == "" {
		return ""
	}
	inner, _, _ := strings.Cut(name, "/")
	return `syntax = "proto3"; package ` + folder + "." + inner + "; " + types
}

func importing(names ...string) string {
	return `import "google/protobuf/` + strings.Join(names, `.proto"; import "google/protobuf/`) + `.proto"; `
}

func wellKnownTypes(name string) string {
	switch name {
	case "protobuf/any": // It brings the others, since it may hold them.
		return importing("duration", "empty", "field_mask", "struct", "timestamp", "wrappers") +
			`message Any { string type_url = 1; bytes value = 2; }`
	case "protobuf/duration":
		return `message Duration { int64 seconds = 1; int32 nanos = 2; }`
	case "protobuf/empty":
		return `message Empty {}`
	case "protobuf/field_mask":
		return `message FieldMask { repeated string paths = 1; }`
	case "protobuf/source_context":
		return `message SourceContext { string file_name = 1; }`
	case "protobuf/struct":
		return `message Struct { map<string, Value> fields = 1; }
			message Value { oneof kind { NullValue null_value = 1; double number_value = 2; string string_value = 3;
				bool bool_value = 4; Struct struct_value = 5; ListValue list_value = 6; } }
			message ListValue { repeated Value values = 1; }
			enum NullValue { NULL_VALUE = 0; }`
	case "protobuf/timestamp":
		return `message Timestamp { int64 seconds = 1; int32 nanos = 2; }`
	case "protobuf/wrappers":
		return `message DoubleValue { double value = 1; } message FloatValue { float value = 1; }
			message Int64Value { int64 value = 1; } message UInt64Value { uint64 value = 1; }
			message Int32Value { int32 value = 1; } message UInt32Value { uint32 value = 1; }
			message BoolValue { bool value = 1; } message StringValue { string value = 1; }
			message BytesValue { bytes value = 1; }`
	}
	return ""
}

func commonTypes(name string) string {
	switch name {
	case "type/calendar_period":
		return `enum CalendarPeriod { CALENDAR_PERIOD_UNSPECIFIED = 0; DAY = 1; WEEK = 2; FORTNIGHT = 3; MONTH = 4;
			QUARTER = 5; HALF = 6; YEAR = 7; }`
	case "type/color":
		return importing("wrappers") +
			`message Color { float red = 1; float green = 2; float blue = 3; google.protobuf.FloatValue alpha = 4; }`
	case "type/date":
		return `message Date { int32 year = 1; int32 month = 2; int32 day = 3; }`
	case "type/datetime":
		return importing("duration") + `message DateTime { int32 year = 1; int32 month = 2; int32 day = 3;
			int32 hours = 4; int32 minutes = 5; int32 seconds = 6; int32 nanos = 7;
			oneof time_offset { google.protobuf.Duration utc_offset = 8; TimeZone time_zone = 9; } }
			message TimeZone { string id = 1; string version = 2; }`
	case "type/dayofweek":
		return `enum DayOfWeek { DAY_OF_WEEK_UNSPECIFIED = 0; MONDAY = 1; TUESDAY = 2; WEDNESDAY = 3; THURSDAY = 4;
			FRIDAY = 5; SATURDAY = 6; SUNDAY = 7; }`
	case "type/decimal":
		return `message Decimal { string value = 1; }`
	case "type/expr":
		return `message Expr { string expression = 1; string title = 2; string description = 3; string location = 4; }`
	case "type/fraction":
		return `message Fraction { int64 numerator = 1; int64 denominator = 2; }`
	case "type/interval":
		return importing("timestamp") +
			`message Interval { google.protobuf.Timestamp start_time = 1; google.protobuf.Timestamp end_time = 2; }`
	case "type/latlng":
		return `message LatLng { double latitude = 1; double longitude = 2; }`
	case "type/localized_text":
		return `message LocalizedText { string text = 1; string language_code = 2; }`
	case "type/money":
		return `message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }`
	case "type/month":
		return `enum Month { MONTH_UNSPECIFIED = 0; JANUARY = 1; FEBRUARY = 2; MARCH = 3; APRIL = 4; MAY = 5; JUNE = 6;
			JULY = 7; AUGUST = 8; SEPTEMBER = 9; OCTOBER = 10; NOVEMBER = 11; DECEMBER = 12; }`
	case "type/phone_number":
		return `message PhoneNumber { message ShortCode { string region_code = 1; string number = 2; }
			oneof kind { string e164_number = 1; ShortCode short_code = 2; } string extension = 3; }`
	case "type/postal_address":
		return `message PostalAddress { int32 revision = 1; string region_code = 2; string language_code = 3;
			string postal_code = 4; string sorting_code = 5; string administrative_area = 6; string locality = 7;
			string sublocality = 8; repeated string address_lines = 9; repeated string recipients = 10;
			string organization = 11; }`
	case "type/quaternion":
		return `message Quaternion { double x = 1; double y = 2; double z = 3; double w = 4; }`
	case "type/timeofday":
		return `message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }`
	}
	return ""
}

func confluentTypes(name string) string {
	switch name {
	case "type/decimal":
		return `message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }`
	case "types/decimal": // where the Python client once had it
		return `import "confluent/type/decimal.proto";`
	case "type/variant":
		return `message Variant { bytes metadata = 1; bytes value = 2; }`
	}
	return ""
}

// form is how a message is written in JSON.
type form uint8

const (
	formObject form = iota
	formAny
	formTimestamp
	formDuration
	formFieldMask
	formDecimal
	formWrapper   // its one field's value
	formContainer // the same, for Struct and ListValue, whose JSON leaves no way to write them as objects
	formValue
)

// formOf is for messages that are built in, whose fields are thus known.
func formOf(name string) form {
	switch name {
	case "google.protobuf.Any":
		return formAny
	case "google.protobuf.Timestamp":
		return formTimestamp
	case "google.protobuf.Duration":
		return formDuration
	case "google.protobuf.FieldMask":
		return formFieldMask
	case "confluent.type.Decimal":
		return formDecimal
	case "google.protobuf.Struct", "google.protobuf.ListValue":
		return formContainer
	case "google.protobuf.Value":
		return formValue
	}
	if strings.HasSuffix(name, "Value") {
		return formWrapper
	}
	return formObject
}
