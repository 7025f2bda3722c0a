package perf

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/tool/perf/workloadfile"
	"github.com/kgo-cli/kgo/internal/units"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

const maxVariants = 256

// variant is one combination of the values of --vary, with the command's other flags.
type variant struct {
	trafficFlags
	name       string
	properties client.Properties
}

func (v *variant) addFlags(flags *pflag.FlagSet) {
	v.workload.Duration = 5 * time.Second
	v.workload.WarmupTime = time.Second
	v.addTimeFlags(flags)
	v.addCountFlags(flags)
	v.add(flags)
}

func (v *variant) checkFlags(rules *cli.Rules) {
	w := &v.workload
	v.check(rules)
	rules.Excludes("num-records", "duration", "warmup-time")
	rules.Needs("warmup-records", "num-records")
	if rules.Has("num-records") {
		w.Duration = 0
		w.WarmupTime = 0
	} else {
		w.Resolution = max(w.Duration/10, time.Millisecond)
	}
}

// choice is one value of one --vary.
type choice struct{ key, value string }

func (c choice) String() string { return c.key + "=" + c.value }

// variantsOf returns every combination, with the last --vary changing fastest.
func variantsOf(command *pflag.FlagSet, texts []string) ([]*variant, error) {
	combinations, err := combine(texts)
	if err != nil {
		return nil, err
	}
	own := pflag.NewFlagSet("", pflag.ContinueOnError)
	new(variant).addFlags(own)
	base := workloadfile.Flags{}
	command.Visit(func(flag *pflag.Flag) {
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			base[flag.Name] = list.GetSlice()
		} else {
			base[flag.Name] = workloadfile.Values{flag.Value.String()}
		}
	})
	maps.DeleteFunc(base, func(name string, _ workloadfile.Values) bool { return own.Lookup(name) == nil })

	var variants []*variant
	timesNamed := map[string]int{}
	for _, choices := range combinations {
		v, err := newVariant(own, maps.Clone(base), choices)
		if err != nil {
			return nil, err
		}
		timesNamed[v.name]++
		if times := timesNamed[v.name]; times > 1 { // The same settings twice show how noisy the cluster is.
			v.name += fmt.Sprintf(" (%d)", times)
		}
		variants = append(variants, v)
	}
	return variants, refuseIdleProperties(variants)
}

func combine(texts []string) ([][]choice, error) {
	combinations := [][]choice{nil}
	varied := map[string]bool{}
	for _, text := range texts {
		key, list, _ := strings.Cut(text, "=")
		key = strings.TrimPrefix(strings.TrimSpace(key), "--")
		values := cli.Words(list)
		switch {
		case isConnectionKey(key):
			return nil, fmt.Errorf("--vary %s: all runs go to one cluster, in one way", key)
		case key == "" || len(values) == 0:
			return nil, fmt.Errorf("--vary %s must be such as acks=1,all", text)
		case varied[key]:
			return nil, fmt.Errorf("--vary %s is given twice; list its values in one", key)
		case len(combinations)*len(values) > maxVariants:
			return nil, fmt.Errorf("--vary makes more than the limit of %d combinations", maxVariants)
		}
		varied[key] = true
		var longer [][]choice
		for _, choices := range combinations {
			for _, value := range values {
				longer = append(longer, append(slices.Clone(choices), choice{key: key, value: value}))
			}
		}
		combinations = longer
	}
	return combinations, nil
}

func newVariant(own *pflag.FlagSet, given workloadfile.Flags, choices []choice) (*variant, error) {
	v := &variant{name: output.Join(choices, " "), properties: client.Properties{}}
	for _, c := range choices {
		flag := strings.ReplaceAll(c.key, ".", "-")
		if flag == "replication" {
			flag = "replication-factor"
		}
		setting, ofTopic := strings.CutPrefix(c.key, "topic.")
		switch {
		case own.Lookup(flag) != nil:
			given[flag] = workloadfile.Values{c.value}
		case ofTopic || c.key == "min.insync.replicas":
			given["config"] = append(slices.Clone(given["config"]), setting+"="+c.value)
		default:
			v.properties[c.key] = units.Expand(c.key, c.value)
		}
	}
	if err := parseFlags(given, v.addFlags, v.checkFlags); err != nil {
		return nil, fmt.Errorf("with %s: %w", v.name, err)
	}
	return v, nil
}

// refuseIdleProperties refuses to vary a property that no client would look at, which would pass for a tie.
func refuseIdleProperties(variants []*variant) error {
	readsBack := slices.ContainsFunc(variants, func(v *variant) bool { return v.consumers > 0 })
	for _, key := range slices.Sorted(maps.Keys(variants[0].properties)) {
		if !takes(produce.ConfigFromProperties, key) && !(readsBack && takes(consume.ConfigFromProperties, key)) {
			return fmt.Errorf(`--vary %s would change nothing: it is no flag of the load and no producer's property; `+
				`a consumer's needs --consumers, and a topic's begins with "topic."`, key)
		}
	}
	return nil
}
