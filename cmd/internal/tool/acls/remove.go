package acls

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type removals struct {
	ACLs []change `json:"acls"`
	// Error is there because a filter that fails finds no ACL to carry its failure.
	Error string `json:"error,omitempty"`
}

// remove asks all its questions before it removes anything.
func (o *options) remove(ctx context.Context, a *admin.Admin) (output.Result, error) {
	o.warnOfIgnored(o.env)
	var failures cli.Failures
	var filters []admin.ACLFilter
	answers := bufio.NewReader(o.env.Stdin)
	for _, target := range o.targets() {
		agreed, err := o.ask(ctx, answers, target.question())
		if err != nil {
			return nil, cli.Shown(err)
		}
		if agreed {
			filters = append(filters, target.filters()...)
		} else {
			failures.Add(cli.Shown(fmt.Errorf("the ACLs of %s %q are not removed: the answer was not y",
				target.pattern.Type, target.pattern.Name)))
		}
	}
	if err := o.confirm(ctx, a, filters); err != nil {
		return nil, err
	}

	deleted := a.DeleteACLs(ctx, filters...)
	for _, result := range deleted {
		addOnce(&failures, result.Err)
	}
	removed := func(acl admin.ACL) change { return changeOf(acl, nil, o.env.Done("removed")) }
	return removals{ACLs: output.Map(aclsOf(deleted), removed), Error: output.ErrorText(failures.Err())}, failures.Err()
}

// confirm is the question of a context that protects the cluster, which --force does not answer.
func (o *options) confirm(ctx context.Context, a *admin.Admin, filters []admin.ACLFilter) error {
	if o.env.DryRun || len(filters) == 0 {
		return nil
	}
	// A failure here is left for the removal itself to report.
	found := aclsOf(a.DryRun().DeleteACLs(ctx, filters...))
	what := fmt.Sprintf("remove %d ACL%s", len(found), output.Plural(len(found)))
	return o.cluster.Confirm(ctx, what, output.Map(found, admin.ACL.String)...)
}

func aclsOf(results []admin.DeletedACLs) (acls []admin.ACL) {
	for _, result := range results {
		acls = append(acls, result.ACLs...)
	}
	slices.SortFunc(acls, admin.ACL.Compare)
	return slices.Compact(acls)
}

func (t target) filters() []admin.ACLFilter {
	if len(t.entries) == 0 {
		return []admin.ACLFilter{{ResourcePattern: t.pattern}}
	}
	return output.Map(t.entries, func(entry admin.ACLEntry) admin.ACLFilter {
		return admin.ACLFilter{ResourcePattern: t.pattern, ACLEntry: entry}
	})
}

// question is in Java's words, since scripts wait for them.
func (t target) question() string {
	if len(t.entries) == 0 {
		return "Are you sure you want to delete all ACLs for resource filter `" + javaPattern(t.pattern) + "`? (y/n)"
	}
	return fmt.Sprintf("Are you sure you want to remove ACLs: \n %s from resource filter `%s`? (y/n)",
		javaEntries(t.entries), javaPattern(t.pattern))
}

// ask takes its answer from a pipe too, as Java's tool did before 4.0.
func (o *options) ask(ctx context.Context, answers *bufio.Reader, question string) (agreed bool, err error) {
	if o.force || o.env.DryRun {
		return true, nil
	}
	if o.env.Format == output.FormatJSON {
		o.env.Notice(question)
	} else {
		o.env.Say(question)
	}
	typed := make(chan string, 1)
	go func() {
		line, _ := answers.ReadSlice('\n')
		typed <- string(line)
	}()
	select {
	case <-ctx.Done():
		return false, ctx.Err()
	case line := <-typed:
		if line == "" {
			return false, errors.New("nothing is removed, since the question got no answer; give --force")
		}
		return strings.EqualFold(strings.TrimSpace(line), "y"), nil
	}
}

func (removals) Java(*output.Printer) {}

func (r removals) Table(p *output.Printer) {
	switch {
	case len(r.ACLs) > 0:
		p.Table(changeTable(r.ACLs))
	case r.Error == "":
		p.Println("No ACLs match. An operation, a host and a pattern type match only themselves: All is not Read.")
	}
}
