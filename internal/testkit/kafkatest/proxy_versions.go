package kafkatest

import (
	"math"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Hidden is the value in [Versions] that hides the whole API.
const Hidden = -1

// Versions is the newest version that a proxy offers of each API. The entry for [AnyKey] holds for the APIs that have
// none of their own. Without one, those stay as the broker offers them.
type Versions map[kmsg.Key]int16

// EventHubs is like a managed service that offers few APIs, all in old versions. The versions are old enough to
// lack leader epochs, topic ids and fetch sessions, and new enough for Kafka 4 to serve.
func EventHubs() Versions {
	return Versions{
		AnyKey:           Hidden,
		kmsg.ApiVersions: 1, kmsg.SASLHandshake: 1, kmsg.SASLAuthenticate: 1, kmsg.Metadata: 5,
		kmsg.Produce: 5, kmsg.Fetch: 6, kmsg.ListOffsets: 2, kmsg.InitProducerID: 1,
		kmsg.FindCoordinator: 1, kmsg.JoinGroup: 2, kmsg.SyncGroup: 1, kmsg.Heartbeat: 1, kmsg.LeaveGroup: 1,
		kmsg.OffsetCommit: 3, kmsg.OffsetFetch: 3, kmsg.ListGroups: 1, kmsg.DescribeGroups: 1, kmsg.DeleteGroups: 1,
		kmsg.CreateTopics: 2, kmsg.DeleteTopics: 1, kmsg.CreatePartitions: 1,
	}
}

// Offer hides what is newer than versions, from new connections. The test fails if a client sends a hidden version.
func (p *Proxy) Offer(versions Versions) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.versions = versions
}

func (p *Proxy) newestOffered(key int16) int16 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if newest, listed := p.versions[kmsg.Key(key)]; listed {
		return newest
	}
	if newest, listed := p.versions[AnyKey]; listed {
		return newest
	}
	return math.MaxInt16
}

func (p *Proxy) hideVersions(reply *kmsg.ApiVersionsResponse) {
	offered := reply.ApiKeys[:0]
	for _, api := range reply.ApiKeys {
		api.MaxVersion = min(api.MaxVersion, p.newestOffered(api.ApiKey))
		if api.MaxVersion >= api.MinVersion {
			offered = append(offered, api)
		}
	}
	reply.ApiKeys = offered
}

// refuseHidden treats a request of a hidden version as an old broker would, and reports whether it was one.
func (p *Proxy) refuseHidden(e *Exchange) bool {
	key, version := e.Request.Key(), e.Request.GetVersion()
	switch {
	case version <= p.newestOffered(key):
		return false
	case key == kmsg.ApiVersions.Int16():
		e.Reply(&kmsg.ApiVersionsResponse{ErrorCode: int16(kafka.UnsupportedVersion)})
	default:
		p.t.Errorf("the client sent %s v%d, which is not offered", kmsg.NameForKey(key), version)
		e.Cut()
	}
	return true
}
