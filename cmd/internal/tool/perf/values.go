package perf

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/kgo-cli/kgo/pkg/perf"
)

// percentage is a share that is typed such as 5%.
type percentage float64

func (p *percentage) Set(text string) error {
	number, marked := strings.CutSuffix(strings.TrimSpace(text), "%")
	percent, err := strconv.ParseFloat(number, 64)
	if err != nil || !marked || !(percent >= 0 && percent <= 1e6) {
		return errors.New("must be such as 5%")
	}
	*p = percentage(percent / 100)
	return nil
}

func (p *percentage) String() string { return fmt.Sprintf("%.6g%%", 100*float64(*p)) }
func (*percentage) Type() string     { return "percent" }

func millis(d time.Duration) float64   { return float64(d) / float64(time.Millisecond) }
func inMillis(d time.Duration) string  { return twoPlaces(millis(d)) }
func inSeconds(d time.Duration) string { return twoPlaces(d.Seconds()) }
func twoPlaces(value float64) string   { return fmt.Sprintf("%.2f", value) }
func whole(value float64) string       { return fmt.Sprintf("%.0f", value) }

// figureText takes a latency in seconds.
func figureText(figure perf.Figure, value float64) string {
	if figure.IsLatency() {
		return fmt.Sprintf("%.2fms", 1000*value)
	}
	return fmt.Sprintf("%.1f", value)
}

func changeText(base, next float64) string {
	return fmt.Sprintf("%+.1f%%", 100*(next-base)/max(base, 1e-9))
}
