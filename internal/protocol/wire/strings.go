package wire

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"unicode/utf8"
)

// MaxStringBytes is the longest string that a broker reads. Flexible versions could frame more, but the broker
// closes the connection on those too.
const MaxStringBytes = math.MaxInt16

// ErrInvalidString marks a request that was not sent, because Kafka's protocol cannot carry one of its strings.
var ErrInvalidString = errors.New("invalid string")

// CheckString returns an [ErrInvalidString] if text is too long or not UTF-8. The error names it by what, and never
// quotes it, since it may be a secret.
func CheckString(what, text string) error {
	switch {
	case len(text) > MaxStringBytes:
		return fmt.Errorf("%w: %s is %d bytes long, and Kafka's limit is %d",
			ErrInvalidString, what, len(text), MaxStringBytes)
	case !utf8.ValidString(text): // The broker would replace the bad bytes, and answer about another name.
		return fmt.Errorf("%w: %s is not UTF-8", ErrInvalidString, what)
	default:
		return nil
	}
}

// checkStrings applies CheckString to every string in a message of kafka-go or kmsg.
func checkStrings(name string, value reflect.Value) error {
	switch value.Kind() {
	case reflect.String:
		return CheckString(name, value.String())
	case reflect.Pointer:
		return checkStrings(name, value.Elem())
	case reflect.Slice:
		if value.Type().Elem().Kind() < reflect.Array { // bytes and numbers
			return nil
		}
		for i := range value.Len() {
			if err := checkStrings(name, value.Index(i)); err != nil {
				return err
			}
		}
	case reflect.Struct:
		for i := range value.NumField() {
			// Looking a field's name up is slow, so it waits for a failure.
			if checkStrings("", value.Field(i)) != nil {
				return checkStrings(name+"."+value.Type().Field(i).Name, value.Field(i))
			}
		}
	}
	return nil
}
