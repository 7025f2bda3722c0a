package admin

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/deleteacls"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// DeletedACLs is what one filter has deleted. With an error, that may be only some of what it finds.
type DeletedACLs struct {
	Filter ACLFilter
	ACLs   []ACL // sorted
	Err    error
}

// DeleteACLs deletes the ACLs that the filters find, and waits briefly until the brokers have dropped them. It returns
// a result for each filter, in their order. A filter whose fields are all empty is refused.
func (a *Admin) DeleteACLs(ctx context.Context, filters ...ACLFilter) []DeletedACLs {
	outcomes := map[ACLFilter]each.Outcome[[]ACL]{}
	var valid []ACLFilter
	for _, filter := range filters {
		err := filter.validate()
		if filter == (ACLFilter{}) {
			err = &client.Error{Code: kafka.InvalidRequest, Message: "an empty filter would delete every ACL"}
		}
		if _, seen := outcomes[filter]; !seen && err == nil {
			valid = append(valid, filter)
		}
		outcomes[filter] = each.Outcome[[]ACL]{Err: err}
	}
	for batch := range slices.Chunk(valid, changesPerRequest) {
		if a.dryRun {
			maps.Copy(outcomes, a.checkDeleteACLs(ctx, batch))
		} else {
			maps.Copy(outcomes, each.Retry(ctx, a.client, batch, a.askDeleteACLs))
		}
	}

	results := make([]DeletedACLs, len(filters))
	var deleted []ACL
	for i, filter := range filters {
		outcome := outcomes[filter]
		slices.SortFunc(outcome.Value, ACL.Compare)
		err := failureOf(each.Outcome[done]{Err: outcome.Err, Unanswered: outcome.Unanswered})
		results[i] = DeletedACLs{Filter: filter, ACLs: outcome.Value, Err: err}
		deleted = append(deleted, outcome.Value...)
	}
	a.awaitACLs(ctx, deleted, 0)
	return results
}

// checkDeleteACLs asks once for all filters, since a request describes only one.
func (a *Admin) checkDeleteACLs(ctx context.Context, filters []ACLFilter) map[ACLFilter]each.Outcome[[]ACL] {
	var acls []ACL
	err := a.mayOnCluster(ctx, kmsg.ACLOperationAlter)
	if err == nil {
		acls, err = a.DescribeACLs(ctx, commonFilter(filters))
	}
	outcomes := make(map[ACLFilter]each.Outcome[[]ACL], len(filters))
	for _, filter := range filters {
		outcomes[filter] = each.Outcome[[]ACL]{Value: filter.among(acls), Err: err}
	}
	return outcomes
}

func (a *Admin) askDeleteACLs(ctx context.Context, filters []ACLFilter, report each.Report[ACLFilter, []ACL]) error {
	request := &deleteacls.Request{}
	for _, filter := range filters {
		request.Filters = append(request.Filters, filter.onWire())
	}
	reply, err := wire.Call[*deleteacls.Response](ctx, a.transport(), client.AnyBroker(), request)
	if err != nil || len(reply.FilterResults) != len(filters) {
		return cmp.Or(err, wire.ErrMalformed)
	}
	for i, result := range reply.FilterResults {
		var deleted []ACL
		err := aclError(result.ErrorCode, result.ErrorMessage, ACLAlter)
		for _, match := range result.MatchingACLs {
			if match.ErrorCode != 0 {
				err = aclError(match.ErrorCode, match.ErrorMessage, ACLAlter)
				continue
			}
			codes := aclCodes{
				resourceType: match.ResourceType, patternType: match.ResourcePatternType,
				operation: match.Operation, permission: match.PermissionType,
			}
			deleted = append(deleted, codes.acl(match.ResourceName, match.Principal, match.Host))
		}
		report(filters[i], deleted, err)
	}
	return nil
}
func (f ACLFilter) onWire() deleteacls.RequestFilter {
	codes := codesOf(ACL(f))
	return deleteacls.RequestFilter{
		ResourceTypeFilter: codes.resourceType, ResourceNameFilter: f.Name, ResourcePatternTypeFilter: codes.patternType,
		PrincipalFilter: f.Principal, HostFilter: f.Host, Operation: codes.operation, PermissionType: codes.permission,
	}
}
