package kafkatest

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// ActAsControllers makes the brokers look like KRaft controllers to new connections, with the given one active.
func (p *Proxy) ActAsControllers(active int32) {
	p.Inject(Fault{Key: AnyKey, When: asksWhoAnswers, Do: func(e *Exchange) {
		if request, ok := e.Request.(*kmsg.DescribeClusterRequest); ok {
			const brokerEndpoints = 1
			request.EndpointType = brokerEndpoints
			e.whole = new(kmsg.RequestFormatter).AppendRequest(nil, request, e.id)
		}
		reply := e.Forward()
		switch reply := reply.(type) {
		case nil:
			return
		case *kmsg.DescribeClusterResponse:
			reply.ControllerID = active
		case *kmsg.ApiVersionsResponse:
			reply.ApiKeys = slices.DeleteFunc(reply.ApiKeys, func(api kmsg.ApiVersionsResponseApiKey) bool {
				return api.ApiKey == kmsg.Metadata.Int16()
			})
			reply.ApiKeys = append(reply.ApiKeys, kmsg.ApiVersionsResponseApiKey{ApiKey: kmsg.Vote.Int16()})
		}
		e.Reply(reply)
	}})
}

func asksWhoAnswers(request kmsg.Request) bool {
	return request.Key() == kmsg.ApiVersions.Int16() || request.Key() == kmsg.DescribeCluster.Int16()
}
