package groups

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func TestAnExportReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		group := rapid.StringMatching(`[-'=+@a",é]([-'=a", \n]*[a"])?`).Draw(t, "group")
		tp := client.TopicPartition{Topic: rapid.StringMatching(`[-a_][-a.]{0,30}`).Draw(t, "topic"), Partition: rapid.Int32Min(0).Draw(t, "partition")}
		row := resetRow{group, admin.ResetPartition{TopicPartition: tp, To: rapid.Int64Min(0).Draw(t, "offset")}}
		text := formatPlan([]resetRow{row}, rapid.Bool().Draw(t, "withGroup"))
		read, err := parsePlan([]byte(text), group)
		if offset, ok := read[group][tp]; err != nil || !ok || offset != row.To {
			t.Fatalf("%q gives %v, %v", text, read, err)
		}
	})
}

func FuzzOffsets(f *testing.F) {
	f.Add([]byte("group,topic,partition,offset\n\"'=g\",t, 0,5\r\n\n"), "")
	f.Add([]byte("t,0,5\n"), "g")
	f.Fuzz(func(t *testing.T, text []byte, soleGroup string) {
		read, err := parsePlan(text, soleGroup)
		for group, offsets := range read {
			for tp := range offsets {
				if err == nil && (group == "" || tp.Topic == "" || tp.Partition < 0) {
					t.Errorf("took %q and %v", group, tp)
				}
			}
		}
	})
}

func TestAHeaderNamesTheColumns(t *testing.T) {
	for text, want := range map[string]int64{
		"Offset,note,Partition,Topic\n5,x,1,t\n":                  5,
		"topic,partition,new-offset,group id\nt,1,6,g\n":          6,
		"topic,partition,current-offset,end-offset\nt,1,5,6\n":    0,
		"consumer,topic,partition,offset\ng,t,1,7\nh,t,1,8\n":     7,
		"topic,partition,offset,group\nt,1,5\n":                   0,
		"topic,partition,offset\nt,1,5\ntopic,partition,offset\n": 0,
	} {
		if read, err := parsePlan([]byte(text), "g"); read["g"][client.TopicPartition{Topic: "t", Partition: 1}] != want || (err != nil) != (want == 0) {
			t.Errorf("%q gives %v, %v", text, read, err)
		}
	}
}
