package cmd

import (
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/tool/link"
)

// mirroredRelease is that of Kafka's tools whose flags and output kgo has.
const mirroredRelease = "4.4.0"

// addVersions has each stand-in answer --version as its tool does, since scripts choose their flags by that.
// Go stamps kgo's own version into the binary, from the commit's tag.
func addVersions(root *cobra.Command) {
	root.Version = "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		root.Version = info.Main.Version
	}
	root.Flags().Bool("version", false, "print the version")
	for _, words := range link.Tools() {
		command, _, _ := root.Find(strings.Fields(words))
		command.Version = mirroredRelease
		command.Flags().Bool("version", false, "print the release of Kafka's tool that this stands in for")
	}
}

// versionLine stands in for Cobra's own, whose templates would keep the linker from dropping unused methods.
func versionLine(command *cobra.Command) string {
	if command.HasParent() {
		return command.Version
	}
	return "kgo " + command.Version + ", with the flags and output of Kafka " + mirroredRelease
}
