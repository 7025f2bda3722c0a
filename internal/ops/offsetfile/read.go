// Package offsetfile reads and writes the CSV files of a reset's offsets.
package offsetfile

import (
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

const (
	maxFileMiB = 256
	// maxRowBytes holds the longest group id several times over.
	maxRowBytes = 256 << 10
)

// Plan has offsets by group.
type Plan map[string]map[client.TopicPartition]int64

// Read reads rows of group, topic, partition and offset. With a sole group the first column is optional.
func Read(path, soleGroup string) (Plan, error) {
	return textfile.Stream(path, maxFileMiB, func(text io.Reader) (Plan, error) { return parse(text, soleGroup) })
}

func parse(text io.Reader, soleGroup string) (Plan, error) {
	rows := newRowReader(text)
	plan := Plan{}
	var columns []int
	for first := true; ; first = false {
		row, err := rows.next()
		switch {
		case errors.Is(err, io.EOF) && len(plan) == 0:
			return nil, errors.New("the file has no rows")
		case errors.Is(err, io.EOF):
			return plan, nil
		case err != nil:
			return nil, err
		}
		if first {
			columns = columnsOf(row)
		}
		if first && columns != nil {
			continue
		}
		if err := plan.add(pick(row, columns), soleGroup); err != nil {
			return nil, fmt.Errorf("line %d: %w", rows.line, err)
		}
	}
}

// columnsOf returns where a header has the group, if it has one, the topic, the partition and the offset. It is nil
// for any other row, and for a header with several kinds of offsets.
func columnsOf(row []string) (columns []int) {
	for _, name := range []string{"group", "topic", "partition", "offset"} {
		isTitle := func(cell string) bool { return isTitleOf(name, strings.ToLower(cell)) }
		switch at := slices.IndexFunc(row, isTitle); {
		case at >= 0 && !slices.ContainsFunc(row[at+1:], isTitle):
			columns = append(columns, at)
		case at >= 0 || name != "group":
			return nil
		}
	}
	// In Java's layout the first column is the group, whatever its title.
	if len(row) == 4 && slices.Equal(columns, []int{1, 2, 3}) {
		return []int{0, 1, 2, 3}
	}
	return columns
}

func isTitleOf(column, title string) bool {
	switch column {
	case "group":
		return strings.Contains(title, column)
	case "offset":
		return strings.HasSuffix(title, column)
	default:
		return title == column
	}
}

func pick(row []string, columns []int) []string {
	if columns == nil {
		return row
	}
	picked := make([]string, len(columns))
	for i, at := range columns {
		if at < len(row) {
			picked[i] = row[at]
		}
	}
	return picked
}

func (p Plan) add(row []string, soleGroup string) error {
	const between = "with commas, semicolons or tabs between"
	switch {
	case len(row) == 4:
		row[0] = unguard(row[0])
	case len(row) == 3 && soleGroup != "":
		row = slices.Insert(row, 0, soleGroup)
	case len(row) == 1:
		return fmt.Errorf("%.40q is not a row of topic, partition and offset, %s", row[0], between)
	case soleGroup != "":
		return fmt.Errorf("it has %d columns, but needs topic, partition and offset, %s", len(row), between)
	default:
		return fmt.Errorf("it has %d columns, but for several groups it needs group, topic, partition and offset, %s",
			len(row), between)
	}
	group := row[0]
	if group == "" {
		return errors.New("the group is empty")
	}
	topic := unguard(row[1])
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
