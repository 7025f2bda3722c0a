// Package output is the one renderer: the Java tools' text, tables for people, JSON for programs, and progress.
package output

import (
	"encoding/json"
	"errors"
	"strings"
)

// Result is what a command has to show. It knows its two texts, and is its own JSON document.
type Result interface {
	// Java prints what the Java tool prints.
	Java(*Printer)
	// Table prints for people.
	Table(*Printer)
}

// Format is the value of --output.
type Format string

// The output formats.
const (
	FormatJava  Format = "java"
	FormatTable Format = "table"
	FormatJSON  Format = "json"
)

// Set implements pflag.Value.
func (f *Format) Set(text string) error {
	format := Format(strings.ToLower(strings.TrimSpace(text)))
	if format != FormatJava && format != FormatTable && format != FormatJSON {
		return errors.New("must be java, table or json")
	}
	*f = format
	return nil
}

func (f *Format) String() string { return string(*f) }

// Type implements pflag.Value.
func (*Format) Type() string { return "format" }

// Show prints a result in the printer's format, and flushes it. A command that streams calls it for each result.
func (p *Printer) Show(result Result) {
	switch p.Format {
	case FormatJSON:
		p.Print(encode(result, "  "))
	case FormatTable:
		result.Table(p)
	default:
		result.Java(p)
	}
	p.Flush()
}

// Say prints a line about work under way. It has no place in a JSON document, and is left out there.
func (p *Printer) Say(line string) {
	if p.Format != FormatJSON {
		p.Println(line)
		p.Flush()
	}
}

// SayAsJava is [Printer.Say] for a line that is there only because the Java tool has it.
func (p *Printer) SayAsJava(line string) {
	if p.Format == FormatJava {
		p.Say(line)
	}
}

// CompactJSON is a document on one line.
func CompactJSON[T any](document T) string { return strings.TrimSuffix(encode(document, ""), "\n") }

func encode[T any](document T, indent string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", indent)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(document) // kgo's documents always encode.
	return out.String()
}
