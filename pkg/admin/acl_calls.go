package admin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/createacls"
	"github.com/segmentio/kafka-go/protocol/describeacls"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// DescribeACLs returns the ACLs that the filter finds, sorted. On a cluster without an authorizer, the error of this
// and the other ACL calls is a kafka.SecurityDisabled.
func (a *Admin) DescribeACLs(ctx context.Context, filter ACLFilter) ([]ACL, error) {
	if err := filter.validate(); err != nil {
		return nil, err
	}
	acls, err := retried(ctx, a, func(ctx context.Context) ([]ACL, error) {
		return a.askACLs(ctx, client.AnyBroker(), filter)
	})
	slices.SortFunc(acls, ACL.Compare)
	return slices.Compact(acls), err
}

func (a *Admin) askACLs(ctx context.Context, to client.Route, filter ACLFilter) (acls []ACL, err error) {
	codes := codesOf(ACL(filter))
	request := &describeacls.Request{Filter: describeacls.ACLFilter{
		ResourceTypeFilter: codes.resourceType, ResourceNameFilter: filter.Name,
		ResourcePatternTypeFilter: codes.patternType, PrincipalFilter: filter.Principal, HostFilter: filter.Host,
		Operation: codes.operation, PermissionType: codes.permission,
	}}
	reply, err := wire.Call[*describeacls.Response](ctx, a.transport(), to, request)
	if err != nil {
		return nil, err
	}
	for _, resource := range reply.Resources {
		for _, entry := range resource.ACLs {
			codes := aclCodes{
				resourceType: resource.ResourceType, patternType: resource.PatternType,
				operation: entry.Operation, permission: entry.PermissionType,
			}
			acls = append(acls, codes.acl(resource.ResourceName, entry.Principal, entry.Host))
		}
	}
	return acls, aclError(reply.ErrorCode, reply.ErrorMessage, ACLDescribe)
}

// aclError replaces the message of a denial, in which a broker repeats the whole request.
func aclError(code int16, message string, needed ACLOperation) error {
	if kafka.Error(code) == kafka.ClusterAuthorizationFailed {
		message = fmt.Sprintf("the ACLs do not allow this user %s on the cluster", needed)
	}
	return client.ErrorFor(code, message)
}

// validate spares the caller a broker's answer to an unknown code, which is to hang up.
func (f ACLFilter) validate() error {
	if codesOf(ACL(f)).lowest() == 0 {
		return invalidACL(ACL(f), "its resource type, pattern type, operation or permission is unknown")
	}
	return nil
}

func (acl ACL) validate() error {
	kind, name, _ := strings.Cut(acl.Principal, ":")
	switch {
	case codesOf(acl).lowest() < firstSpecific || acl.PatternType == ACLMatch:
		return invalidACL(acl, "it needs a resource type, a literal or prefixed pattern, an operation and a permission")
	case acl.Name == "" || acl.Host == "":
		return invalidACL(acl, "it needs a resource name and a host, either of which may be *")
	case kind == "" || name == "":
		return invalidACL(acl, "its principal must have a type and a name, as in User:alice")
	case acl.Type == ACLCluster && acl.Name != ACLClusterName:
		return invalidACL(acl, "the cluster's name is "+ACLClusterName)
	}
	return cmp.Or(wire.CheckString("an ACL's name", acl.Name), wire.CheckString("a principal", acl.Principal),
		wire.CheckString("a host", acl.Host))
}

func invalidACL(acl ACL, reason string) error {
	return &client.Error{Code: kafka.InvalidRequest, Message: fmt.Sprintf("%.200q: %s", acl, reason)}
}

// CreateACLs adds all the ACLs that it can, and waits briefly until the brokers enforce them. One that is there
// already counts as added. It returns the failures.
func (a *Admin) CreateACLs(ctx context.Context, acls ...ACL) map[ACL]error {
	failed := map[ACL]error{}
	var valid []ACL
	for _, acl := range slices.Compact(slices.SortedFunc(slices.Values(acls), ACL.Compare)) {
		if err := acl.validate(); err != nil {
			failed[acl] = err
		} else {
			valid = append(valid, acl)
		}
	}
	if a.dryRun && len(valid) > 0 {
		if err := a.mayChangeACLs(ctx, ACLFilter(valid[0])); err != nil {
			maps.Copy(failed, sameError(valid, err))
		}
		return failed
	}
	var created []ACL
	for batch := range slices.Chunk(valid, changesPerRequest) {
		for acl, outcome := range each.Retry(ctx, a.client, batch, a.askCreateACLs) {
			if outcome.Err != nil {
				failed[acl] = failureOf(outcome)
			} else {
				created = append(created, acl)
			}
		}
	}
	a.awaitACLs(ctx, created, len(created))
	return failed
}

// mayChangeACLs describes some ACLs to learn whether the cluster has an authorizer.
func (a *Admin) mayChangeACLs(ctx context.Context, some ACLFilter) error {
	if err := a.mayOnCluster(ctx, kmsg.ACLOperationAlter); err != nil {
		return err
	}
	_, err := a.DescribeACLs(ctx, some)
	return err
}

func (a *Admin) askCreateACLs(ctx context.Context, acls []ACL, report each.Report[ACL, done]) error {
	request := &createacls.Request{}
	for _, acl := range acls {
		codes := codesOf(acl)
		request.Creations = append(request.Creations, createacls.RequestACLs{
			ResourceType: codes.resourceType, ResourceName: acl.Name, ResourcePatternType: codes.patternType,
			Principal: acl.Principal, Host: acl.Host, Operation: codes.operation, PermissionType: codes.permission,
		})
	}
	reply, err := wire.Call[*createacls.Response](ctx, a.transport(), client.AnyBroker(), request)
	if err != nil || len(reply.Results) != len(acls) {
		return cmp.Or(err, wire.ErrMalformed)
	}
	for i, result := range reply.Results {
		report(acls[i], done{}, aclError(result.ErrorCode, result.ErrorMessage, ACLAlter))
	}
	return nil
}

// awaitACLs waits until every broker has that many of the ACLs, which is all or none.
func (a *Admin) awaitACLs(ctx context.Context, acls []ACL, wanted int) {
	if len(acls) == 0 || a.dryRun {
		return
	}
	changed := map[ACL]bool{}
	for _, acl := range acls {
		changed[acl] = true
	}
	filter := commonFilter(acls)
	a.awaitEveryBroker(ctx, func(ctx context.Context, broker client.Route) (lags bool) {
		shown, err := a.askACLs(ctx, broker, filter)
		shown = slices.DeleteFunc(shown, func(acl ACL) bool { return !changed[acl] })
		return err == nil && len(shown) != wanted
	})
}
