package state

import (
	"fmt"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/apply"
	"github.com/kgo-cli/kgo/internal/ops/declared"
)

// report is a plan, with the status of each change.
type report struct {
	Drift      bool     `json:"drift"`
	Changes    []change `json:"changes"`
	Notes      []string `json:"notes"`
	PassedOver []string `json:"passed_over"`

	lastLine string
}

type change struct {
	Action apply.Action `json:"action"`
	Kind   apply.Kind   `json:"kind"`
	Name   string       `json:"name"`
	Field  string       `json:"field,omitempty"`
	From   *string      `json:"from,omitempty"`
	To     *string      `json:"to,omitempty"`
	Detail string       `json:"detail,omitempty"`
	Risk   string       `json:"risk,omitempty"`
	File   string       `json:"file,omitempty"`
	Line   int          `json:"line,omitempty"`
	Status apply.Status `json:"status"`
	Error  string       `json:"error,omitempty"`
}

func (o *options) reportOf(plan *apply.Plan) report {
	return report{
		Drift: plan.Drifts(), Changes: output.Map(plan.Changes, changeOf),
		Notes: output.List(plan.Notes), PassedOver: output.List(o.state.PassedOver),
	}
}

func (r report) ending(line string) report {
	r.lastLine = line
	return r
}

func changeOf(c *apply.Change) change {
	return change{
		Action: c.Action, Kind: c.Kind, Name: c.Name, Field: c.Field, From: c.From, To: c.To, Detail: c.Detail,
		Risk: c.Risk, File: c.At.File, Line: c.At.Line, Status: c.Status, Error: output.ErrorText(c.Err),
	}
}

// what is the part of a change that its action and its thing do not tell.
func (c change) what() string {
	if c.Field == "" {
		return c.Detail
	}
	value := func(text *string) string {
		switch {
		case text == nil:
			return "not set"
		case *text == "":
			return `""`
		default:
			return declared.Brief(c.Field, *text)
		}
	}
	text := fmt.Sprintf("%s %s -> %s", c.Field, value(c.From), value(c.To))
	if c.Detail != "" {
		text += " (" + c.Detail + ")"
	}
	return text
}

func (c change) line() string {
	signs := map[apply.Action]string{apply.Create: "+", apply.Update: "~", apply.Delete: "-", apply.CleanUp: "-"}
	return strings.TrimSuffix(fmt.Sprintf("%s %s %s: %s", signs[c.Action], c.Kind, c.Name, c.what()), ": ")
}

// Java is the plain text, since no Java tool has a counterpart.
func (r report) Java(p *output.Printer) {
	r.showRemarks(p)
	for _, c := range r.Changes {
		p.Println(output.Harmless(c.line()))
		if c.Risk != "" {
			p.Println("  ! " + c.Risk)
		}
	}
	r.showSummary(p)
}

func (r report) Table(p *output.Printer) {
	r.showRemarks(p)
	table := output.NewTable("Action", "Kind", "Name", "Change", "Risk")
	for _, c := range r.Changes {
		table.Add(string(c.Action), string(c.Kind), c.Name, c.what(), c.Risk)
	}
	if !table.Empty() {
		p.Table(table)
	}
	r.showSummary(p)
}

func (r report) showRemarks(p *output.Printer) {
	for _, passed := range r.PassedOver {
		p.Println(output.Harmless("Passed over: " + passed))
	}
	showNotes(p, r.Notes)
}

func showNotes(p *output.Printer, notes []string) {
	for _, note := range notes {
		p.Println(output.Harmless("Note: " + note))
	}
}

func (r report) showSummary(p *output.Printer) {
	counts := map[apply.Action]int{}
	risky := 0
	for _, c := range r.Changes {
		counts[c.Action]++
		if c.Risk != "" {
			risky++
		}
	}
	summary := fmt.Sprintf("Plan: %d to create, %d to update, %d to delete",
		counts[apply.Create], counts[apply.Update], counts[apply.Delete])
	switch {
	case !r.Drift:
		p.Println("No drift: the cluster is as declared.")
	case risky > 0:
		p.Printf("%s; %d marked as risky.\n", summary, risky)
	default:
		p.Println(summary + ".")
	}
	if r.lastLine != "" {
		p.Println(r.lastLine)
	}
}

// outcome is what an apply has done. Its texts follow those of its plan, and so repeat that only if something is left.
type outcome struct {
	report
	newNotes []string
}

func (o outcome) count(status apply.Status) (count int) {
	for _, c := range o.Changes {
		if c.Status == status {
			count++
		}
	}
	return count
}

func (o outcome) isComplete() bool { return o.count(apply.Done) == len(o.Changes) }

func (o outcome) Java(p *output.Printer) {
	showNotes(p, o.newNotes)
	if o.isComplete() {
		p.Printf("Applied %d change%s.\n", len(o.Changes), output.Plural(len(o.Changes)))
		return
	}
	p.Println("")
	for _, c := range o.Changes {
		p.Printf("%-9s %s\n", c.Status, output.Harmless(c.line()))
	}
	p.Printf("Applied %d of %d changes. The same command goes on from here.\n", o.count(apply.Done), len(o.Changes))
	if o.count(apply.UnderWay) > 0 {
		p.Println("The brokers go on copying replicas, and stay throttled until it is run again.")
	}
}

func (o outcome) Table(p *output.Printer) { o.Java(p) }
