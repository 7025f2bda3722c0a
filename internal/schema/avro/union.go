package avro

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	library "github.com/twmb/avro"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

// union holds both halves of one rule. [union.choose] picks the branch for a value that has no tag, and
// [union.needsTag] keeps the tag of a value for which it would pick another. Neither looks below the value's first
// level, so nothing is ever tried twice.
type union struct {
	branches []*branch
	byTag    map[string]*branch
	enums    []*branch
	// sole is the one branch beside null, or nil if there are more.
	sole *branch
}

type branch struct {
	*node
	number int64
	tag    string // the start of an object, up to its colon
	// shadowed is true if the branch's values may look like another's, whatever they are.
	shadowed bool
}

func (c compiler) compileUnion(from []library.SchemaNode, namespace string) (*union, error) {
	u := &union{byTag: map[string]*branch{}}
	var others []*branch
	for i := range from {
		n, err := c.compile(&from[i], namespace)
		if err != nil {
			return nil, err
		}
		b := &branch{node: n, number: int64(i), tag: "{" + plain.Quote(n.name) + ":"}
		u.branches = append(u.branches, b)
		if n.kind != kindNull {
			u.byTag[n.name] = b
			others = append(others, b)
		}
		if n.kind == kindEnum {
			u.enums = append(u.enums, b)
		}
	}
	if len(others) == 1 {
		u.sole = others[0]
	}
	for _, b := range others {
		looksTagged := len(b.fields) == 1 && u.byTag[b.fields[0].name] != nil
		b.shadowed = looksTagged || slices.ContainsFunc(others, func(other *branch) bool {
			return other != b && other.shadows(b.node)
		})
	}
	return u, nil
}

// shadows is true if a value of other, in the same union, might be taken for one of n.
func (n *node) shadows(other *node) bool {
	if n.printsAs() != other.printsAs() {
		return false
	}
	switch other.printsAs() {
	case plain.Number:
		return other.logical != notLogical || other.kind == kindFloat && n.is(kindDouble)
	case plain.String:
		return other.kind != kindEnum && !other.is(kindString)
	default:
		sameKeys := maps.EqualFunc(n.index, other.index, func(_, _ int) bool { return true })
		return other.kind != kindRecord || n.kind == kindRecord && sameKeys
	}
}

// is reports whether n is of that kind, and is printed as such.
func (n *node) is(k kind) bool { return n.kind == k && (n.logical == notLogical || k == kindString) }

func (n *node) printsAs() plain.Kind {
	switch {
	case n.kind == kindNull:
		return plain.Null
	case n.kind == kindBoolean:
		return plain.Bool
	case n.kind == kindArray:
		return plain.Array
	case n.kind == kindRecord || n.kind == kindMap || n.logical == logicalDuration:
		return plain.Object
	case n.isDecimal() || n.kind <= kindDouble && n.is(n.kind):
		return plain.Number
	}
	return plain.String
}

// first returns nil if no branch is of that kind.
func (u *union) first(k kind) *branch {
	for _, b := range u.branches {
		if b.is(k) {
			return b
		}
	}
	return nil
}

func (u *union) enumWith(symbol []byte) *branch {
	for _, b := range u.enums {
		if _, ok := b.index[string(symbol)]; ok {
			return b
		}
	}
	return nil
}

// needsTag decides for a branch that is not shadowed. Its value was read from encoded, and printed without a tag.
func (u *union) needsTag(b *branch, encoded, printed []byte) bool {
	switch {
	case b.kind == kindMap:
		return u.beginsWithTag(printed)
	case u.sole != nil:
		return false
	case (printed[0] == '"') != (b.printsAs() == plain.String): // NaN, or a time that RFC 3339 cannot write
		return true
	case b.is(kindLong) && u.first(kindInt) != nil:
		r := reader{data: encoded}
		n, _ := r.long() // It has been read before.
		return math.MinInt32 <= n && n <= math.MaxInt32
	case b.kind == kindEnum:
		return u.enumWith(printed[1:len(printed)-1]) != b
	}
	return b.kind == kindString && u.enumWith(printed[1:len(printed)-1]) != nil
}

func (u *union) beginsWithTag(printed []byte) bool {
	return slices.ContainsFunc(u.branches, func(b *branch) bool {
		return b.kind != kindNull && len(printed) > len(b.tag) && string(printed[:len(b.tag)]) == b.tag
	})
}

// tagOf returns the branch that a value is tagged with, or nil.
func (u *union) tagOf(v plain.Value) *branch {
	if v.Kind != plain.Object || len(v.Items) != 1 {
		return nil
	}
	return u.byTag[v.Items[0].Key]
}

// choose returns the branch for a value without a tag, or nil.
func (u *union) choose(v plain.Value, style Style) *branch {
	switch {
	case v.Kind == plain.Null:
		return u.first(kindNull)
	case u.sole != nil:
		return u.sole
	case v.Kind == plain.Array:
		return u.first(kindArray)
	case v.Kind == plain.Object:
		return u.chooseForObject(v)
	}
	return u.chooseForScalar(v, style)
}

func (u *union) chooseForScalar(v plain.Value, style Style) *branch {
	var preferred []*branch
	switch {
	case v.Kind == plain.String:
		preferred = []*branch{u.enumWith([]byte(v.Text)), u.first(kindString)}
	case v.LooksWhole():
		preferred = []*branch{u.first(kindInt), u.first(kindLong)}
	case v.Kind == plain.Number:
		preferred = []*branch{u.first(kindDouble), u.first(kindFloat)}
	}
	usual := slices.DeleteFunc(slices.Clone(u.branches), func(b *branch) bool { return b.printsAs() != v.Kind })
	for _, b := range slices.Concat(preferred, usual, u.branches) {
		if trial := (writer{style: style}); b != nil && trial.value(b.node, v, 0) == nil {
			return b
		}
	}
	return nil
}

// chooseForObject prefers a record with just the object's keys, then one that has defaults for the rest, then a map.
// Failing that, it takes the record with the most of those keys, which has the best to say of what is wrong.
func (u *union) chooseForObject(v plain.Value) *branch {
	var enough, other, nearest *branch
	most := 0
	for _, b := range u.branches {
		if b.kind != kindRecord {
			if other == nil && b.printsAs() == plain.Object {
				other = b
			}
			continue
		}
		known, complete := b.matchKeys(v)
		switch fits := known == len(v.Items) && complete; {
		case fits && known == len(b.fields):
			return b
		case fits && enough == nil:
			enough = b
		case known > most:
			nearest = b
			most = known
		}
	}
	return cmp.Or(enough, other, nearest)
}

// matchKeys counts the keys of an object that a record has fields for, and reports whether no field is missing.
func (n *node) matchKeys(v plain.Value) (known int, complete bool) {
	missing := 0
	for _, f := range n.fields {
		if f.fallback == nil {
			missing++
		}
	}
	for _, item := range v.Items {
		at, ok := n.index[item.Key]
		if ok {
			known++
		}
		if ok && n.fields[at].fallback == nil {
			missing--
		}
	}
	return known, missing <= 0
}

func (u *union) String() string {
	names := make([]string, len(u.branches))
	for i, b := range u.branches {
		names[i] = strconv.Quote(b.name)
	}
	return "[" + strings.Join(names, ", ") + "]"
}
