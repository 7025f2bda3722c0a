package dumplog

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"github.com/kgo-cli/kgo/cmd/internal/output"
)

// pageRows bounds the memory of a table, whose widths are known only when all its rows are.
const pageRows = 1000

var errOutput = errors.New("the output cannot be written")

// row is one thing found in a file.
type row interface {
	// appendJava appends Java's line, without its end.
	appendJava(line []byte) []byte
	// document is a struct for a line of JSON, which embeds the given origin.
	document(origin) any
	titles() []string
	cells() []string
}

// origin begins each line of JSON.
type origin struct {
	Version int    `json:"version"`
	Type    string `json:"type"`
	File    string `json:"file"`
}

func (o origin) as(kind string) origin {
	o.Type = kind
	return o
}

// writer prints rows as they come. It uses the printer's buffer directly, since a segment has millions.
type writer struct {
	*output.Printer
	deep   bool
	failed bool

	line    []byte
	origin  origin
	encoder *json.Encoder

	table  *output.Table // nil while it has no rows
	titles []string
	rows   int
}

func newWriter(p *output.Printer, deep bool) *writer {
	w := &writer{Printer: p, deep: deep, encoder: json.NewEncoder(p.Out)}
	w.encoder.SetEscapeHTML(false)
	return w
}

func (w *writer) begin(path string) {
	w.origin = origin{Version: 1, File: path}
	w.say("Dumping " + path)
	if w.Format == output.FormatJSON {
		w.encode(w.origin.as("file"))
	}
}

func (w *writer) write(r row) {
	switch w.Format {
	case output.FormatJSON:
		w.encode(r.document(w.origin))
	case output.FormatTable:
		w.addToTable(r)
	default:
		w.line = append(r.appendJava(w.line[:0]), '\n')
		_, err := w.Out.Write(w.line)
		w.failed = err != nil
	}
}

func (w *writer) encode(document any) { w.failed = w.encoder.Encode(document) != nil }

func (w *writer) addToTable(r row) {
	if _, isBatch := r.(*batchRow); isBatch && w.deep { // The table is then one of records.
		return
	}
	if w.rows == pageRows || !slices.Equal(w.titles, r.titles()) {
		w.end()
	}
	if w.table == nil {
		w.titles = r.titles()
		w.table = output.NewTable(w.titles...)
	}
	w.table.Add(r.cells()...)
	w.rows++
}

// end draws the rows that are held.
func (w *writer) end() {
	if w.table != nil {
		w.Table(w.table)
		w.failed = w.Out.Flush() != nil
	}
	w.table = nil
	w.rows = 0
}

// say prints a line between rows. JSON has no such lines.
func (w *writer) say(line string) {
	switch w.Format {
	case output.FormatJava:
		w.Println(line)
	case output.FormatTable:
		w.end()
		w.Println(output.Harmless(line))
	}
}

// problem puts every problem into JSON. In the other formats, the error at the end names only a file's first.
func (w *writer) problem(err error) {
	if w.Format == output.FormatJSON {
		w.encode(struct {
			origin
			Error string `json:"error"`
		}{w.origin.as("problem"), err.Error()})
	}
}

func appendNumber[T int8 | int16 | int32 | uint32 | int64](line []byte, label string, n T) []byte {
	return strconv.AppendInt(append(line, label...), int64(n), 10)
}

func appendBool(line []byte, label string, b bool) []byte {
	return strconv.AppendBool(append(line, label...), b)
}

// appendOptional prints a number as Java's OptionalLong does.
func appendOptional(line []byte, label string, n int64, present bool) []byte {
	line = append(line, label...)
	if !present {
		return append(line, "OptionalLong.empty"...)
	}
	return append(appendNumber(line, "OptionalLong[", n), ']')
}
