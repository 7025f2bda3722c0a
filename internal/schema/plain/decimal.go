package plain

import (
	"errors"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// maxDigits is what PostgreSQL allows a column, and more than any other database does.
const maxDigits = 1000

var errTooManyDigits = errors.New("the number has more than the limit of 1000 digits")

// AppendDecimal appends unscaled / 10^scale exactly, where unscaled is big-endian two's complement.
func AppendDecimal(out, unscaled []byte, scale int) ([]byte, error) {
	var sign byte
	if len(unscaled) > 0 && unscaled[0] >= 0x80 {
		sign = 0xff
		out = append(out, '-')
	}
	for len(unscaled) > 0 && unscaled[0] == sign {
		unscaled = unscaled[1:]
	}
	start := len(out)
	out = appendMagnitude(out, unscaled, sign)
	digits := len(out) - start
	switch {
	case digits == 0 || digits > maxDigits:
		return out, errTooManyDigits
	case scale < 0 || scale > maxDigits:
		return strconv.AppendInt(append(out, 'e'), -int64(scale), 10), nil
	case scale == 0:
		return out, nil
	}
	for ; digits <= scale; digits++ {
		out = slices.Insert(out, start, '0')
	}
	return slices.Insert(out, len(out)-scale, '.'), nil
}

// appendMagnitude appends the digits of a number whose leading sign bytes are cut off, or nothing if it is far over
// the limit. It does long division on the stack, because math/big would allocate.
func appendMagnitude(out, number []byte, sign byte) []byte {
	if len(number) < 8 {
		var word uint64
		for _, c := range number {
			word = word<<8 | uint64(c^sign)
		}
		return strconv.AppendUint(out, word+uint64(sign&1), 10)
	}
	var storage [maxDigits/19 + 2]uint64
	if len(number)/8 >= len(storage) {
		return out
	}
	words := storage[:len(number)/8+1] // The lowest comes first.
	for i, c := range number {
		place := len(number) - 1 - i
		words[place/8] |= uint64(c^sign) << (place % 8 * 8)
	}
	carry := uint64(sign & 1)
	for i := range words {
		words[i], carry = bits.Add64(words[i], 0, carry)
	}
	start := len(out)
	for len(words) > 0 {
		var rest uint64
		for i := len(words) - 1; i >= 0; i-- {
			words[i], rest = bits.Div64(rest, words[i], 1e19)
		}
		for len(words) > 0 && words[len(words)-1] == 0 {
			words = words[:len(words)-1]
		}
		for n := 0; n < 19 && (rest > 0 || len(words) > 0); n++ {
			out = append(out, '0'+byte(rest%10))
			rest /= 10
		}
	}
	slices.Reverse(out[start:])
	return out
}

// Decimal is an exact number: Digits / 10^Scale.
type Decimal struct {
	Negative bool
	// Digits has no leading zeros, and is empty for zero.
	Digits string
	Scale  int
}

// Decimal reads a number with the scale that it is written in.
func (v Value) Decimal() (Decimal, error) {
	if v.Kind != Number {
		return Decimal{}, v.Misfit("a number")
	}
	mantissa, exponent, hasExponent := strings.Cut(strings.ToLower(v.Text), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	d := Decimal{Negative: whole[0] == '-', Digits: strings.TrimLeft(whole+fraction, "-0"), Scale: len(fraction)}
	if len(d.Digits) > maxDigits {
		return d, errTooManyDigits
	}
	if !hasExponent {
		return d, nil
	}
	power, err := strconv.ParseInt(exponent, 10, 40)
	scale := int64(d.Scale) - power
	if err != nil || scale < math.MinInt32 || scale > math.MaxInt32 {
		return d, v.Misfit("a number with an exponent of 32 bits")
	}
	d.Scale = int(scale)
	return d, nil
}

// Rescale gives the same number another scale. It is false if a digit would be lost, or the limit passed.
func (d Decimal) Rescale(scale int) (Decimal, bool) {
	more := scale - d.Scale
	d.Scale = scale
	switch {
	case d.Digits == "":
	case len(d.Digits)+more > maxDigits || len(d.Digits)+more < len(strings.TrimRight(d.Digits, "0")):
		return d, false
	case more < 0:
		d.Digits = d.Digits[:len(d.Digits)+more]
	default:
		d.Digits += strings.Repeat("0", more)
	}
	return d, true
}

// Unscaled is the digits in the fewest bytes of big-endian two's complement, as Java's BigInteger has them.
func (d Decimal) Unscaled() []byte {
	n, _ := new(big.Int).SetString("0"+d.Digits, 10)
	negative := d.Negative && n.Sign() != 0
	if negative {
		n.Sub(n, big.NewInt(1))
	}
	unscaled := n.FillBytes(make([]byte, n.BitLen()/8+1))
	for i := 0; negative && i < len(unscaled); i++ {
		unscaled[i] ^= 0xff
	}
	return unscaled
}
