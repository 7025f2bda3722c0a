package apply

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/internal/ops/declared"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (p *Plan) compareACLs(ctx context.Context, a *admin.Admin, state declared.State) error {
	if len(state.ACLs) == 0 && p.options.Prune.ACLs.IsEmpty() {
		return nil
	}
	current, err := a.DescribeACLs(ctx, admin.ACLFilter{})
	if err != nil {
		return fmt.Errorf("reading the ACLs: %w", err)
	}
	isDeclared := map[admin.ACL]bool{}
	for _, acl := range slices.SortedFunc(slices.Values(state.ACLs), compareDeclared) {
		isDeclared[acl.ACL] = true
		if _, exists := slices.BinarySearchFunc(current, acl.ACL, admin.ACL.Compare); exists {
			continue
		}
		change := &Change{Action: Create, Kind: ACL, Name: acl.String(), At: acl.At}
		if acl.Permission == admin.ACLDeny {
			change.Risk = "takes access away"
		}
		add(p, &p.newACLs, acl.ACL, change)
	}

	inScope, err := p.options.Prune.acls(current)
	for _, acl := range inScope {
		if isDeclared[acl] {
			continue
		}
		change := &Change{Action: Delete, Kind: ACL, Name: acl.String(), Risk: "takes access away"}
		if acl.Permission == admin.ACLDeny {
			change.Risk = "lifts a denial"
		}
		if acl.Name == "" || acl.Principal == "" || acl.Host == "" { // As a filter it would find others too.
			p.refusals = append(p.refusals, fmt.Errorf("the ACL %q has an empty field, and cannot be pruned alone", acl))
		}
		add(p, &p.oldACLs, acl, change)
	}
	return err
}

func compareDeclared(a, b declared.ACL) int { return a.Compare(b.ACL) }

func (p *Plan) compareQuotas(ctx context.Context, a *admin.Admin, state declared.State) error {
	if len(state.Quotas) == 0 && p.options.Prune.Quotas.IsEmpty() {
		return nil
	}
	current, err := a.ListQuotas(ctx)
	if err != nil {
		return fmt.Errorf("reading the quotas: %w", err)
	}
	undeclared := map[string]map[string]float64{}
	for _, quota := range current {
		undeclared[declared.EntityName(quota.Entity)] = quota.Limits
	}
	for _, quota := range state.Quotas {
		name := declared.EntityName(quota.Entity)
		p.compareLimits(quota, undeclared[name])
		delete(undeclared, name)
	}

	inScope, err := p.options.Prune.quotas(current)
	for _, quota := range inScope {
		name := declared.EntityName(quota.Entity)
		if len(undeclared[name]) > 0 {
			request := admin.QuotaChange{Entity: quota.Entity, Remove: slices.Sorted(maps.Keys(quota.Limits))}
			add(p, &p.oldQuotas, request, &Change{Action: Delete, Kind: Quota, Name: name, Detail: listLimits(quota.Limits)})
		}
	}
	return err
}

func (p *Plan) compareLimits(quota declared.Quota, current map[string]float64) {
	name := declared.EntityName(quota.Entity)
	request := admin.QuotaChange{Entity: quota.Entity, Set: quota.Limits}
	if len(current) == 0 && len(quota.Limits) > 0 {
		add(p, &p.quotas, request,
			&Change{Action: Create, Kind: Quota, Name: name, Detail: listLimits(quota.Limits), At: quota.At})
		return
	}

	keys := slices.AppendSeq(slices.Collect(maps.Keys(current)), maps.Keys(quota.Limits))
	slices.Sort(keys)
	var changes []*Change
	for _, key := range slices.Compact(keys) {
		from, has := current[key]
		to, wants := quota.Limits[key]
		if has == wants && from == to {
			continue
		}
		change := &Change{Action: Update, Kind: Quota, Name: name, Field: key, At: quota.At}
		if has {
			change.From = new(declared.FormatLimit(from))
		}
		if wants {
			change.To = new(declared.FormatLimit(to))
		} else {
			request.Remove = append(request.Remove, key)
		}
		changes = append(changes, change)
	}
	add(p, &p.quotas, request, changes...)
}

func listLimits(limits map[string]float64) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(limits)) {
		parts = append(parts, key+" "+declared.Brief(key, declared.FormatLimit(limits[key])))
	}
	return strings.Join(parts, ", ")
}
