package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/internal/suggest"
)

// explainFlagError puts pflag's errors in the user's terms.
func explainFlagError(command *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		return Misuse(err.Error() + suggest.Hint("--"+unknown.GetSpecifiedName(), shownFlags(command.Flags())))
	}
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return Usage(err)
	}
	cause := invalid.Unwrap().Error()
	switch kind := invalid.GetFlag().Value.Type(); {
	case errors.Is(err, strconv.ErrRange):
		cause = "the number is out of range"
	case errors.Is(err, strconv.ErrSyntax):
		cause = "must be " + wanted(kind)
	}
	return Misusef("invalid argument %.100q for --%s: %s", invalid.GetValue(), invalid.GetFlag().Name, cause)
}

// wanted says what a flag of one of pflag's types takes.
func wanted(kind string) string {
	switch {
	case kind == "bool":
		return "true or false"
	case strings.HasPrefix(kind, "uint"):
		return "a whole number, not negative"
	case strings.HasPrefix(kind, "int"):
		return "a whole number"
	default:
		return "a number"
	}
}

func shownFlags(flags *pflag.FlagSet) (names []string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, "--"+flag.Name)
		}
	})
	return names
}

// unknownCommand is the error for a word that is none of a group's commands.
func unknownCommand(group *cobra.Command, word string) error {
	var names []string
	for _, command := range group.Commands() {
		if !command.Hidden {
			names = append(names, command.Name())
		}
	}
	return Misusef("%s has no command %q%s", group.CommandPath(), word, suggest.Hint(word, names))
}
