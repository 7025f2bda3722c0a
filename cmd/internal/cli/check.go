package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/output"
)

// OutputVariable gives the default of --output.
const OutputVariable = "KGO_OUTPUT"

// invocation is a command with the values of the flags that the skeleton owns.
type invocation struct {
	Command
	env *Env

	action     Action
	format     output.Format
	debug      bool
	assertions []string
	wait       time.Duration

	watchInterval time.Duration
}

// actionsThat returns the flags of the actions that pass a test. A command's sole action has an empty one.
func (c *invocation) actionsThat(test func(Action) bool) (flags []string) {
	for _, action := range append([]Action{c.Action}, c.Actions...) {
		if test(action) {
			flags = append(flags, action.Flag)
		}
	}
	return flags
}

func takesDryRun(action Action) bool { return action.DryRun != 0 }
func canWatch(action Action) bool    { return action.Watch != nil }

func (c *invocation) addFlags(flags *pflag.FlagSet) {
	for _, action := range c.Actions {
		if action.Help != "" {
			flags.Bool(action.Flag, false, action.Help)
		}
	}
	if c.Flags != nil {
		c.Flags(flags)
	}
	if c.actionsThat(takesDryRun) != nil && flags.Lookup("dry-run") == nil {
		flags.Bool("dry-run", false, "check the change and show it, but do not make it")
	}
	if c.actionsThat(isDestructive) != nil {
		flags.BoolVar(&c.env.yes, "yes", false, "go on without asking, on a cluster that a context protects")
	}
	if c.actionsThat(canWatch) != nil {
		flags.DurationVar(&c.watchInterval, "watch", 0, "look again after each `duration`, such as 2s, and show rates")
	}
	if c.Assert != nil {
		flags.StringArrayVar(&c.assertions, "assert", nil, c.Assert.Help+"; may be repeated")
	}
	if c.Assert != nil && c.Assert.Wait {
		flags.DurationVar(&c.wait, "wait", 0,
			"give "+list(c.Assert.checks(), "or")+" this `duration`, such as 90s, to come true")
	}
	if c.Cluster != nil {
		c.Cluster.AddFlags(flags)
	}
	if !c.NoOutputFlag {
		flags.Var(&c.format, "output", "java, table or json (default $"+OutputVariable+", or else java)")
	}
	flags.BoolVar(&c.debug, "debug", false, "log connections, requests, retries and rebalances to standard error")
}

// check picks the action and the format, and returns the first thing that is wrong with the command line.
func (c *invocation) check(flags *pflag.FlagSet, args []string) error {
	rules := &Rules{flags: flags, args: args, format: c.format}
	c.pickAction(rules)
	ignored := c.env.AsJavaTool && c.action.ReadOnly
	if len(args) > 0 && !c.TakesArgs && !ignored {
		return strayWord(c.env.line, args[0])
	}
	flags.Visit(func(flag *pflag.Flag) { checkNames(rules, flag) })
	if c.Rules != nil {
		c.Rules(rules)
	}
	if c.Assert != nil {
		c.Assert.check(rules, c.assertions)
	}
	c.checkDryRun(rules)
	c.checkWatch(rules)
	if rules.Err() != nil {
		return rules.Err()
	}
	return c.pickFormat(rules.format)
}

func (c *invocation) checkDryRun(rules *Rules) {
	actions := c.actionsThat(takesDryRun)
	c.env.DryRun = actions != nil && rules.Has("dry-run")
	rules.Check(!c.env.DryRun || takesDryRun(c.action), "--dry-run needs "+list(actions, "or"))
}

func (c *invocation) checkWatch(rules *Rules) {
	actions := c.actionsThat(canWatch)
	if actions == nil || !rules.Has("watch") {
		return
	}
	rules.Check(canWatch(c.action), "--watch needs "+list(actions, "or"))
	rules.Check(c.watchInterval >= minWatchInterval, "--watch must be at least "+minWatchInterval.String())
	if c.Assert != nil {
		rules.Excludes("watch", c.Assert.checks()...)
	}
}

func (c *invocation) pickAction(rules *Rules) {
	c.action = c.Action
	if len(c.Actions) == 0 {
		return
	}
	picked := rules.ExactlyOne(output.Map(c.Actions, flagOf)...)
	for _, action := range c.Actions {
		if action.Flag == picked {
			c.action = action
		}
	}
}

func (c *invocation) pickFormat(asked output.Format) error {
	c.env.Format = cmp.Or(asked, output.FormatJava)
	preferred := c.env.Getenv(OutputVariable)
	if asked != "" || preferred == "" || c.env.AsJavaTool || c.NoOutputFlag {
		return nil
	}
	if err := c.env.Format.Set(preferred); err != nil {
		return Misusef("%s is %q, but %w", OutputVariable, preferred, err)
	}
	return nil
}

// strayWord names the flag before the word. It does not quote the word, which may be the rest of a password.
func strayWord(line []string, word string) error {
	place := ""
	for i := 1; i < len(line) && place == ""; i++ {
		if line[i] == word && isFlag(line[i-1]) {
			flag, _, _ := strings.Cut(line[i-1], "=")
			place = " after " + flag
		}
	}
	return Misusef("the command line has a word%s that belongs to no flag; put quotes around a value with spaces", place)
}

// checkNames refuses what the protocol cannot carry, in any flag whose help calls its value a name or an id.
func checkNames(rules *Rules, flag *pflag.Flag) {
	kind, _ := pflag.UnquoteUsage(flag)
	if !slices.Contains([]string{"name", "id"}, kind) {
		return
	}
	for _, value := range valuesOf(flag) {
		rules.Check(utf8.ValidString(value), fmt.Sprintf("--%s is %.100q, which is not UTF-8", flag.Name, value))
		// A name may be a list or a pattern, which is not sent as it is.
		rules.Check(kind != "id" || len(value) <= math.MaxInt16,
			fmt.Sprintf("--%s has %d bytes, and an id may have %d", flag.Name, len(value), math.MaxInt16))
	}
}

func valuesOf(flag *pflag.Flag) []string {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}
