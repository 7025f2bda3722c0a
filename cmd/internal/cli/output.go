package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"
	"github.com/spf13/pflag"
)

// Format is the value of --output.
type Format string

// The output formats.
const (
	Java  Format = "java"
	Table Format = "table"
	JSON  Format = "json"
)

const outputVariable = "KGO_OUTPUT"

// AddFlag defines --output.
func (f *Format) AddFlag(flags *pflag.FlagSet) {
	flags.Var(f, "output", "java, table or json (default $"+outputVariable+", or else java)")
}

// Resolve applies the default, if the flag was not given.
func (f *Format) Resolve(env *Env) error {
	if *f != "" {
		return nil
	}
	*f = Java
	if preferred := env.Getenv(outputVariable); preferred != "" && !env.AsJavaTool {
		if err := f.Set(preferred); err != nil {
			return Usage(fmt.Errorf("%s is %q, but %w", outputVariable, preferred, err))
		}
	}
	return nil
}

// Set implements pflag.Value.
func (f *Format) Set(text string) error {
	format := Format(strings.ToLower(strings.TrimSpace(text)))
	if format != Java && format != Table && format != JSON {
		return errors.New("must be java, table or json")
	}
	*f = format
	return nil
}

func (f *Format) String() string { return string(*f) }

// Type implements pflag.Value.
func (*Format) Type() string { return "format" }

// PrintJSON prints one indented document.
func PrintJSON[T any](env *Env, document T) {
	encoder := json.NewEncoder(env.Out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(document) // kgo's documents always encode, and Out keeps a write's error.
}

// PrintTable prints rows under a header. Control characters are escaped, so that no name can drive the terminal.
func (e *Env) PrintTable(header []string, rows [][]string) {
	table := tablewriter.NewTable(e.Out, tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithHeaderAlignment(tw.AlignLeft))
	table.Header(header)
	for _, row := range rows {
		for i, cell := range row {
			if strings.ContainsFunc(cell, unicode.IsControl) {
				row[i] = strconv.Quote(cell)
			}
		}
		_ = table.Append(row) // Strings always convert.
	}
	_ = table.Render() // Out keeps a write's error.
}

// Number is a whole number in decimal.
func Number[T ~int | ~int16 | ~int32 | ~int64](n T) string { return strconv.FormatInt(int64(n), 10) }

// Numbers joins ids with commas.
func Numbers(ids []int32) string {
	words := make([]string, len(ids))
	for i, id := range ids {
		words[i] = Number(id)
	}
	return strings.Join(words, ",")
}

// ErrorText is err's text for a JSON document, and empty for nil.
func ErrorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// List makes nil an empty list, which JSON would otherwise have as null.
func List[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// Known makes the protocol's -1 a JSON null.
func Known[T int32 | int64](n T) *T {
	if n < 0 {
		return nil
	}
	return &n
}
