package wire

import (
	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// API is one row of the table of messages.
type API struct {
	Source Source
	// Reason says why kafka-go's message will not do. It is empty if kafka-go is the source.
	Reason         string
	Oldest, Newest int16
	Route          Route
	// OnControllers is true if a KRaft controller's listener serves the request to clients (KIP-919).
	OnControllers bool
	Effect        Effect

	releases []release // by rising version
}

// Source says whose code encodes a message.
type Source int8

// The zero Source marks an API key that has no row.
const (
	FromKafkaGo Source = iota + 1
	FromKmsg
	ByHand
)

// Route says which broker serves a request.
type Route int8

// The routes.
const (
	AnyBroker Route = iota
	Controller
	Leader
	GroupCoordinator
	TransactionCoordinator
	// NamedBroker is for requests that each broker answers about itself alone.
	NamedBroker
)

// Effect says when a request changes the cluster. [Changes] applies it to a request's content.
type Effect int8

// The effects.
const (
	Never Effect = iota
	Always
	// UnlessValidating is for requests with a ValidateOnly field.
	UnlessValidating
	// IfCreatingTopics is for Metadata, which may create the topics that it names.
	IfCreatingTopics
)

// release is the first release of Kafka to serve a version. Versions that 2.4 has are not listed.
type release struct {
	version int16
	name    string
}

// Lookup returns the row of an API key.
func Lookup(key protocol.ApiKey) (api API, listed bool) {
	if key < 0 || int(key) >= len(apis) {
		return API{}, false
	}
	return apis[key], apis[key].Source != 0
}

// Versions is the range in an API's row.
func Versions(key protocol.ApiKey) (oldest, newest int16) {
	api, _ := Lookup(key)
	return api.Oldest, api.Newest
}

// Name is the name of an API. kafka-go knows only the older ones.
func Name(key protocol.ApiKey) string { return kmsg.NameForKey(int16(key)) }

// FirstRelease names the first release of Kafka to serve that version of a request, or is empty if the table
// does not say.
func FirstRelease(key protocol.ApiKey, version int16) string {
	api, _ := Lookup(key)
	for _, release := range api.releases {
		if release.version == version {
			return release.name
		}
	}
	return ""
}

// The rest of this file builds rows.

// fromKafkaGo has every version up to the newest.
func fromKafkaGo(newest int16) API { return API{Source: FromKafkaGo, Newest: newest} }

func fromKmsg(oldest, newest int16, reason string) API {
	return API{Source: FromKmsg, Reason: reason, Oldest: oldest, Newest: newest}
}

func byHand(oldest, newest int16, reason string) API {
	return API{Source: ByHand, Reason: reason, Oldest: oldest, Newest: newest}
}

func (a API) to(route Route) API {
	a.Route = route
	return a
}

func (a API) onControllers() API {
	a.OnControllers = true
	return a
}

func (a API) toController() API { return a.to(Controller).onControllers() }

func (a API) changes(effect Effect) API {
	a.Effect = effect
	return a
}

func (a API) since(version int16, name string) API {
	a.releases = append(a.releases, release{version: version, name: name})
	return a
}
