// Package schemas is kgo schemas, which works with a schema registry.
package schemas

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/schema/codec"
	"github.com/kgo-cli/kgo/internal/schema/registry"
	"github.com/kgo-cli/kgo/internal/suggest"
)

type options struct {
	env      *cli.Env
	registry connect.Registry
	client   *registry.Client

	subject    string
	version    int // 0 if none is given
	id         int
	schemaOnly bool
	permanent  bool
	level      string // empty if it is only to be shown

	file       string
	format     codec.Format
	references []codec.Reference
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env, registry: connect.Registry{Env: env}}
	command := cli.Command{
		Use:   "schemas --list|--describe|--register|--check|--delete|--compatibility",
		Short: "List, describe, register, check and delete the schemas of a schema registry",
		Example: `  kgo schemas --list --registry http://localhost:8081
  kgo schemas --describe --subject orders-value
  kgo schemas --check --subject orders-value --file order.avsc
  kgo schemas --register --subject orders-value --file order.avsc
  kgo schemas --compatibility FULL --subject orders-value`,
		Flags: o.addFlags,
		Rules: o.check,
		Actions: []cli.Action{
			{Flag: "list", Help: "print the names of subjects", ReadOnly: true, Run: o.with(o.list)},
			{Flag: "describe", Help: "print a schema, by --subject or --id", ReadOnly: true, Run: o.with(o.describe)},
			{Flag: "register", Help: "add --file to --subject", DryRun: cli.Validate, Run: o.with(o.register)},
			{Flag: "check", Help: "exit with 3 unless --subject would take --file", ReadOnly: true, Run: o.with(o.checkFile)},
			{
				Flag: "delete", Help: "delete --subject, or one --version of it",
				DryRun: cli.Validate, Destructive: true, Run: o.with(o.delete),
			},
			{Flag: "compatibility", DryRun: cli.Validate, Run: o.with(o.compatibility)},
		},
		FailureDocument: true,
	}.Build(env)
	// These fail only for an unknown flag.
	_ = command.RegisterFlagCompletionFunc("subject", o.completeSubjects)
	_ = command.RegisterFlagCompletionFunc("context", connect.CompleteContexts(env))
	return command
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.level, "compatibility", "",
		"print the compatibility `level` of --subject, or else of the registry; set it if one is given")
	cli.OptionalValue(flags, "compatibility")
	flags.StringVar(&o.subject, "subject", "", "`name` of the subject, such as orders-value for the topic orders")
	flags.Func("version", "`number` of one of the subject's versions, or latest", func(text string) (err error) {
		o.version, err = parseVersion(text)
		return err
	})
	flags.IntVar(&o.id, "id", 0, "`number` of the schema to describe, as records have it")
	flags.BoolVar(&o.schemaOnly, "schema-only", false, "with --describe, print nothing but the schema's text")
	flags.StringVar(&o.file, "file", "", "`file` with a schema; the files that it refers to are registered with it")
	flags.Func("schema-type", "`format` of the file: avro, protobuf or json (default: by its name or text)", o.setFormat)
	flags.Func("reference", "a registered schema that the file refers to, as `NAME=SUBJECT[:VERSION]`; may be repeated",
		o.addReference)
	cli.Repeatable(flags, "reference")
	flags.BoolVar(&o.permanent, "permanent", false, "delete for good, so that its records can no longer be decoded")
	o.registry.AddOwnFlags(flags)
}

func parseVersion(text string) (int, error) {
	if strings.EqualFold(text, "latest") {
		return registry.Latest, nil
	}
	version, err := strconv.ParseUint(text, 10, 31)
	if err != nil || version == 0 {
		return 0, errors.New("a version is a number from 1 on, or latest")
	}
	return int(version), nil
}

func (o *options) setFormat(text string) error {
	o.format = codec.Format(strings.ToUpper(text))
	if !slices.Contains([]codec.Format{codec.Avro, codec.Protobuf, codec.JSONSchema}, o.format) {
		return errors.New("must be avro, protobuf or json")
	}
	return nil
}

func (o *options) addReference(text string) error {
	reference := codec.Reference{Version: registry.Latest}
	reference.Name, reference.Subject, _ = strings.Cut(text, "=")
	if colon := strings.LastIndexByte(reference.Subject, ':'); colon > 0 { // A subject in a context has colons too.
		if version, err := parseVersion(reference.Subject[colon+1:]); err == nil {
			reference.Subject = reference.Subject[:colon]
			reference.Version = version
		}
	}
	if reference.Name == "" || reference.Subject == "" {
		return errors.New("must be NAME=SUBJECT or NAME=SUBJECT:VERSION")
	}
	o.references = append(o.references, reference)
	return nil
}

func (o *options) check(rules *cli.Rules) {
	for _, action := range []string{"register", "check"} {
		rules.Needs(action, "subject")
		rules.Needs(action, "file")
	}
	rules.Needs("delete", "subject")
	rules.Needs("describe", "subject", "id")
	rules.Excludes("id", "subject", "version")
	rules.Excludes("list", "subject")
	rules.Only("describe", "id", "schema-only")
	rules.Only("file", "schema-type", "reference")
	rules.Only("delete", "permanent")
	rules.Needs("file", "register", "check")
	rules.Needs("version", "describe", "check", "delete")
	// An unset variable in a script must not turn a subject's change into the whole registry's.
	rules.Check(!rules.Has("subject") || strings.Trim(o.subject, ".") != "", "--subject needs a name")
	rules.Check(o.id >= 0, "--id must not be negative")
	if o.schemaOnly {
		rules.AsJava("--schema-only cannot be used with --output")
	}

	if o.level == cli.NoValue {
		o.level = ""
		rules.Check(!rules.Has("dry-run"), "--dry-run needs a level after --compatibility")
	} else if rules.Has("compatibility") {
		o.level = strings.ReplaceAll(strings.ToUpper(o.level), "-", "_")
		rules.Check(slices.Contains(registry.Levels(), o.level),
			"--compatibility takes one of "+strings.Join(registry.Levels(), ", "))
	}
}

type action = func(context.Context) (output.Result, error)

// with gives an action its client.
func (o *options) with(act action) action {
	return func(ctx context.Context) (result output.Result, err error) {
		o.client, err = o.registry.Client()
		if err != nil {
			return nil, err
		}
		defer o.client.Close()
		result, err = act(ctx)
		if errors.Is(err, registry.ErrNotFound) && o.subject != "" {
			subjects, _ := o.client.Subjects(ctx) // The hint is not worth another error.
			err = fmt.Errorf("%w%s", err, suggest.Hint(o.subject, subjects))
		}
		return result, err
	}
}

// completeSubjects offers nothing if the registry does not answer at once, since someone is waiting at a prompt.
func (o *options) completeSubjects(
	command *cobra.Command, _ []string, typed string,
) (subjects []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(command.Context(), time.Second)
	defer cancel()
	if client, err := o.registry.Client(); err == nil {
		defer client.Close()
		subjects, _ = client.Subjects(ctx)
	}
	isOneWord := regexp.MustCompile(`\A[\pL\d._:/@+=,-]+\z`).MatchString
	isOther := func(name string) bool { return !strings.HasPrefix(name, typed) || !isOneWord(name) }
	return slices.DeleteFunc(subjects, isOther), cobra.ShellCompDirectiveNoFileComp
}
