package cli

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/internal/units"
)

// The annotations that give a flag its grammar.
const (
	oldNames    = "kgo-old-names"
	manyWords   = "kgo-many-words"
	optionalArg = "kgo-optional-value"
	repeated    = "kgo-repeatable"
	argparse    = "kgo-argparse"
)

// NoValue is the value of an optional-value flag that was given without one.
const NoValue = "all"

func annotate(flags *pflag.FlagSet, name, key string, values ...string) {
	if err := flags.SetAnnotation(name, key, append([]string{}, values...)); err != nil {
		panic(err) // The flag's name is misspelt in the code.
	}
}

// OldNames lets a flag be given by the names that earlier releases of Kafka have for it.
func OldNames(flags *pflag.FlagSet, name string, old ...string) {
	annotate(flags, name, oldNames, old...)
}

// Obsolete defines a hidden switch that asks for what has long been the only way.
func Obsolete(flags *pflag.FlagSet, name string) {
	flags.Bool(name, false, "")
	flags.Lookup(name).Hidden = true
}

// Repeatable lets a flag that is no list be given more than once.
func Repeatable(flags *pflag.FlagSet, name string) { annotate(flags, name, repeated) }

// ManyWords makes a repeatable flag take every word up to the next flag.
func ManyWords(flags *pflag.FlagSet, name string) { annotate(flags, name, manyWords) }

// OptionalValue makes a flag take the next word only if that is not a flag.
func OptionalValue(flags *pflag.FlagSet, name string) {
	annotate(flags, name, optionalArg)
	flags.Lookup(name).NoOptDefVal = NoValue
}

// Argparse gives the flags defined so far the grammar of the Java tools that use argparse4j: a name may be cut
// short, and the last of several values counts. Later flags cannot make a script's short form ambiguous.
func Argparse(flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) {
		annotate(flags, flag.Name, argparse)
		Repeatable(flags, flag.Name)
	})
}

func has(flag *pflag.Flag, annotation string) bool {
	_, ok := flag.Annotations[annotation]
	return ok
}

// Normalize rewrites a command line from the Java tools' grammar into pflag's.
func Normalize(flags *pflag.FlagSet, args []string) ([]string, error) {
	out := []string{}
	seen := map[string]bool{}
	for len(args) > 0 && args[0] != "--" {
		word := args[0]
		args = args[1:]
		name, value, inline := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-"), "=")
		flag := find(flags, name)
		if !isFlag(word) || flag == nil {
			out = append(out, asLongFlag(word))
			continue
		}

		var values []string
		if inline {
			values = []string{value}
		}
		wanted := wordsWanted(flag, inline, args)
		values = append(values, args[:wanted]...)
		args = args[wanted:]
		if seen[flag.Name] && len(values) > 0 && !mayRepeat(flag) {
			return nil, Misusef("--%s is given more than once", flag.Name)
		}
		seen[flag.Name] = true
		if len(values) == 0 {
			out = append(out, "--"+flag.Name)
		}
		for _, value := range values {
			value, err := withoutUnits(flag, value)
			if err != nil {
				return nil, Misusef("--%s: %w", flag.Name, err)
			}
			out = append(out, "--"+flag.Name+"="+value)
		}
	}
	return append(out, args...), nil
}

// asLongFlag keeps pflag from reading an unknown -word as a row of short flags.
func asLongFlag(word string) string {
	if len(word) > 2 && word[0] == '-' && unicode.IsLetter(rune(word[1])) {
		return "-" + word
	}
	return word
}

// withoutUnits converts a value such as 7d or 50MB for a flag that takes a duration, or whose help calls its value
// milliseconds or bytes.
func withoutUnits(flag *pflag.Flag, value string) (string, error) {
	kind, _ := pflag.UnquoteUsage(flag)
	switch {
	case flag.Value.Type() == "duration":
		duration, err := units.ParseDuration(value)
		return duration.String(), err
	case !strings.ContainsFunc(value, unicode.IsLetter) || strings.HasPrefix(value, "0x"):
		return value, nil
	case kind == "milliseconds":
		n, err := units.ParseMillis(value)
		return strconv.FormatInt(n, 10), err
	case kind == "bytes":
		n, err := units.ParseBytes(value)
		return strconv.FormatInt(n, 10), err
	default:
		return value, nil
	}
}

func mayRepeat(flag *pflag.Flag) bool {
	_, isList := flag.Value.(pflag.SliceValue)
	return isList || has(flag, repeated)
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }

func wordsWanted(flag *pflag.Flag, inline bool, rest []string) int {
	plain := slices.IndexFunc(rest, isFlag)
	if plain < 0 {
		plain = len(rest)
	}
	switch {
	case has(flag, manyWords) && (plain > 0 || inline):
		return plain
	case inline:
		return 0
	case has(flag, optionalArg):
		return min(plain, 1)
	case flag.NoOptDefVal != "":
		return 0
	default:
		return min(len(rest), 1)
	}
}

func find(flags *pflag.FlagSet, name string) *pflag.Flag {
	var exact *pflag.Flag
	var begun []*pflag.Flag
	flags.VisitAll(func(flag *pflag.Flag) {
		names := append([]string{flag.Name}, flag.Annotations[oldNames]...)
		begins := func(full string) bool { return strings.HasPrefix(full, name) }
		if slices.Contains(names, name) || name != "" && name == flag.Shorthand {
			exact = flag
		} else if has(flag, argparse) && slices.ContainsFunc(names, begins) {
			begun = append(begun, flag)
		}
	})
	if exact == nil && len(begun) == 1 {
		return begun[0]
	}
	return exact
}
