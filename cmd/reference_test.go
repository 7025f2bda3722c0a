package cmd

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

var update = flag.Bool("update", false, "write docs/reference.md")

func describe(t *testing.T, command *cobra.Command) (page string) {
	for _, child := range command.Commands() {
		page += describe(t, child)
	}
	if command.Hidden || command.HasSubCommands() && command.Example == "" {
		return page
	}
	if !strings.Contains(command.Example, command.CommandPath()) {
		t.Errorf("%s has no example", command.CommandPath())
	}
	about := command.Long
	if about == "" {
		about = command.Short + "."
	}
	return fmt.Sprintf("\n## %s\n\n%s\n\n```text\n%s\n\n%s\n\n%s```\n",
		command.CommandPath(), about, command.UseLine(), command.Example, command.Flags().FlagUsages()) + page
}

func TestTheReferenceIsCurrent(t *testing.T) {
	const path, command = "../docs/reference.md", "go test ./cmd -run Reference -update"
	page := "# Reference\n\nEvery command's help, as `" + command + "` writes it.\n" + describe(t, newRoot(&cli.Env{}))
	if *update {
		kafkatest.Must(t, os.WriteFile(path, []byte(page), 0o666))
	}
	if stored, err := os.ReadFile(path); err != nil || string(stored) != page {
		t.Errorf("the page is out of date (%v); run: %s", err, command)
	}
}
