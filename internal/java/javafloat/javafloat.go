// Package javafloat prints floating-point numbers as Java does.
package javafloat

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Format always has a decimal point, and an exponent outside 0.001 to 10,000,000.
func Format(x float64, bits int) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(x))
	}
	style := byte('E')
	if size := math.Abs(x); size == 0 || size >= 1e-3 && size < 1e7 {
		style = 'f'
	}
	digits, exponent, scientific := strings.Cut(strconv.FormatFloat(x, style, -1, bits), "E")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if scientific {
		power, _ := strconv.Atoi(exponent) // FormatFloat wrote it.
		digits += "E" + strconv.Itoa(power)
	}
	return digits
}
