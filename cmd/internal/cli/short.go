package cli

import (
	"github.com/spf13/pflag"
)

// addShortNames gives a letter to the first flag of each list that the command has. Only [Normalize] and the help
// know of them. A letter that already stands for another flag, as Java's tools cut names short, keeps that meaning.
func addShortNames(flags *pflag.FlagSet) {
	for letter, names := range map[string][]string{
		"b": {"bootstrap-server"},
		"t": {"topic"},
		"g": {"group"},
		"p": {"partition", "partitions"},
		"o": {"output"},
		"f": {"file", "format"},
		"y": {"yes"},
	} {
		taken := find(flags, letter)
		for _, name := range names {
			if flag := flags.Lookup(name); flag != nil && (taken == nil || taken == flag) {
				flag.Shorthand = letter
				break
			}
		}
	}
}

// lengthen spells out the short flags of an unfinished command line, which Cobra is about to complete.
func lengthen(flags *pflag.FlagSet, words []string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		for i, word := range words[:len(words)-1] {
			if flag.Shorthand != "" && word == "-"+flag.Shorthand {
				words[i] = "--" + flag.Name
			}
		}
	})
}
