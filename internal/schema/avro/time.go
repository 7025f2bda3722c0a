package avro

import (
	"math/big"
	"strconv"
	"time"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

// appendTime appends a date or a time as in RFC 3339, or as its number if it is out of that range.
func (t *logicalType) appendTime(out []byte, number int64) []byte {
	second := number / t.perSecond
	fraction := number % t.perSecond
	if fraction < 0 {
		second--
		fraction += t.perSecond
	}
	if t.logical == logicalDate {
		second *= plain.SecondsInDay
	}
	outOfDay := t.logical == logicalTime && (second < 0 || second >= plain.SecondsInDay)
	if outOfDay || second < plain.FirstSecond || second > plain.LastSecond {
		return strconv.AppendInt(out, number, 10)
	}

	out = append(out, '"')
	switch t.logical {
	case logicalDate:
		return append(plain.AppendDate(out, second), '"')
	case logicalTimestamp, logicalLocalTimestamp:
		out = append(plain.AppendDate(out, second), 'T')
	}
	out = plain.AppendFraction(plain.AppendClock(out, second), fraction, t.scale)
	if t.logical == logicalTimestamp {
		out = append(out, 'Z')
	}
	return append(out, '"')
}

// parseTime is the reverse of appendTime, for a string.
func (t *logicalType) parseTime(v plain.Value) (int64, error) {
	layout := t.layout()
	parsed, ok := plain.ParseTime(layout, v.Text)
	if v.Kind != plain.String || !ok {
		example := time.Date(2026, time.March, 1, 9, 30, 0, 0, time.UTC).Format(layout)
		return 0, v.Misfit("written like " + strconv.Quote(example))
	}
	second := parsed.Unix()
	switch t.logical {
	case logicalDate:
		return second / plain.SecondsInDay, nil
	case logicalTime:
		second = int64(parsed.Hour()*3600 + parsed.Minute()*60 + parsed.Second())
	}
	nanos := int64(parsed.Nanosecond())
	unit := 1e9 / t.perSecond
	if nanos%unit != 0 {
		return 0, v.Misfit("a time with up to " + strconv.Itoa(t.scale) + " digits after the point")
	}
	number := big.NewInt(second)
	number.Mul(number, big.NewInt(t.perSecond)).Add(number, big.NewInt(nanos/unit))
	if !number.IsInt64() {
		return 0, v.Misfit("within the years 1677 to 2262, which 64 bits of nanoseconds can hold")
	}
	return number.Int64(), nil
}

func (t *logicalType) layout() string {
	switch t.logical {
	case logicalDate:
		return time.DateOnly
	case logicalTime:
		return time.TimeOnly
	case logicalLocalTimestamp:
		return time.DateOnly + "T" + time.TimeOnly
	}
	return time.RFC3339
}
