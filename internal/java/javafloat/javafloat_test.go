package javafloat

import (
	"math"
	"testing"
)

func TestFloatsReadAsInJava(t *testing.T) {
	for want, x := range map[string]float64{
		"0.0": 0, "-1.5": -1.5, "9999999.0": 9999999, "1.0E7": 1e7, "0.001": 1e-3, "9.9E-4": 9.9e-4,
		"NaN": math.NaN(), "Infinity": math.Inf(1), "-Infinity": math.Inf(-1),
	} {
		if got := Format(x, 64); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
