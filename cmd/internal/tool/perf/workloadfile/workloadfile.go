// Package workloadfile reads the files of kgo perf run: kgo's own, and OpenMessaging Benchmark's workloads and Kafka
// drivers. It turns them all into flags, and leaves those to the command to judge.
package workloadfile

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kgo-cli/kgo/internal/textfile"
)

// Flags are by their names, without dashes.
type Flags map[string]Values

// Workload is what a workload file says.
type Workload struct {
	// Flags are those of the whole run.
	Flags Flags
	Loads []Load
	// Notes name each key that kgo does not honour as OpenMessaging does.
	Notes []string
	// Text is the file's, and Attached has the other files that were read for it, by their base names.
	Text     []byte
	Attached map[string][]byte
}

// Load is one load of a workload.
type Load struct {
	Flags  Flags
	Groups []Flags
	// Payloads, if there are any, are the values to send, each of the size that the flags give.
	Payloads [][]byte
}

// Read tells kgo's own format from OpenMessaging's by its version.
func Read(path string) (*Workload, error) {
	return textfile.Parse(path, maxFileMiB, func(text []byte) (*Workload, error) {
		root, err := parseYAML(text)
		if err != nil {
			return nil, err
		}
		var w *Workload
		switch {
		case hasKey(root, "version"):
			w, err = readOwn(root)
		case hasKey(root, "driverClass"):
			err = errors.New("this is a driver file, which goes with --driver")
		case hasKey(root, "partitionsPerTopic") || hasKey(root, "messageSize"):
			w, err = readOpenMessaging(root, filepath.Dir(path))
		default:
			err = errors.New(`it has neither kgo's "version: 1" nor the keys of an OpenMessaging workload`)
		}
		if err != nil {
			return nil, err
		}
		w.Text = text
		return w, nil
	})
}

type ownLoad struct {
	Flags  Flags `yaml:",inline"`
	Groups []Flags
}

func readOwn(root *yaml.Node) (*Workload, error) {
	var header struct{ Version string }
	if err := root.Decode(&header); err != nil {
		return nil, err
	}
	if header.Version != "1" {
		return nil, fmt.Errorf("the file has version %q, and this kgo reads version 1", header.Version)
	}
	var file struct {
		Flags  Flags `yaml:",inline"`
		Groups []Flags
		Loads  []ownLoad
	}
	if err := root.Decode(&file); err != nil {
		return nil, err
	}

	w := &Workload{Flags: Flags{}}
	defaults := file.Flags
	delete(defaults, "version")
	for _, name := range []string{"name", "duration", "warmup-time", "assert"} {
		if values, given := defaults[name]; given {
			w.Flags[name] = values
			delete(defaults, name)
		}
	}
	if !hasKey(root, "loads") {
		file.Loads = []ownLoad{{}}
	}
	for _, load := range file.Loads {
		if load.Groups == nil {
			load.Groups = file.Groups
		}
		w.Loads = append(w.Loads, Load{Flags: load.Flags.over(defaults), Groups: load.Groups})
	}
	return w, nil
}

// over returns the flags on top of defaults. Lists of key=value pairs are joined, so that the later pair counts.
func (f Flags) over(defaults Flags) Flags {
	all := Flags{}
	maps.Copy(all, defaults)
	for name, values := range f {
		if name == "command-property" || name == "config" {
			values = slices.Concat(defaults[name], values)
		}
		all[name] = values
	}
	return all
}
