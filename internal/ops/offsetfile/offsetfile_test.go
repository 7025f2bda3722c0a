package offsetfile

import (
	"io"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/pkg/client"
)

func TestAnExportReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		row := Row{
			Group:  rapid.StringMatching(`[-'=+@a",;é]([-'=a",; \t\n]*[a"])?`).Draw(t, "group"),
			Offset: rapid.Int64Min(0).Draw(t, "offset"),
		}
		row.Topic = rapid.StringMatching(`[-a_][-a.]{0,30}`).Draw(t, "topic")
		row.Partition = rapid.Int32Min(0).Draw(t, "partition")
		text := Format([]Row{row}, rapid.Bool().Draw(t, "withGroup"))
		read, err := parse(strings.NewReader(text), row.Group)
		if offset, ok := read[row.Group][row.TopicPartition]; err != nil || !ok || offset != row.Offset {
			t.Fatalf("%q gives %v, %v", text, read, err)
		}
	})
}

func FuzzOffsets(f *testing.F) {
	f.Add([]byte("group,topic,partition,offset\n\"'=g\",t, 0,5\r\n\n"), "")
	f.Add([]byte("t;0;5\n"), "g")
	f.Fuzz(func(t *testing.T, text []byte, soleGroup string) {
		read, _ := parse(strings.NewReader(string(text)), soleGroup)
		for group, offsets := range read {
			for tp := range offsets {
				if group == "" || tp.Topic == "" || tp.Partition < 0 {
					t.Errorf("took %q and %v", group, tp)
				}
			}
		}
	})
}

func TestAHeaderNamesTheColumns(t *testing.T) {
	const refused = 0
	for text, want := range map[string]int64{
		"Offset,note,Partition,Topic\n5,x,1,t\n":                  5,
		"topic,partition,new-offset,group id\nt,1,6,g\n":          6,
		"topic,partition,current-offset,end-offset\nt,1,5,6\n":    refused,
		"consumer,topic,partition,offset\ng,t,1,7\nh,t,1,8\n":     7,
		"topic,partition,offset,group\nt,1,5\n":                   refused,
		"topic,partition,offset\nt,1,5\ntopic,partition,offset\n": refused,
	} {
		read, err := parse(strings.NewReader(text), "g")
		if read["g"][client.TopicPartition{Topic: "t", Partition: 1}] != want || (err != nil) != (want == refused) {
			t.Errorf("%q gives %v, %v", text, read, err)
		}
	}
}

func TestSpreadsheetsGiveTheCleanFilesResult(t *testing.T) {
	want := Plan{"a,b": {{Topic: "t", Partition: 1}: 5, {Topic: "u", Partition: 0}: 7}}
	for _, text := range []string{
		"t,1,5\nu,0,7\n",
		"t,\t1,\t5\nu,\t0,\t7\n",
		"t;1;5\r\nu;0;7\r\n",
		"\r\n;;;\r\nGroup;Topic;Partition;Offset\r\na,b;t;1;5;\r\n\"a,b\"; u ;0;7",
		"t\t1\t5\nu\t0\t7\n",
		"t,1,5\ru,0,7\r",
		"\rTopic;Partition;Offset\rt;1;5\r\ru;0;7",
		"sep=;\r\nt;1;5\r\nu;0;7\r\n",
		"\"SEP=|\"\ntopic|partition|offset\nt|1|5\nu|0|7\n",
		"note\ttopic\tpartition\toffset\tgroup\n\tt\t1\t5\ta,b\nx, y, z\tu\t0\t7\ta,b\n",
	} {
		if read, err := parse(strings.NewReader(text), "a,b"); !reflect.DeepEqual(read, want) {
			t.Errorf("%q gives %v, %v", text, read, err)
		}
	}
}

func TestAnEndlessRowIsRefusedEarly(t *testing.T) {
	for _, start := range []string{"", "t,0,1\n", "t,0,1\n\""} {
		commas := strings.NewReader(strings.Repeat(",", 8*maxRowBytes))
		_, err := parse(io.MultiReader(strings.NewReader(start), commas), "g")
		if err == nil || !strings.Contains(err.Error(), "longer than the limit") || commas.Len() < 5*maxRowBytes {
			t.Errorf("after %q: %v, with %d bytes left", start, err, commas.Len())
		}
	}
}
