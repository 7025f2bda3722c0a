package acls

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

const allowEveryoneKey = "allow.everyone.if.no.acl.found"

type verdicts struct {
	Checks []verdict `json:"checks"`
	// Caveats say what else than the ACLs may decide.
	Caveats []string `json:"caveats"`
}

type verdict struct {
	Principal    string                `json:"principal"`
	Operation    admin.ACLOperation    `json:"operation"`
	ResourceType admin.ACLResourceType `json:"resource_type"`
	Name         string                `json:"name"`
	Allowed      bool                  `json:"allowed"`
	Reason       string                `json:"reason"`
	Rule         *rule                 `json:"rule"`
	HostRules    []rule                `json:"host_rules"`
}

func (o *options) checkQuestion(rules *cli.Rules) {
	rules.Required("principal", "operation")
	rules.Excludes("check", "resource-pattern-type")
	rules.Check(!slices.Contains(o.operations, admin.ACLAll), "--check takes operations such as Read, not All")
	_, err := netip.ParseAddr(o.host)
	rules.Check(err == nil || !rules.Has("host"), "--host must be an IP address, which is all that brokers compare")
	rules.Check(slices.Contains([]string{"", "true", "false"}, o.allowEveryone),
		"--allow-everyone-if-no-acl-found must be true or false")
}

func (o *options) checkAccess(ctx context.Context, a *admin.Admin) (output.Result, error) {
	accesses := o.accesses()
	decisions, err := a.CheckAccess(ctx, accesses...)
	if err != nil {
		return nil, cli.Shown(err)
	}
	broker := readAuthorizer(ctx, a)
	result := verdicts{Caveats: broker.caveats()}
	var ending error
	for i, decided := range decisions {
		access := accesses[i]
		v := verdict{
			Principal: access.Principal, Operation: access.Operation, ResourceType: access.Type, Name: access.Name,
			Allowed: decided.Allowed, HostRules: output.Map(decided.HostRules, ruleOf),
		}
		if decided.Unprotected {
			v.Allowed, err = broker.allowsEveryone(o.allowEveryone)
		}
		if err != nil {
			return nil, cli.Shown(fmt.Errorf("for %s %q, where there is no ACL, %w", access.Type, access.Name, err))
		}
		v.explain(decided)
		if !v.Allowed {
			ending = cli.CheckFailed
		}
		result.Checks = append(result.Checks, v)
	}
	return result, ending
}

func (o *options) accesses() (accesses []admin.Access) {
	host, _ := netip.ParseAddr(o.host)
	for _, principal := range o.principals {
		for _, pattern := range o.patterns() {
			for _, operation := range o.operations {
				accesses = append(accesses, admin.Access{
					Principal: principal, Host: host, Operation: operation, Type: pattern.Type, Name: pattern.Name,
				})
			}
		}
	}
	return accesses
}

func (v *verdict) explain(decided admin.Verdict) {
	switch {
	case decided.Unprotected && v.Allowed:
		v.Reason = "there is no ACL, and " + allowEveryoneKey + " is true"
	case decided.Rule == nil:
		v.Reason = "no ACL allows it"
	default:
		v.Rule = new(ruleOf(*decided.Rule))
		v.Reason = "by the ACL: " + decided.Rule.String()
	}
	if len(decided.HostRules) > 0 {
		v.Reason += "; but give --host, since there is also: " + output.Join(decided.HostRules, ", ")
	}
}

func (v verdict) word() string {
	if v.Allowed {
		return "ALLOWED"
	}
	return "DENIED"
}

func (v verdict) resource() string { return strings.ToLower(string(v.ResourceType)) + " " + v.Name }

func (r verdicts) Java(p *output.Printer) {
	for _, v := range r.Checks {
		p.Println(output.Harmless(fmt.Sprintf("%s %s %s on %s", v.word(), v.Principal, v.Operation, v.resource())))
		p.Println("  " + output.Harmless(v.Reason))
	}
	r.showCaveats(p)
}

func (r verdicts) Table(p *output.Printer) {
	table := output.NewTable("Principal", "Operation", "Resource", "Verdict", "Why")
	for _, v := range r.Checks {
		table.Add(v.Principal, string(v.Operation), v.resource(), v.word(), v.Reason)
	}
	p.Table(table)
	r.showCaveats(p)
}

func (r verdicts) showCaveats(p *output.Printer) {
	anyDenied := slices.ContainsFunc(r.Checks, func(v verdict) bool { return !v.Allowed })
	for _, caveat := range r.Caveats {
		if anyDenied || caveat != superUsersCaveat {
			p.Println(output.Harmless(caveat))
		}
	}
}
