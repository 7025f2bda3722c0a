package sandbox

import (
	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// kfake would store ACLs and quotas that nothing enforces. The sandbox answers for ACLs as a broker without an
// authorizer does. It has no quotas to describe, and refuses new ones.

func noAuthorizer() (code int16, message *string) {
	return codeAndMessage(refusal(kafka.SecurityDisabled, "The sandbox has no authorizer, and so no ACLs."))
}

func refuseDescribeACLs(reply *kmsg.DescribeACLsResponse) {
	reply.ErrorCode, reply.ErrorMessage = noAuthorizer()
}

func refuseCreateACLs(request *kmsg.CreateACLsRequest) func(*kmsg.CreateACLsResponse) {
	results := make([]kmsg.CreateACLsResponseResult, len(request.Creations))
	for i := range results {
		results[i].ErrorCode, results[i].ErrorMessage = noAuthorizer()
	}
	request.Creations = nil
	return func(reply *kmsg.CreateACLsResponse) { reply.Results = results }
}

func refuseDeleteACLs(reply *kmsg.DeleteACLsResponse) {
	for i := range reply.Results {
		reply.Results[i].ErrorCode, reply.Results[i].ErrorMessage = noAuthorizer()
	}
}

func refuseQuotas(request *kmsg.AlterClientQuotasRequest) func(*kmsg.AlterClientQuotasResponse) {
	results := make([]kmsg.AlterClientQuotasResponseEntry, len(request.Entries))
	for i, entry := range request.Entries {
		for _, part := range entry.Entity {
			results[i].Entity = append(results[i].Entity, kmsg.AlterClientQuotasResponseEntryEntity(part))
		}
		results[i].ErrorCode, results[i].ErrorMessage = codeAndMessage(
			refusal(kafka.InvalidRequest, "The sandbox throttles nobody, and so takes no quotas."))
	}
	request.Entries = nil
	return func(reply *kmsg.AlterClientQuotasResponse) { reply.Entries = results }
}
