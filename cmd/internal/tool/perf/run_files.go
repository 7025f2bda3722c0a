package perf

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/tool/perf/workloadfile"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// readFiles fills in all of the mix but its clients' settings and its payloads. It needs no cluster.
func (o *runOptions) readFiles() (err error) {
	o.file, err = workloadfile.Read(o.path)
	if err == nil && o.driverPath != "" {
		o.driver, err = workloadfile.ReadDriver(o.driverPath)
	}
	if err != nil {
		return err
	}
	if err := o.buildMix(); err != nil {
		return fmt.Errorf("%s: %s", o.path, err.Error()) // A mistake in a file is none in the command line.
	}
	o.notes = slices.Concat(o.file.Notes, o.driver.Notes, o.idleProperties())
	return nil
}

func (o *runOptions) buildMix() error {
	if err := o.parseRunFlags(); err != nil {
		return err
	}
	if len(o.file.Loads) == 0 {
		return errors.New("the list of loads is empty")
	}
	for i, given := range o.file.Loads {
		l, err := parseLoad(given, i+1)
		if err != nil {
			return fmt.Errorf("load %d: %w", i+1, err)
		}
		if l.payloadFile != "" && !filepath.IsAbs(l.payloadFile) {
			l.payloadFile = filepath.Join(filepath.Dir(o.path), l.payloadFile)
		}
		if l.workload.Topic == "" {
			l.layout.ReplicationFactor = cmp.Or(l.layout.ReplicationFactor, o.driver.ReplicationFactor)
			l.layout.Configs = joined(o.driver.Topic, l.layout.Configs)
		}
		o.loads = append(o.loads, l)
		o.mix.Loads = append(o.mix.Loads, l.load())
	}
	return o.mix.Validate()
}

func (o *runOptions) parseRunFlags() error {
	m := &o.mix
	var goalTexts []string
	define := func(flags *pflag.FlagSet) {
		flags.StringVar(&m.Name, "name", "", "")
		flags.DurationVar(&m.Duration, "duration", 0, "")
		flags.DurationVar(&m.WarmupTime, "warmup-time", 0, "")
		flags.StringArrayVar(&goalTexts, "assert", nil, "")
	}
	return parseFlags(o.file.Flags, define, func(rules *cli.Rules) {
		m.Duration = cmp.Or(o.duration, m.Duration)
		if o.flags.Changed("warmup-time") {
			m.WarmupTime = o.warmupTime
		}
		rules.Check(m.Duration > 0, "the workload needs a duration above 0, in the file or from --duration")
		goals, err := parseGoals(goalTexts)
		rules.Refuse("", err)
		o.goals = append(goals, o.goals...)
		if m.Name != "" && o.driver.Name != "" {
			m.Name += ", with " + o.driver.Name
		}
	})
}

// onTop joins the files' properties for a client, without those that the command line overrides and those of the
// connection, which all clients share.
func (o *runOptions) onTop(all ...client.Properties) client.Properties {
	properties := joined(all...)
	maps.DeleteFunc(properties, func(key, _ string) bool {
		_, typed := o.typed[key]
		return typed || isConnectionKey(key)
	})
	return properties
}

func (o *runOptions) driverConnection() client.Properties {
	properties := joined(o.driver.Consumer, o.driver.Producer)
	maps.DeleteFunc(properties, func(key, _ string) bool { return !isConnectionKey(key) })
	return properties
}

// connectAsDriverSays treats the driver's address and credentials as a properties file's, unless the command line has
// a context or such a file. Neither's credentials then go to the other's cluster.
func (o *runOptions) connectAsDriverSays() {
	connection := o.driverConnection()
	if len(connection) > 0 && (o.flags.Changed("context") || o.flags.Changed("command-config")) {
		keys := strings.Join(slices.Sorted(maps.Keys(connection)), ", ")
		o.notes = append(o.notes, "the command line's cluster is used in place of the driver's "+keys)
		return
	}
	for key, value := range connection {
		if _, typed := o.typed[key]; !typed {
			o.cluster.Override(key, value)
		}
	}
}

// idleProperties has a note for each of the files' properties that no kind of client would look at.
func (o *runOptions) idleProperties() (notes []string) {
	all := []client.Properties{o.driver.Producer, o.driver.Consumer}
	for _, l := range o.loads {
		all = append(all, l.properties)
		for _, g := range l.groups {
			all = append(all, g.properties)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(o.onTop(all...))) {
		if !takes(produce.ConfigFromProperties, key) && !takes(consume.ConfigFromProperties, key) {
			notes = append(notes, fmt.Sprintf("the property %s has no effect on kgo's clients", key))
		}
	}
	return notes
}
