//nolint:revive // These forward to package output for the commands that are not on the skeleton yet.
package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/java/hashorder"
	"github.com/kgo-cli/kgo/internal/java/javafloat"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type (
	Format          output.Format
	Status          = output.Status
	PartitionStatus = output.PartitionStatus
)

const (
	Java    Format = "java"
	Table   Format = "table"
	JSON    Format = "json"
	Missing        = output.Missing
)

func (f *Format) AddFlag(flags *pflag.FlagSet) {
	flags.Var((*output.Format)(f), "output", "java, table or json (default $"+OutputVariable+", or else java)")
}

func (f *Format) Resolve(env *Env) error {
	err := (&invocation{env: env}).pickFormat(output.Format(*f))
	*f = Format(env.Format)
	return err
}

func PrintJSON[T any](env *Env, document T) {
	encoder := json.NewEncoder(env.Out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(document)
}

func (e *Env) PrintTable(header []string, rows [][]string) {
	table := output.NewTable(header...)
	for _, row := range rows {
		table.Add(row...)
	}
	(&output.Printer{Out: e.Out}).Table(table)
}

type Column struct {
	Title string
	Width int
	Fit   bool
}

func (e *Env) PrintColumns(columns []Column, rows [][]string) {
	var all []output.Column[[]string]
	for i, c := range columns {
		kind := output.Fixed[[]string]
		if c.Fit {
			kind = output.Fitted[[]string]
		}
		all = append(all, kind(c.Title, c.Width, func(row []string) string { return row[i] }))
	}
	e.Columns(output.Tabulate(rows, all...))
}

func Titles(columns []Column) []string {
	return output.Map(columns, func(c Column) string { return c.Title })
}
func Number[T ~int | ~int16 | ~int32 | ~int64](n T) string    { return output.Number(n) }
func Numbers(ids []int32) string                              { return output.Numbers(ids) }
func ErrorText(err error) string                              { return output.ErrorText(err) }
func List[T any](items []T) []T                               { return output.List(items) }
func Known[T int32 | int64](n T) *T                           { return output.Known(n) }
func OrMissing[T int32 | int64](n T) string                   { return output.OrMissing(n) }
func Join[T fmt.Stringer](items []T, separator string) string { return output.Join(items, separator) }
func Plural(count int) string                                 { return output.Plural(count) }
func Bar(share float64, width int) string                     { return output.Bar(share, width) }
func Share[T int | int64](part, whole T) float64              { return output.Share(part, whole) }
func Bytes(n int64) string                                    { return output.Bytes(n) }
func Thrown(err error) string                                 { return output.Thrown(err) }
func CompactJSON[T any](document T) string                    { return output.CompactJSON(document) }
func StatusOf(err error, success string) Status               { return output.StatusOf(err, success) }
func IsFailure(err error) bool                                { return isFailure(err) }
func JavaFloat(x float64, bits int) string                    { return javafloat.Format(x, bits) }
func InHashMapOrder[T any](items []T, key func(T) string) []T { return hashorder.Sorted(items, key) }
func InFittedHashMapOrder(keys []string) []string             { return hashorder.SortedFitted(keys) }
func (e *Env) PrintStatuses(statuses []PartitionStatus)       { e.Table(output.StatusTable(statuses)) }

func PartitionStatuses(results []admin.PartitionResult, success string) []PartitionStatus {
	return output.PartitionStatuses(results, success)
}

func NoArgs(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return strayWord(nil, args[0])
	}
	return nil
}

func (e *Env) Fail(err error, subject string) error {
	if err == nil {
		return nil
	}
	e.LogError(fmt.Errorf("%s: %w", subject, err))
	return Failed
}

func (e *Env) FailPartitions(results []admin.PartitionResult) error {
	var failures Failures
	failures.AddPartitions(results)
	return (&invocation{env: e}).report(failures.Err())
}

func Await(ctx context.Context, wait time.Duration, holds func() bool) {
	deadline := time.Now().Add(wait)
	for polls := 1; !holds() && time.Now().Before(deadline); polls++ {
		if !backoff.Sleep(ctx, min(backoff.Delay(50*time.Millisecond, time.Second, polls), time.Until(deadline))) {
			return
		}
	}
}

func (e *Env) Missed(misses []string) error {
	for _, miss := range misses {
		e.Notice("ASSERTION FAILED: " + miss)
	}
	if len(misses) > 0 {
		return CheckFailed
	}
	return nil
}

func (e *Env) Flush() { _ = e.Out.Flush() }
