package runbook

import (
	"regexp"
	"strings"
)

// step is a command with the lines of its output, or a file with its lines.
type step struct {
	command, file string
	lines         []string
}

// parse returns the steps of a section and its subsections.
func parse(page, heading string) (steps []step) {
	fileName := regexp.MustCompile("`([\\w.-]+\\.\\w+)`:\\s*$")
	inSection := heading == ""
	level := 0
	// Split at the fences, the page's pieces are prose and blocks in turn.
	pieces := strings.Split("\n"+page, "\n```")
	for i := 0; i+1 < len(pieces); i += 2 {
		for _, title := range regexp.MustCompile(`(?m)^(#+) (.*)$`).FindAllStringSubmatch(pieces[i], -1) {
			if title[2] == heading {
				inSection = true
				level = len(title[1])
			} else if len(title[1]) <= level {
				inSection = false
			}
		}
		if !inSection {
			continue
		}
		lines := strings.Split(pieces[i+1], "\n")
		if lines[0] == "console" {
			steps = append(steps, commands(lines[1:])...)
		} else if name := fileName.FindStringSubmatch(pieces[i]); name != nil {
			steps = append(steps, step{file: name[1], lines: lines[1:]})
		}
	}
	return steps
}

func commands(lines []string) (steps []step) {
	for _, line := range lines {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			steps = append(steps, step{command: command})
			continue
		}
		if len(steps) == 0 {
			continue
		}
		if last := &steps[len(steps)-1]; strings.HasSuffix(last.command, `\`) {
			last.command += "\n" + line
		} else {
			last.lines = append(last.lines, line)
		}
	}
	return steps
}
