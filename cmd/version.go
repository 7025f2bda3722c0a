package cmd

import (
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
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
	for _, tool := range javaTools() {
		command, _, _ := root.Find(strings.Fields(tool.Command))
		if command == root { // The tool was not built.
			continue
		}
		command.Version = mirroredRelease
		command.Flags().Bool("version", false, "print the release of Kafka's tool that this stands in for")
	}
}
