// kgo replaces Apache Kafka's command-line tools.
//
// Java takes certificates with negative serial numbers, and some private authorities issue them.
//
//go:debug x509negativeserial=1
package main

import (
	"os"

	"github.com/kgo-cli/kgo/cmd"
)

func main() { os.Exit(cmd.Main()) }
