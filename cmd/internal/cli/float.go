package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// JavaFloat always has a decimal point, and an exponent outside 0.001 to 10,000,000.
func JavaFloat(x float64, bits int) string {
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
	if power, _ := strconv.Atoi(exponent); scientific {
		digits += "E" + strconv.Itoa(power)
	}
	return digits
}
