package client

import (
	"context"
	"strconv"
	"sync"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/alterconfigs"
	"github.com/segmentio/kafka-go/protocol/deletegroups"
	"github.com/segmentio/kafka-go/protocol/describeconfigs"
	"github.com/segmentio/kafka-go/protocol/describegroups"
	"github.com/segmentio/kafka-go/protocol/incrementalalterconfigs"
	"github.com/segmentio/kafka-go/protocol/listgroups"
	"github.com/segmentio/kafka-go/protocol/listoffsets"
)

// parts is a request of kafka-go's, split among the brokers that it concerns.
type parts struct {
	requests []protocol.Message
	routes   []Route
	merger   protocol.Merger
}

func (p *parts) add(to Route, request protocol.Message) {
	p.routes = append(p.routes, to)
	p.requests = append(p.requests, request)
}

// split returns no parts for a request that belongs to one broker. It leaves the work to kafka-go where kafka-go is
// right: its Split drops fields of DescribeConfigs, and it sends DeleteGroups and changes to configs to one broker.
func (c *Client) split(ctx context.Context, request protocol.Message) (p parts, err error) {
	switch r := request.(type) {
	case *listgroups.Request:
		return c.splitByBroker(ctx, r)
	case *listoffsets.Request:
		p.requests, p.merger, err = r.Split(protocol.Cluster{})
		for _, part := range p.requests {
			p.routes = append(p.routes, routeOf(part))
		}
	case *describegroups.Request:
		p.requests, p.merger, err = r.Split(protocol.Cluster{})
		for _, group := range r.Groups {
			p.routes = append(p.routes, GroupCoordinator(group))
		}
	case *deletegroups.Request:
		for _, group := range r.GroupIDs {
			p.add(GroupCoordinator(group), &deletegroups.Request{GroupIDs: []string{group}})
		}
		p.merger = appender[*deletegroups.Response](func(all, part *deletegroups.Response) {
			all.Responses = append(all.Responses, part.Responses...)
		})
	case *describeconfigs.Request:
		for i, resource := range r.Resources {
			part := *r
			part.Resources = r.Resources[i : i+1]
			p.add(ownerOf(resource.ResourceType, resource.ResourceName), &part)
		}
		p.merger = new(describeconfigs.Response)
	case *alterconfigs.Request:
		for i, resource := range r.Resources {
			part := *r
			part.Resources = r.Resources[i : i+1]
			p.add(ownerOf(resource.ResourceType, resource.ResourceName), &part)
		}
		p.merger = appender[*alterconfigs.Response](func(all, part *alterconfigs.Response) {
			all.Responses = append(all.Responses, part.Responses...)
		})
	case *incrementalalterconfigs.Request:
		for i, resource := range r.Resources {
			part := *r
			part.Resources = r.Resources[i : i+1]
			p.add(ownerOf(resource.ResourceType, resource.ResourceName), &part)
		}
		p.merger = appender[*incrementalalterconfigs.Response](func(all, part *incrementalalterconfigs.Response) {
			all.Responses = append(all.Responses, part.Responses...)
		})
	}
	return p, err
}

func (c *Client) splitByBroker(ctx context.Context, request *listgroups.Request) (parts, error) {
	metadata, err := c.Metadata(ctx, MetadataQuery{})
	if err != nil {
		return parts{}, err
	}
	p := parts{merger: new(listgroups.Response)}
	for _, broker := range metadata.Brokers {
		alone := protocol.Cluster{Brokers: map[int32]protocol.Broker{broker.ID: {ID: broker.ID}}}
		requests, _, err := request.Split(alone) // Only Split can tell a request which broker it is for.
		if err != nil {
			return parts{}, err
		}
		p.add(BrokerID(broker.ID), requests[0])
	}
	return p, nil
}

// ownerOf is the broker that serves a resource's configs.
func ownerOf(resourceType int8, name string) Route {
	const brokerLogger = 8
	id, err := strconv.ParseInt(name, 10, 32)
	if err == nil && (kafka.ResourceType(resourceType) == kafka.ResourceTypeBroker || resourceType == brokerLogger) {
		return BrokerID(int32(id))
	}
	return AnyBroker()
}

// sendParts sends the parts at once. They are located in turn, so that one look-up serves all that it can.
func (c *Client) sendParts(ctx context.Context, p parts) (protocol.Message, error) {
	results := make([]any, len(p.requests))
	var sending sync.WaitGroup
	for i, request := range p.requests {
		if _, err := c.Locate(ctx, p.routes[i]); err != nil {
			results[i] = err
			continue
		}
		sending.Go(func() {
			reply, err := c.sendRouted(ctx, p.routes[i], request)
			results[i] = reply
			if err != nil {
				results[i] = err
			}
		})
	}
	sending.Wait()
	return p.merger.Merge(p.requests, results)
}

// appender is a Merger that adds the items of each later reply to the first.
type appender[R protocol.Message] func(all, part R)

func (add appender[R]) Merge(_ []protocol.Message, results []any) (protocol.Message, error) {
	for _, result := range results {
		if err, failed := result.(error); failed {
			return nil, err
		}
	}
	all := results[0].(R)
	for _, result := range results[1:] {
		add(all, result.(R))
	}
	return all, nil
}
