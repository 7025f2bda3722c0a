// kgo replaces Apache Kafka's command-line tools.
package main

import (
	"os"

	"github.com/kgo-cli/kgo/cmd"
)

func main() { os.Exit(cmd.Main()) }
