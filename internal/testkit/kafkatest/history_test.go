package kafkatest

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-cli/kgo/pkg/produce"
)

func TestCheckFindsPlantedBreaches(t *testing.T) {
	for want, plant := range map[string]func(*History, []*kgo.Record) []*kgo.Record{
		"":           func(_ *History, log []*kgo.Record) []*kgo.Record { return log },
		"lost":       func(_ *History, log []*kgo.Record) []*kgo.Record { return slices.Delete(log, 2, 3) },
		"duplicated": func(_ *History, log []*kgo.Record) []*kgo.Record { return append(log, log[4]) },
		"reordered": func(_ *History, log []*kgo.Record) []*kgo.Record {
			log[1].Value, log[2].Value = log[2].Value, log[1].Value
			return log
		},
		"not at the offset": func(_ *History, log []*kgo.Record) []*kgo.Record {
			log[4].Offset++
			return log
		},
		"not one outcome": func(h *History, log []*kgo.Record) []*kgo.Record {
			h.Log(produce.Result{Outcome: produce.Acknowledged, Tag: 3, Offset: 3})
			return log
		},
		"written although": func(h *History, log []*kgo.Record) []*kgo.Record {
			record := h.Next(produce.Record{})
			h.Log(produce.Result{Tag: record.Tag, Err: errors.New("refused")})
			return append(log, &kgo.Record{Value: record.Value, Offset: 5})
		},
	} {
		history := NewHistory()
		var log []*kgo.Record
		for offset := range int64(5) {
			record := history.Next(produce.Record{})
			history.Log(produce.Result{Outcome: produce.Acknowledged, Tag: record.Tag, Offset: offset})
			log = append(log, &kgo.Record{Value: record.Value, Offset: offset})
		}
		err := history.Check(slices.Values(plant(history, log)))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("planted %q, and the check says: %v", want, err)
		}
	}
}
