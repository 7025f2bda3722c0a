package admin

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
)

// Access is something that a principal might do.
type Access struct {
	Principal string
	// Host is the principal's address. Without one, ACLs for particular hosts do not count.
	Host      netip.Addr
	Operation ACLOperation
	Type      ACLResourceType
	Name      string
}

// Verdict is what the ACLs say of an [Access]. It does not hold for a broker's super.users, who may do everything.
type Verdict struct {
	Allowed bool
	// Rule is the ACL that decides. It is nil if none applies, which denies.
	Rule *ACL
	// Unprotected is true if the resource has no ACL for anyone. Brokers with allow.everyone.if.no.acl.found=true
	// then allow what the Verdict denies.
	Unprotected bool
	// HostRules would turn the verdict around for their hosts. There are none if the Access has a Host.
	HostRules []ACL
}

// CheckAccess returns a verdict for each access, in their order. It decides as Kafka's own authorizers do: a denial
// wins over any grant, and a grant of Read, Write, Delete or Alter implies Describe, as one of AlterConfigs implies
// DescribeConfigs. Create on the cluster allows creating any topic.
func (a *Admin) CheckAccess(ctx context.Context, accesses ...Access) ([]Verdict, error) {
	for _, access := range accesses {
		if !slices.Contains(access.Type.Operations(), access.Operation) || access.Name == "" {
			message := fmt.Sprintf("brokers do not check %s on %s %q", access.Operation, access.Type, access.Name)
			return nil, &client.Error{Code: kafka.InvalidRequest, Message: message}
		}
	}
	acls, err := a.DescribeACLs(ctx, ACLFilter{})
	if err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(accesses))
	for i, access := range accesses {
		verdicts[i] = access.decide(acls)
		if !verdicts[i].Allowed && access.Type == ACLTopic && access.Operation == ACLCreate {
			access.Type = ACLCluster
			access.Name = ACLClusterName
			verdicts[i] = verdicts[i].or(access.decide(acls))
		}
	}
	return verdicts, nil
}

// or combines a denial with the verdict on another way to the same end.
func (v Verdict) or(other Verdict) Verdict {
	if other.Allowed {
		return other
	}
	v.Unprotected = v.Unprotected || other.Unprotected
	v.HostRules = append(v.HostRules, other.HostRules...)
	return v
}

func (access Access) decide(all []ACL) Verdict {
	resource := ResourcePattern{Type: access.Type, Name: access.Name, PatternType: ACLMatch}
	acls := ACLFilter{ResourcePattern: resource}.among(all)
	verdict := Verdict{Unprotected: len(acls) == 0}
	var forOtherHosts []ACL
	for _, acl := range acls {
		switch {
		case acl.Principal != access.Principal && acl.Principal != "User:*", !acl.governs(access.Operation):
		case !acl.coversHost(access.Host):
			forOtherHosts = append(forOtherHosts, acl)
		case verdict.Rule == nil || verdict.Allowed && acl.Permission == ACLDeny:
			verdict.Rule = &acl
			verdict.Allowed = acl.Permission == ACLAllow
		}
	}
	isDeniedByRule := verdict.Rule != nil && !verdict.Allowed
	if !access.Host.IsValid() && !isDeniedByRule {
		agrees := func(acl ACL) bool { return (acl.Permission == ACLAllow) == verdict.Allowed }
		verdict.HostRules = slices.DeleteFunc(forOtherHosts, agrees)
	}
	return verdict
}

func (e ACLEntry) governs(operation ACLOperation) bool {
	switch {
	case e.Operation == ACLAll || e.Operation == operation:
		return true
	case e.Permission != ACLAllow:
		return false
	case operation == ACLDescribe:
		return slices.Contains([]ACLOperation{ACLRead, ACLWrite, ACLDelete, ACLAlter}, e.Operation)
	default:
		return operation == ACLDescribeConfigs && e.Operation == ACLAlterConfigs
	}
}

// coversHost compares text, as brokers do, so an IPv6 address in an ACL counts only as Java writes it.
func (e ACLEntry) coversHost(host netip.Addr) bool {
	if e.Host == "*" {
		return true
	}
	host = host.Unmap()
	if hosts, err := netip.ParsePrefix(e.Host); err == nil {
		return hosts.Contains(host)
	}
	if !host.Is6() {
		return host.IsValid() && e.Host == host.String()
	}
	groups := strings.Split(host.StringExpanded(), ":")
	for i, group := range groups {
		groups[i] = strings.TrimLeft(group[:3], "0") + group[3:]
	}
	return e.Host == strings.Join(groups, ":")
}
