package features

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// The three ways to update, by their commands' names.
const (
	upgrade   = "upgrade"
	downgrade = "downgrade"
	disable   = "disable"
)

type updateOptions struct {
	cluster *connect.Cluster
	verb    string

	features          []string
	metadata, release string
	unsafe            bool

	levels map[string]int16
}

func newUpgrade(env *cli.Env) *cobra.Command {
	return newUpdate(env, upgrade, "Raise the levels of features", "--release-version 4.4")
}

func newDowngrade(env *cli.Env) *cobra.Command {
	return newUpdate(env, downgrade, "Lower the levels of features", "--feature transaction.version=1")
}

func newDisable(env *cli.Env) *cobra.Command {
	return newUpdate(env, disable, "Lower features to level 0", "--feature share.version")
}

func newUpdate(env *cli.Env, verb, summary, example string) *cobra.Command {
	o := &updateOptions{cluster: newCluster(env), verb: verb, levels: map[string]int16{}}
	return build(o.cluster, cli.Command{
		Use:     verb,
		Short:   summary,
		Example: "  kgo features " + verb + " " + example + " --dry-run",
		Flags:   o.addFlags,
		Rules:   o.check,
		Action:  cli.Action{DryRun: cli.OwnDryRun, Destructive: true, Admin: o.update},
	})
}

func (o *updateOptions) addFlags(flags *pflag.FlagSet) {
	if o.verb == disable {
		flags.StringArrayVar(&o.features, "feature", nil, "`name` of a feature; may be repeated")
	} else {
		flags.StringArrayVar(&o.features, "feature", nil, "a feature as `name=level`; may be repeated")
		flags.StringVar(&o.release, "release-version", "", "set all features as this `release` has them, such as 4.1")
		flags.StringVar(&o.metadata, "metadata", "", "set metadata.version alone, to that of this `release`")
	}
	if o.verb != upgrade {
		flags.BoolVar(&o.unsafe, "unsafe", false, "go on although metadata may be lost for good")
	}
}

func (o *updateOptions) check(rules *cli.Rules) {
	if o.verb != disable {
		rules.Excludes("release-version", "feature", "metadata")
	}
	settings, err := o.settings()
	rules.Refuse("", err)
	for _, s := range settings {
		_, repeated := o.levels[s.Feature]
		rules.Check(!repeated, "the feature "+s.Feature+" is given more than once")
		o.levels[s.Feature] = s.Level
	}
	rules.Check(len(o.levels) > 0, "give at least one feature to "+o.verb)
}

func (o *updateOptions) settings() (settings []setting, err error) {
	if version := cmp.Or(o.release, o.metadata); version != "" {
		level, err := levelOf(version)
		if err != nil {
			return nil, err
		}
		settings = []setting{{Feature: metadataVersion, Level: level}}
		if o.release != "" {
			// An upgrade to level 0 is refused.
			return slices.DeleteFunc(settingsOf(level), func(s setting) bool { return o.verb == upgrade && s.Level == 0 }), nil
		}
	}
	for _, text := range o.features {
		if o.verb == disable {
			text += "=0"
		}
		s, err := parseSetting(text)
		if err != nil {
			return nil, err
		}
		settings = append(settings, s)
	}
	return settings, nil
}

func (o *updateOptions) change() admin.FeatureChange {
	switch {
	case o.verb == upgrade:
		return admin.Upgrade
	case o.unsafe:
		return admin.UnsafeDowngrade
	default:
		return admin.SafeDowngrade
	}
}

// update has an upgrade confirmed too, since most cannot be undone.
func (o *updateOptions) update(ctx context.Context, a *admin.Admin) (output.Result, error) {
	items := output.Map(slices.Sorted(maps.Keys(o.levels)), func(name string) string {
		return setting{Feature: name, Level: o.levels[name]}.String()
	})
	if err := o.cluster.Confirm(ctx, o.verb+" "+output.Count(len(items), "feature"), items...); err != nil {
		return nil, err
	}
	result := updates{verb: o.verb}
	var failures cli.Failures
	for _, outcome := range a.UpdateFeatures(ctx, o.change(), o.levels) {
		result.Features = append(result.Features, update{
			setting: setting{Feature: outcome.Name, Level: o.levels[outcome.Name]},
			Status:  output.StatusOf(outcome.Err, o.cluster.Env.Done(o.verb+"d")),
		})
		failures.AddFor(outcome.Name, outcome.Err)
	}
	return result, failures.Err()
}

type updates struct {
	Features []update `json:"features"`
	verb     string
}

type update struct {
	setting
	output.Status
}

func (u updates) Java(p *output.Printer) {
	succeeded := "was"
	failed := "Could not"
	if p.DryRun {
		succeeded = "can be"
		failed = "Can not"
	}
	for _, f := range u.Features {
		target := fmt.Sprint(" to ", f.Level)
		if u.verb == disable {
			target = ""
		}
		if f.Error == "" {
			p.Printf("%s %s %sd%s.\n", f.Feature, succeeded, u.verb, target)
		} else {
			p.Printf("%s %s %s%s. %s\n", failed, u.verb, f.Feature, target, f.Error)
		}
	}
}

func (u updates) Table(p *output.Printer) {
	table := output.NewTable("Feature", "Level", "Status")
	for _, f := range u.Features {
		table.Add(f.Feature, levelName(f.Feature, f.Level), f.Status.Status)
	}
	p.Table(table)
}
