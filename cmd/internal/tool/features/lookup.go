package features

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
)

// These two commands need no cluster. They take its flags because scripts must give those to Java's.

func newVersionMapping(env *cli.Env) *cobra.Command {
	var result mapping
	return build(newCluster(env), cli.Command{
		Use:     "version-mapping",
		Short:   "Show the feature levels of a release",
		Example: "  kgo features version-mapping --release-version 4.1",
		Flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&result.Release, "release-version", versionName(newestLevel), "`release`, such as 4.1 or 4.1-IV0")
		},
		Rules: func(rules *cli.Rules) {
			level, err := levelOf(result.Release)
			rules.Refuse("", err)
			result.Features = settingsOf(level)
		},
		Action: cli.Action{ReadOnly: true, Run: func(context.Context) (output.Result, error) { return result, nil }},
	})
}

type mapping struct {
	Release  string    `json:"release"`
	Features []setting `json:"features"`
}

func (m mapping) Java(p *output.Printer) {
	p.Printf("%s=%d (%s)\n", metadataVersion, m.Features[0].Level, m.Release)
	p.Println(output.Join(m.Features[1:], "\n"))
}

func (m mapping) Table(p *output.Printer) {
	table := output.NewTable("Feature", "Level")
	for _, s := range m.Features {
		table.Add(s.Feature, levelName(s.Feature, s.Level))
	}
	p.Table(table)
}

func newDependencies(env *cli.Env) *cobra.Command {
	var texts []string
	return build(newCluster(env), cli.Command{
		Use:     "feature-dependencies --feature NAME=LEVEL",
		Short:   "Show what a feature's level requires",
		Example: "  kgo features feature-dependencies --feature eligible.leader.replicas.version=1",
		Flags: func(flags *pflag.FlagSet) {
			flags.StringArrayVar(&texts, "feature", nil, "a feature as `name=level`; may be repeated")
		},
		Rules: func(rules *cli.Rules) { rules.Required("feature") },
		Action: cli.Action{ReadOnly: true, Run: func(context.Context) (output.Result, error) {
			return dependenciesOf(texts)
		}},
	})
}

func dependenciesOf(texts []string) (output.Result, error) {
	result := dependencies{Features: []dependency{}}
	var failures cli.Failures
	for _, text := range texts {
		s, err := parseSetting(text)
		if err != nil {
			return nil, cli.Usage(err)
		}
		required, err := s.requirements()
		failures.Add(err)
		if err == nil {
			result.Features = append(result.Features, dependency{setting: s, Requires: output.List(required)})
		}
	}
	return result, failures.Err()
}

type dependencies struct {
	Features []dependency `json:"features"`
}

type dependency struct {
	setting
	Requires []setting `json:"requires"`
}

func (d dependencies) Java(p *output.Printer) {
	for _, f := range d.Features {
		if len(f.Requires) == 0 {
			p.Printf("%v has no dependencies.\n", f.setting)
		} else {
			p.Printf("%v requires:\n    %s\n", f.setting, output.Join(f.Requires, "\n    "))
		}
	}
}

func (d dependencies) Table(p *output.Printer) {
	table := output.NewTable("Feature", "Requires")
	for _, f := range d.Features {
		table.Add(f.String(), cmp.Or(output.Join(f.Requires, ", "), "nothing"))
	}
	p.Table(table)
}
