package pipeline

import (
	"errors"
	"maps"
	"testing"

	"github.com/kgo-cli/kgo/pkg/consume"
)

func TestOnlyARecordThatIsAtFaultIsRejected(t *testing.T) {
	failures := []error{nil, errors.New("not a number"), Fatal(errors.New("the registry is down"))}
	stages := Stages{Format: func(out []byte, record *consume.Record) ([]byte, error) {
		return out, failures[record.Offset]
	}}
	reader := &ShareReader{rejected: map[recordPlace]bool{}}
	reader.RejectFailuresOf(&stages)
	for offset, want := range failures {
		if _, err := stages.Format(nil, &consume.Record{Offset: int64(offset)}); !errors.Is(err, want) {
			t.Errorf("offset %d: %v", offset, err)
		}
	}
	if !maps.Equal(reader.rejected, map[recordPlace]bool{{offset: 1}: true}) {
		t.Error(reader.rejected)
	}
}
