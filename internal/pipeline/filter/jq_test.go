package filter

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/consume"
)

func oneOf(t *rapid.T, words ...string) string { return rapid.SampledFrom(words).Draw(t, "word") }

func scalar(t *rapid.T) string {
	return oneOf(t, "null", "true", "false", "0", "-0", "1", "-1", "1.0", "1e0", "2.5", "9007199254740993",
		"9007199254740992.0", "99999999999999999999", "1e999", `""`, `"a"`, `"\u0061"`, `"ab"`, `"é"`, `"1"`, `"\n"`,
		`"a longer text, é \" and so on \\"`)
}

func anyJSON(t *rapid.T, depth int) string {
	shape := oneOf(t, "scalar", "object", "object", "array")
	if depth == 0 || shape == "scalar" {
		return scalar(t)
	}
	var items []string
	for range rapid.IntRange(0, 3).Draw(t, "items") {
		item := anyJSON(t, depth-1)
		if shape == "object" {
			item = oneOf(t, `"a":`, `"b" : `, `"\u0061":`, `"é":`) + item
		}
		items = append(items, item)
	}
	if shape == "object" {
		return "{" + strings.Join(items, oneOf(t, ",", " ,\n")) + "}"
	}
	return "[ " + strings.Join(items, ",") + "]"
}

// anyPart is null, or JSON that may have been damaged.
func anyPart(t *rapid.T) []byte {
	text := anyJSON(t, 3)
	at := rapid.IntRange(0, len(text)).Draw(t, "at")
	switch oneOf(t, "whole", "whole", "whole", "null", "cut", "spoilt") {
	case "null":
		return nil
	case "cut":
		text = text[:at]
	case "spoilt":
		text = text[:at] + oneOf(t, ",", "}", "\xff", "\t", `\`, "0", ".", "a", "\x00", "-", "e") + text[at:]
	}
	return []byte(text)
}

func anyExpression(t *rapid.T, depth int) string {
	operand := func() string { return "(" + anyExpression(t, depth-1) + ")" }
	switch shape := oneOf(t, "path", "constant", "binary", "binary", "piped"); {
	case depth == 0 || shape == "path":
		return oneOf(t, ".value", ".value.a", ".value.a", ".value.a.b", `.value["é"]`, `.value."b"`, ".key", ".key.a",
			".headers.a", ".headers.c", ".topic", ".partition", ".offset", ".timestamp", ".value.a?", ".value[]",
			".value.a[0]", ".value.a[].b", ".value.a[.value.b]", `.["value"].b`, ".", ".value.a[1:]")
	case shape == "constant":
		return scalar(t)
	case shape == "binary":
		return operand() + oneOf(t, " == ", " != ", " < ", " <= ", " > ", " >= ", " and ", " or ", " + ", " // ",
			", ", " |= ") + operand()
	default:
		return operand() + " | " + oneOf(t, "not", `startswith("a")`, `endswith("b")`, `contains("a")`, `test("^a.?$")`,
			"length > 1", ".value")
	}
}

func TestShortcutsAgreeWithGojq(t *testing.T) {
	decided := 0
	rapid.Check(t, func(rt *rapid.T) {
		for range 30 {
			expression := fmt.Sprintf(oneOf(rt, "%s", "select(%s)"), anyExpression(rt, 2))
			jq, err := ParseJQ(expression)
			if err != nil {
				rt.Fatal(expression, err)
			}
			r := &consume.Record{Key: anyPart(rt), Value: anyPart(rt), Offset: 1, Timestamp: time.UnixMilli(1)}
			r.Headers = []kafka.Header{{Key: "a", Value: []byte("ab")}, {Key: "a", Value: anyPart(rt)}}
			decoded := pipeline.Parts{Key: rapid.Bool().Draw(rt, "decoded")}
			want, wantErr := jq.run(t.Context(), (&input{decoded: decoded}).of(r))
			got, err := jq.filter(decoded)(t.Context(), r)
			if got != want || fmt.Sprint(err) != fmt.Sprint(wantErr) {
				rt.Fatalf("%s of key %q and value %q: gojq has %v, %v", expression, r.Key, r.Value, want, wantErr)
			}
			if quick := (shortcuts{decoded}).query(condition(jq.query)); quick != nil && quick(r).kind != undecided {
				decided++
			}
		}
	})
	if decided < 500 {
		t.Errorf("only %d cases had a shortcut", decided)
	}
}

func FuzzScan(f *testing.F) {
	f.Add([]byte(` {"a":[1.5e-3,true,null,"\u00e9\n"],"b":{}} `))
	f.Fuzz(func(t *testing.T, data []byte) {
		start, _ := nextByte(data, 0)
		valid := endsAt(data, skipValue(data, start, 0))
		if valid != json.Valid(data) && (valid || len(data) < deepest) {
			t.Errorf("valid is %v", valid)
		}
	})
}

func TestWhatAFilterSees(t *testing.T) {
	r := &consume.Record{Key: []byte("4711"), Value: []byte(`{"id":9007199254740993,"tags":["a"]}`)}
	for expression, want := range map[string]bool{
		`.key == "4711"`:                         true,
		`.value.id == 9007199254740993`:          true,
		`.value.id + 0 == 9007199254740992`:      false,
		`.value.tags[] == "a"`:                   true,
		`.timestamp == null and .headers == {}`:  true,
		`.value.tags | index("b")`:               false,
		`empty`:                                  false,
		`false, true`:                            true,
		`.value.id as $id | $id > 0`:             true,
		`def big: . > 10; .value.id | big | not`: false,
	} {
		jq, err := ParseJQ(expression)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := jq.filter(pipeline.Parts{})(t.Context(), r); got != want || err != nil {
			t.Errorf("%s: %v, %v", expression, got, err)
		}
	}
}

func TestNestingWithoutEndIsAText(t *testing.T) {
	jq, _ := ParseJQ(`.value | startswith("[")`)
	r := &consume.Record{Value: []byte(strings.Repeat("[", 1<<20))}
	if got, err := jq.filter(pipeline.Parts{})(t.Context(), r); !got || err != nil {
		t.Error(got, err)
	}
}

func TestSlipsAreRefused(t *testing.T) {
	for expression, want := range map[string]string{
		`.value.id = 7`:                 "compare with ==",
		`.customer == 7`:                "did you mean .value.customer?",
		`select(.offset > 1 and .vlue)`: "did you mean .value?",
		`.value.id == paid`:             "function not defined: paid/0",
		`.value.id ==`:                  "unexpected EOF",
	} {
		if _, err := ParseJQ(expression); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", expression, err)
		}
	}
}

func BenchmarkJQ(b *testing.B) {
	r := &consume.Record{Value: []byte(`{"id":4711,"customer":"customer-17","state":"shipped","total":129.95,` +
		`"items":[{"sku":"A-1001","count":2},{"sku":"B-2002","count":1}],"created":"2026-01-31T12:00:00Z"}`)}
	for name, expression := range map[string]string{
		"shortcut":        `.value.customer == "customer-18"`,
		"gojq on a field": `.value.customer + "" == "customer-18"`,
		"gojq on it all":  `.value | .customer == "customer-18"`,
	} {
		b.Run(name, func(b *testing.B) {
			jq, _ := ParseJQ(expression)
			filter, ctx := jq.filter(pipeline.Parts{}), b.Context()
			b.ReportAllocs()
			for b.Loop() {
				_, _ = filter(ctx, r)
			}
		})
	}
}
