package link

import (
	"path/filepath"
	"slices"
	"strings"
)

// runClass is the script that all of Kafka's others call, and that older scripts use for tools without their own.
const runClass = "kafka-run-class"

// JavaTool is one of Kafka's tools, and the command of kgo's that stands in for it.
type JavaTool struct {
	// Script has no .sh, and Class no package.
	Script, Class, Command string
}

// JavaTools is all that kgo stands in for.
type JavaTools []JavaTool

// Translate turns a process's arguments, its own name first, into kgo's. A Java tool's name counts as the program's
// name, or as its first argument, which is how a shell script can pass it.
func (tools JavaTools) Translate(argv []string) (args []string, asJavaTool bool) {
	if args, ok := tools.byScript(filepath.Base(argv[0]), argv[1:]); ok {
		return args, true
	}
	if len(argv) > 1 {
		if args, ok := tools.byScript(argv[1], argv[2:]); ok {
			return args, true
		}
	}
	return argv[1:], false
}

func (tools JavaTools) byScript(name string, args []string) ([]string, bool) {
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".sh")
	if name == runClass {
		return tools.byClass(args), true
	}
	at := slices.IndexFunc(tools, func(tool JavaTool) bool { return tool.Script == name })
	if at < 0 {
		return nil, false
	}
	return append(strings.Fields(tools[at].Command), args...), true
}

// byClass knows a class by its last name, since most tools have moved between Kafka's packages.
func (tools JavaTools) byClass(args []string) []string {
	class, rest := splitAtClass(args)
	inKafka := strings.HasPrefix(class, "kafka.") || strings.HasPrefix(class, "org.apache.kafka.")
	at := slices.IndexFunc(tools, func(tool JavaTool) bool { return strings.HasSuffix(class, "."+tool.Class) })
	options := args[:len(args)-len(rest)]
	if !inKafka || at < 0 || slices.Contains(options, "-daemon") {
		return append([]string{runClass, "--"}, args...)
	}
	return append(strings.Fields(tools[at].Command), rest...)
}

// splitAtClass passes over the options of kafka-run-class, which are about the JVM and its logs.
func splitAtClass(args []string) (class string, rest []string) {
	for i := 0; i < len(args); i++ {
		switch args[i] {
		case "-daemon", "-loggc":
		case "-name":
			i++
		default:
			return args[i], args[i+1:]
		}
	}
	return "", nil
}

// firstLinked reports whether the first release of kgo linked that name. Such a name that is taken is a failure. A
// later one is skipped, so that a folder which kgo link has always filled does not begin to fail.
func firstLinked(script string) bool {
	return slices.Contains([]string{
		"kafka-topics", "kafka-console-producer", "kafka-console-consumer", "kafka-consumer-groups", "kafka-configs",
		"kafka-reassign-partitions", "kafka-leader-election", "kafka-get-offsets", "kafka-log-dirs",
		"kafka-delete-records", "kafka-broker-api-versions", "kafka-producer-perf-test", "kafka-consumer-perf-test",
		"kafka-e2e-latency",
	}, script)
}
