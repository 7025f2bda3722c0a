package kafkatest

import (
	"math"
	"math/rand/v2"
	"reflect"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Garble is a Do that spoils a few values of a reply, and leaves it well framed. Addresses stay as they are, so that
// the client dials nothing but the proxy.
func Garble(seed uint64) func(*Exchange) {
	return Edit(func(reply kmsg.Response) {
		random, values := rand.New(rand.NewPCG(seed, 0)), valuesOf(reflect.ValueOf(reply).Elem())
		for range 1 + random.IntN(3) {
			spoil(values[random.IntN(len(values))], random)
		}
	})
}

func valuesOf(v reflect.Value) (values []reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if name := field.Name; name != "Version" && name != "Host" && name != "Port" && name != "UnknownTags" {
				values = append(values, valuesOf(value)...)
			}
		}
		return values
	case reflect.Slice:
		for i := 0; i < min(v.Len(), 3) && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			values = append(values, valuesOf(v.Index(i))...)
		}
		return append(values, v, v, v) // Lists are what a client most often takes on trust.
	default:
		return []reflect.Value{v}
	}
}

func spoil(v reflect.Value, random *rand.Rand) {
	switch way := random.IntN(4); {
	case v.CanInt():
		v.SetInt([]int64{-1, -2, 0, 1, 99, math.MaxInt32, math.MinInt32, math.MaxInt64}[random.IntN(8)])
	case v.CanUint():
		v.SetUint(random.Uint64())
	case v.Kind() == reflect.Struct:
		values := valuesOf(v)
		spoil(values[random.IntN(len(values))], random)
	case v.Kind() == reflect.Bool:
		v.SetBool(!v.Bool())
	case v.Kind() != reflect.Slice || v.Len() == 0 || way == 0:
		v.SetZero()
	case way == 1:
		v.Set(v.Slice(0, random.IntN(v.Len())))
	case way == 2:
		v.Set(reflect.AppendSlice(v, v))
	default:
		spoil(v.Index(random.IntN(v.Len())), random)
	}
}
