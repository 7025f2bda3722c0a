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
	version := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	root.Version = "kgo " + version + ", with the flags and output of Kafka " + mirroredRelease
	root.Flags().Bool("version", false, "print the version")
	for _, words := range link.Tools() {
		command, _, _ := root.Find(strings.Fields(words))
		command.Version = mirroredRelease
		command.Flags().Bool("version", false, "print the release of Kafka's tool that this stands in for")
	}
}
