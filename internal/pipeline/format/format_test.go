package format

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/segmentio/kafka-go"
	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

func sample() *consume.Record {
	return &consume.Record{
		TopicPartition: client.TopicPartition{Topic: "t", Partition: 2}, Offset: 7, Timestamp: time.UnixMilli(5),
		Value: []byte("v%s"), Headers: []kafka.Header{{Key: "a", Value: []byte("1")}, {Key: "b"}},
	}
}

func TestTemplatesHaveKcatsVerbs(t *testing.T) {
	for template, want := range map[string]string{
		`%t [%p] %o %T\n`: "t [2] 7 5\n",
		`%k|%K|%s|%S`:     "|-1|v%s|3",
		`%R%h`:            "\x00\x00\x00\x03a=1,b=NULL",
		`100%%\t\x41\\\q`: "100%\tA\\\\q",
		`é\`:              `é\`,
	} {
		format, err := Template(template)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := format(nil, sample()); string(got) != want {
			t.Errorf("%s gives %q", template, got)
		}
	}
	for _, template := range []string{"%", "%z", `\xZZ`, `\x`} {
		if _, err := Template(template); err == nil {
			t.Errorf("%s is taken", template)
		}
	}
}

func TestCellsCannotDriveATerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		decoded := pipeline.Parts{Value: rapid.Bool().Draw(t, "decoded")}
		line, _ := Cells(decoded)(nil, anyRecord(t))
		cells := strings.Split(strings.TrimSuffix(string(line), "\n"), "\t")
		hasControls := strings.ContainsFunc(strings.Join(cells, ""), unicode.IsControl)
		if len(cells) != len(CellTitles()) || hasControls || !utf8.Valid(line) {
			t.Fatalf("%q", line)
		}
	})
}

func TestFormattersDoNotAllocate(t *testing.T) {
	java, _ := Java("", map[string]string{"print.key": "true", "print.offset": "true", "print.headers": "true"})
	template, _ := Template(`%t %p %o %k %s %h\n`)
	out, record := make([]byte, 0, 1024), sample()
	for name, format := range map[string]pipeline.Formatter{"java": java, "f": template, "json": JSON(pipeline.Parts{})} {
		if count := testing.AllocsPerRun(10, func() { _, _ = format(out, record) }); count > 0 {
			t.Errorf("%s allocates %v times", name, count)
		}
	}
}
