package avro_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// made is a random type, with a way to make random values of it that shares no code with the package.
type made struct {
	schema string
	// name is what must be unique in a union.
	name  string
	value func(out []byte) []byte
}

// maker draws names and texts from few, so that the branches of unions often look alike.
type maker struct {
	*rand.Rand
	names int
	// extremes allows times that the library's values cannot hold.
	extremes bool
}

func pick[T any](m *maker, from ...T) T { return from[m.IntN(len(from))] }

func long(out []byte, n int64) []byte { return binary.AppendVarint(out, n) }

func sized(out []byte, data string) []byte { return append(long(out, int64(len(data))), data...) }

func (m *maker) name() string {
	m.names++
	return fmt.Sprint("n.T", m.names)
}

func (m *maker) text() string {
	return pick(m, "", "A", "B", "NaN", "2026-03-01", "a \"b\"\n\\ é 😀", "string", "int", "map", "n.T1")
}

func (m *maker) bytes(size int) string {
	data := make([]byte, size)
	for i := range data {
		data[i] = pick(m, 0, 0xff, 'A', byte(m.Uint32()))
	}
	return string(data)
}

// unscaled has no bytes to spare.
func (m *maker) unscaled() string {
	return string([]byte{pick[byte](m, 1, 0x42, 0xc3)}) + m.bytes(m.IntN(12))
}

func (m *maker) any(depth int) made {
	if depth == 0 {
		return pick(m, m.primitive, m.primitive, m.logical, m.time)()
	}
	return pick(m, m.record, m.union, m.union, m.collection, func(int) made { return m.any(0) })(depth - 1)
}

func (m *maker) primitive() made {
	float := func() float64 { return pick(m, 0, 1, -2.5, 0.1, 1e30, 1e-9, math.Inf(-1), m.NormFloat64()) }
	plain := func(name string, value func([]byte) []byte) made { return made{`"` + name + `"`, name, value} }
	name := m.name()
	return pick(m,
		plain("null", func(out []byte) []byte { return out }),
		plain("boolean", func(out []byte) []byte { return append(out, byte(m.IntN(2))) }),
		plain("int", func(out []byte) []byte { return long(out, int64(int32(m.Uint32())>>m.IntN(32))) }),
		plain("long", func(out []byte) []byte { return long(out, int64(m.Uint64())>>m.IntN(64)) }),
		plain("float", func(out []byte) []byte {
			return binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(float())))
		}),
		plain("double", func(out []byte) []byte { return binary.LittleEndian.AppendUint64(out, math.Float64bits(float())) }),
		plain("string", func(out []byte) []byte { return sized(out, m.text()) }),
		plain("bytes", func(out []byte) []byte { return sized(out, m.bytes(m.IntN(4))) }),
		made{`{"type":"fixed","size":1,"name":"` + name + `"}`, name, func(out []byte) []byte {
			return append(out, m.bytes(1)...)
		}},
		made{`{"type":"enum","name":"` + name + `","symbols":` + pick(m, `["A","B"]`, `["B","C"]`) + `}`, name,
			func(out []byte) []byte { return long(out, m.Int64N(2)) }},
	)
}

func (m *maker) logical() made {
	name := m.name()
	fixed := func(size int, rest string) made {
		return made{fmt.Sprintf(`{"type":"fixed","name":%q,"size":%d,"logicalType":%s}`, name, size, rest), name,
			func(out []byte) []byte { return append(append(out, pick[byte](m, 0, 0xff)), m.bytes(size-1)...) }}
	}
	return pick(m, fixed(16, `"uuid"`), fixed(12, `"duration"`), fixed(16, `"decimal","precision":38,"scale":9`),
		made{fmt.Sprintf(`{"type":"bytes","logicalType":"decimal","precision":40,"scale":%d}`, m.IntN(3)), "bytes",
			func(out []byte) []byte { return sized(out, m.unscaled()) }},
		made{`{"type":"bytes","logicalType":"big-decimal"}`, "bytes",
			func(out []byte) []byte { return sized(out, string(long(sized(nil, m.unscaled()), m.Int64N(9)-3))) }},
		made{`{"type":"string","logicalType":"uuid"}`, "string",
			func(out []byte) []byte { return sized(out, "123e4567-e89b-12d3-a456-426614174000") }},
	)
}

func (m *maker) time() made {
	of := func(base, logical string, least, most int64) made {
		return made{fmt.Sprintf(`{"type":%q,"logicalType":%q}`, base, logical), base, func(out []byte) []byte {
			switch {
			case m.extremes && base == "int" && m.IntN(4) == 0:
				return long(out, pick[int64](m, math.MinInt32, -1, math.MaxInt32))
			case m.extremes && m.IntN(4) == 0 && base == "long":
				return long(out, pick[int64](m, math.MinInt64, -1, math.MaxInt64))
			}
			return long(out, least+m.Int64N(most-least))
		}}
	}
	stamp := pick(m, "", "local-") + "timestamp-" + pick(m, "millis", "micros", "nanos")
	return pick(m, of("int", "date", -700_000, 2_000_000), of("int", "time-millis", 0, 86400e3),
		of("long", "time-micros", 0, 86400e6), of("long", stamp, -6e13, 2e14))
}

func (m *maker) record(depth int) made {
	name := m.name()
	var fields []made
	var schemas []string
	for _, field := range pick(m, nil, []string{"a"}, []string{"string"}, []string{"a", "b"}, []string{"b", "a", "c"}) {
		fields = append(fields, m.any(depth))
		schemas = append(schemas, fmt.Sprintf(`{"name":%q,"type":%s}`, field, fields[len(fields)-1].schema))
	}
	recursive := m.IntN(4) == 0
	if recursive {
		schemas = append(schemas, fmt.Sprintf(`{"name":"next","type":["null",%q]}`, name))
	}
	var value func([]byte) []byte
	value = func(out []byte) []byte {
		for _, field := range fields {
			out = field.value(out)
		}
		switch {
		case !recursive:
			return out
		case m.IntN(2) == 0:
			return long(out, 0)
		}
		return value(long(out, 1))
	}
	return made{fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(schemas, ",")), name, value}
}

func (m *maker) union(depth int) made {
	var branches []made
	var schemas []string
	taken := map[string]bool{"union": true}
	for count := 1 + m.IntN(6); count > 0 || len(branches) == 0; count-- {
		if branch := m.any(m.IntN(depth + 1)); !taken[branch.name] {
			taken[branch.name] = true
			branches = append(branches, branch)
			schemas = append(schemas, branch.schema)
		}
	}
	return made{"[" + strings.Join(schemas, ",") + "]", "union", func(out []byte) []byte {
		at := m.IntN(len(branches))
		return branches[at].value(long(out, int64(at)))
	}}
}

func (m *maker) collection(depth int) made {
	inner := m.any(depth)
	name := pick(m, "array", "map")
	key := map[string]string{"array": "items", "map": "values"}[name]
	return made{fmt.Sprintf(`{"type":%q,%q:%s}`, name, key, inner.schema), name, func(out []byte) []byte {
		count := m.IntN(3)
		if count > 0 {
			out = long(out, int64(count))
		}
		for i := range count {
			if name == "map" {
				out = sized(out, m.text()+strings.Repeat("'", i))
			}
			out = inner.value(out)
		}
		return append(out, 0)
	}}
}
