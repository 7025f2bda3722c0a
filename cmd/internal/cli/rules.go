package cli

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/output"
)

// Rules checks which flags may go together, and keeps the first breach.
type Rules struct {
	flags  *pflag.FlagSet
	args   []string
	format output.Format // empty unless one is asked for
	err    error
}

// NewRules checks flags that were parsed from something other than the command line, such as a file.
func NewRules(flags *pflag.FlagSet) *Rules { return &Rules{flags: flags} }

// Err is a usage error, or nil.
func (r *Rules) Err() error { return r.err }

// Args returns the words that belong to no flag.
func (r *Rules) Args() []string { return r.args }

// AsJava is for flags that shape the Java tool's text. It overrides the default format, and records message as a
// breach if --output asks for another.
func (r *Rules) AsJava(message string) {
	r.Check(r.format == "" || r.format == output.FormatJava, message)
	r.format = output.FormatJava
}

// Given returns those of the named flags that are on the command line. A switch set to false is not.
func (r *Rules) Given(names ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		flag := r.flags.Lookup(name)
		return !flag.Changed || flag.Value.Type() == "bool" && flag.Value.String() == "false"
	})
}

// Has reports whether any of the named flags is given.
func (r *Rules) Has(names ...string) bool { return len(r.Given(names...)) > 0 }

// Value is a flag's value as text.
func (r *Rules) Value(name string) string { return r.flags.Lookup(name).Value.String() }

// Check records message as a breach unless ok.
func (r *Rules) Check(ok bool, message string) {
	if !ok && r.err == nil {
		r.err = Misuse(message)
	}
}

// Refuse records err, unless it is nil, as a breach by the subject, which may be empty.
func (r *Rules) Refuse(subject string, err error) {
	if err != nil {
		r.Check(false, strings.TrimPrefix(subject+": ", ": ")+err.Error())
	}
}

// Set gives a flag the value of a word that stands for it.
func (r *Rules) Set(name, value string) {
	r.Check(!r.Has(name), "--"+name+" is given more than once")
	r.Refuse("", r.flags.Set(name, value))
}

// Required wants all of the named flags.
func (r *Rules) Required(names ...string) {
	for _, name := range names {
		r.Check(r.Has(name), "--"+name+" is required")
	}
}

// ExactlyOne wants one of the named flags, and returns it.
func (r *Rules) ExactlyOne(names ...string) string {
	given := r.Given(names...)
	r.Check(len(given) == 1, "give exactly one of "+list(names, "and"))
	return strings.Join(given, ",")
}

// AtMostOne allows no two of the named flags, and returns the one given.
func (r *Rules) AtMostOne(names ...string) string {
	given := r.Given(names...)
	r.Check(len(given) <= 1, list(given, "and")+" cannot be used together")
	return strings.Join(given, ",")
}

// Needs allows a flag only beside at least one of others.
func (r *Rules) Needs(name string, others ...string) {
	r.Check(!r.Has(name) || r.Has(others...), "--"+name+" needs "+list(others, "or"))
}

// Only allows each of the named flags only beside action.
func (r *Rules) Only(action string, names ...string) {
	for _, name := range names {
		r.Needs(name, action)
	}
}

// Excludes allows a flag beside none of others.
func (r *Rules) Excludes(name string, others ...string) {
	r.Check(!r.Has(name) || !r.Has(others...), "--"+name+" cannot be used with "+list(r.Given(others...), "or"))
}

func list(names []string, conjunction string) string {
	if last := len(names) - 1; last > 0 {
		return "--" + strings.Join(names[:last], ", --") + " " + conjunction + " --" + names[last]
	}
	return "--" + strings.Join(names, "")
}
