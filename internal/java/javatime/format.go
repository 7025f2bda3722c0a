package javatime

import (
	"fmt"
	"strings"
	"time"
)

// Format writes a time by a pattern of java.text.SimpleDateFormat, in English.
func Format(pattern string, t time.Time) (string, error) {
	var out strings.Builder
	for quoted := false; pattern != ""; {
		c := pattern[0]
		run := 1
		switch {
		case strings.HasPrefix(pattern, "''"):
			out.WriteByte(c)
			run = 2
		case c == '\'':
			quoted = !quoted
		case quoted || (c|0x20 < 'a' || c|0x20 > 'z'):
			out.WriteByte(c)
		default:
			run = len(pattern) - len(strings.TrimLeft(pattern, string(c)))
			text, known := field(c, run, t)
			if !known {
				return "", fmt.Errorf("the pattern letter %c is not one of y M d D E a H h m s S z Z X", c)
			}
			out.WriteString(text)
		}
		pattern = pattern[run:]
	}
	return out.String(), nil
}

func field(letter byte, width int, t time.Time) (text string, known bool) {
	byWidth := func(layouts ...string) (string, bool) { return t.Format(layouts[min(width, len(layouts))-1]), true }
	switch letter {
	case 'y':
		return byWidth("2006", "06", "2006")
	case 'M':
		return byWidth("1", "01", "Jan", "January")
	case 'E':
		return byWidth("Mon", "Mon", "Mon", "Monday")
	case 'a':
		return byWidth("PM")
	case 'z':
		return byWidth("MST")
	case 'Z':
		return byWidth("-0700")
	case 'X':
		return byWidth("Z07", "Z0700", "Z07:00")
	}
	number, known := map[byte]int{
		'd': t.Day(), 'D': t.YearDay(), 'H': t.Hour(), 'h': (t.Hour()+11)%12 + 1,
		'm': t.Minute(), 's': t.Second(), 'S': t.Nanosecond() / 1e6,
	}[letter]
	return fmt.Sprintf("%0*d", width, number), known
}
