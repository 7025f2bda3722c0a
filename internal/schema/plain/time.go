package plain

import (
	"strings"
	"time"
)

// The seconds since 1970 that RFC 3339 can write: the years 1 to 9999.
const (
	FirstSecond = -62135596800
	LastSecond  = 253402300799
)

// SecondsInDay ignores leap seconds, as all three formats do.
const SecondsInDay = 24 * 60 * 60

// AppendDate appends the day in UTC of a second since 1970, such as 2026-03-01. It is several times as fast as
// [time.Time.AppendFormat], like the functions that follow.
func AppendDate(out []byte, second int64) []byte {
	year, month, day := time.Unix(second, 0).UTC().Date()
	out = appendTwo(appendTwo(out, year/100), year%100)
	out = appendTwo(append(out, '-'), int(month))
	return appendTwo(append(out, '-'), day)
}

// AppendClock appends the time of day in UTC of a second since 1970, such as 09:30:00.
func AppendClock(out []byte, second int64) []byte {
	ofDay := int((second - FirstSecond) % SecondsInDay)
	out = appendTwo(out, ofDay/3600)
	out = appendTwo(append(out, ':'), ofDay/60%60)
	return appendTwo(append(out, ':'), ofDay%60)
}

// AppendFraction appends a point, and fraction in up to nine digits.
func AppendFraction(out []byte, fraction int64, digits int) []byte {
	out = append(out, ".000000000"[:1+digits]...)
	for at := len(out) - 1; fraction > 0; at-- {
		out[at] = '0' + byte(fraction%10)
		fraction /= 10
	}
	return out
}

func appendTwo(out []byte, n int) []byte { return append(out, '0'+byte(n/10), '0'+byte(n%10)) }

// ParseTime is [time.Parse], but takes a space or a small letter where RFC 3339 allows one, and refuses digits
// below a nanosecond, which would be lost.
func ParseTime(layout, text string) (time.Time, bool) {
	_, fraction, _ := strings.Cut(text, ".")
	fraction = fraction[:len(fraction)-len(strings.TrimLeft(fraction, "0123456789"))]
	parsed, err := time.Parse(layout, strings.Replace(strings.ToUpper(text), " ", "T", 1))
	return parsed, err == nil && len(strings.TrimRight(fraction, "0")) <= 9
}
