package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/output"
)

// printUsage writes the part of a command's help that follows its description, wrapped to the terminal.
func (e *Env) printUsage(command *cobra.Command) error {
	var text strings.Builder
	text.WriteString("Usage:\n  " + command.UseLine())
	if command.HasAvailableSubCommands() && !command.HasExample() {
		text.WriteString(" COMMAND")
	}
	text.WriteString("\n")
	if command.HasExample() {
		text.WriteString("\nExamples:\n" + command.Example + "\n")
	}
	for _, group := range command.Groups() {
		text.WriteString(e.commandList(command, group))
	}
	text.WriteString(e.commandList(command, &cobra.Group{Title: "Commands:"}))
	text.WriteString("\nFlags:\n" + command.Flags().FlagUsagesWrapped(e.Width))
	if command.HasAvailableSubCommands() {
		fmt.Fprintf(&text, "\n'%s COMMAND --help' has a command's flags and examples.\n", command.CommandPath())
	}
	_, err := io.WriteString(command.OutOrStderr(), text.String())
	return err
}

// commandList is empty for a group without commands.
func (e *Env) commandList(parent *cobra.Command, group *cobra.Group) string {
	const nameWidth = 20
	indent := "\n" + strings.Repeat(" ", nameWidth+3)
	list := ""
	for _, command := range parent.Commands() {
		if command.GroupID != group.ID || !command.IsAvailableCommand() {
			continue
		}
		list += fmt.Sprintf("  %-*s", nameWidth, command.Name())
		if len(command.Name()) > nameWidth {
			list += strings.TrimSuffix(indent, " ")
		}
		list += " " + strings.ReplaceAll(output.Wrap(command.Short, e.Width-len(indent)), "\n", indent) + "\n"
	}
	if list == "" {
		return ""
	}
	return "\n" + group.Title + "\n" + list
}
