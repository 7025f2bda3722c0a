package dumplog

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/java/hashorder"
)

// maxHeldFindings bounds the memory for a compacted segment, which may have a gap after every record.
const maxHeldFindings = 100_000

// findings are the remarks that Java prints on standard error after all files. None of them is damage by itself, so
// the other formats leave them out.
type findings struct {
	printer *output.Printer
	// lists are by kind, in the order of printing.
	lists [findingKinds][]*findingList
	held  int
	// lastHeading is that of the last lines printed.
	lastHeading string
}

type findingKind int

const (
	offsetMismatch findingKind = iota
	timestampMismatch
	outOfOrder
	offsetNotFound
	gap
	findingKinds
)

// texts returns the heading that the file's path follows, and the format of a pair.
func (k findingKind) texts() (heading, format string) {
	texts := [findingKinds][2]string{
		offsetMismatch:    {"Mismatches in :", "  Index offset: %d, log offset: %d"},
		timestampMismatch: {"Found timestamp mismatch in :", "  Index timestamp: %d, log timestamp: %d"},
		outOfOrder:        {"Found out of order timestamp in :", "  Index timestamp: %d, Previously indexed timestamp: %d"},
		offsetNotFound:    {"The following indexed offsets are not found in :", "Indexed offset: %d, found log offset: %d"},
		gap:               {"Non-consecutive offsets in ", "  %d is followed by %d"},
	}
	return texts[k][0], texts[k][1]
}

// findingList is one file's findings of one kind.
type findingList struct {
	path  string
	pairs [][2]int64
}

func (f *findings) add(kind findingKind, path string, first, second int64) {
	if f.printer.Format != output.FormatJava {
		return
	}
	lists := f.lists[kind]
	if len(lists) == 0 || lists[len(lists)-1].path != path {
		lists = append(lists, &findingList{path: path})
		f.lists[kind] = lists
	}
	last := lists[len(lists)-1]
	last.pairs = append(last.pairs, [2]int64{first, second})
	f.held++
	if f.held >= maxHeldFindings {
		f.print()
	}
}

func (f *findings) print() {
	for kind := range findingKinds {
		heading, format := kind.texts()
		slices.Reverse(f.lists[kind]) // Java's computeIfAbsent puts a key first in its bucket.
		for _, list := range hashorder.Sorted(f.lists[kind], (*findingList).absolutePath) {
			var lines []string
			if heading := heading + list.absolutePath(); heading != f.lastHeading {
				lines = append(lines, heading)
				f.lastHeading = heading
			}
			if kind == offsetMismatch {
				slices.Reverse(list.pairs)
			}
			for _, pair := range list.pairs {
				lines = append(lines, fmt.Sprintf(format, pair[0], pair[1]))
			}
			f.printer.Notice(strings.Join(lines, "\n"))
		}
		f.lists[kind] = nil
	}
	f.held = 0
}

// absolutePath does not clean the path, since Java does not.
func (l *findingList) absolutePath() string {
	dir, err := filepath.Abs(".")
	if err != nil || filepath.IsAbs(l.path) {
		return l.path
	}
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator) + l.path
}
