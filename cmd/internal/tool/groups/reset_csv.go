package groups

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/textfile"
	"github.com/kgo-cli/kgo/pkg/client"
)

const maxPlanMiB = 256

// plan has offsets by group.
type plan map[string]map[client.TopicPartition]int64

func readPlan(path, soleGroup string) (plan, error) {
	return textfile.Parse(path, maxPlanMiB, func(text []byte) (plan, error) { return parsePlan(text, soleGroup) })
}

// parsePlan reads rows of group, topic, partition and offset. With a sole group the first column is optional.
func parsePlan(text []byte, soleGroup string) (plan, error) {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.FieldsPerRecord, reader.TrimLeadingSpace = -1, true
	offsets := plan{}
	for columns := []int(nil); ; {
		row, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF) && len(offsets) == 0:
			return nil, errors.New("the file has no rows")
		case errors.Is(err, io.EOF):
			return offsets, nil
		case err != nil:
			return nil, err
		}
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
		for len(row) > 0 && row[len(row)-1] == "" {
			row = row[:len(row)-1]
		}
		if len(row) == 0 {
			continue
		}
		if len(offsets) == 0 && columns == nil {
			if columns = columnsOf(row); columns != nil {
				continue
			}
		}
		if err := offsets.add(pick(row, columns), soleGroup); err != nil {
			line, _ := reader.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
}

// columnsOf returns where a header has the group, if it has one, the topic, the partition and the offset. It is nil
// for any other row, and for a header with several kinds of offsets.
func columnsOf(row []string) (columns []int) {
	for _, name := range []string{"group", "topic", "partition", "offset"} {
		is := func(title string) bool {
			return strings.EqualFold(title, name) || name == "offset" && strings.HasSuffix(strings.ToLower(title), name) ||
				name == "group" && strings.Contains(strings.ToLower(title), name)
		}
		switch at := slices.IndexFunc(row, is); {
		case at >= 0 && !slices.ContainsFunc(row[at+1:], is):
			columns = append(columns, at)
		case at >= 0 || name != "group":
			return nil
		}
	}
	if len(row) == 4 && slices.Equal(columns, []int{1, 2, 3}) { // Java's layout: the first is the group, whatever its title.
		return []int{0, 1, 2, 3}
	}
	return columns
}

func pick(row []string, columns []int) (picked []string) {
	if columns == nil {
		return row
	}
	for _, at := range columns {
		if picked = append(picked, ""); at < len(row) {
			picked[len(picked)-1] = row[at]
		}
	}
	return picked
}

func (p plan) add(row []string, soleGroup string) error {
	switch {
	case len(row) == 4:
		row[0] = unguard(row[0])
	case len(row) == 3 && soleGroup != "":
		row = slices.Insert(row, 0, soleGroup)
	case soleGroup != "":
		return fmt.Errorf("it has %d columns, but needs topic, partition and offset, with commas between", len(row))
	default:
		return fmt.Errorf("it has %d columns, but for several groups it needs group, topic, partition and offset, with commas between", len(row))
	}
	group, topic := row[0], unguard(row[1])
	if group == "" {
		return errors.New("the group is empty")
	}
	if err := topicpattern.Check(topic); err != nil {
		return err
	}
	partition, err := strconv.ParseUint(row[2], 10, 31)
	if err != nil {
		return fmt.Errorf("%q is not a partition's number", row[2])
	}
	offset, err := strconv.ParseInt(row[3], 10, 64)
	if err != nil {
		return fmt.Errorf("%q is not an offset", row[3])
	}

	tp := client.TopicPartition{Topic: topic, Partition: int32(partition)}
	if earlier, repeated := p[group][tp]; repeated && earlier != offset {
		return fmt.Errorf("%v already has the offset %d", tp, earlier)
	}
	if p[group] == nil {
		p[group] = map[client.TopicPartition]int64{}
	}
	p[group][tp] = offset
	return nil
}

func formatPlan(rows []resetRow, withGroup bool) string {
	var out strings.Builder
	for _, row := range rows {
		if withGroup {
			out.WriteString(cell(row.group) + ",")
		}
		fmt.Fprintf(&out, "%s,%d,%d\n", cell(row.Topic), row.Partition, row.To)
	}
	return out.String()
}

// cell quotes where Java's export does, and keeps a spreadsheet from running the text as a formula.
func cell(text string) string {
	const longestBare = 24
	if isFormula(text) {
		text = "'" + text
	}
	if len(text) > longestBare || strings.ContainsFunc(text, func(c rune) bool { return c <= ',' }) {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// isFormula includes a formula that has apostrophes before it, so that the guard can always be taken off again.
func isFormula(text string) bool {
	return strings.IndexAny(strings.TrimLeft(text, "'"), "=+-@\t\r") == 0
}

func unguard(text string) string {
	if isFormula(text) {
		return strings.TrimPrefix(text, "'")
	}
	return text
}
