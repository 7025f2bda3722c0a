package consume

import (
	"errors"
	"strings"

	"github.com/kgo-cli/kgo/internal/java/javatime"
	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// ConfigFromProperties applies p to the defaults. Keys meant for other programs are ignored. A key that
// would change what is read, and cannot be honoured, is an error that names it.
func ConfigFromProperties(p client.Properties) (Config, error) {
	config := DefaultConfig()
	var clientErr error
	config.Client, clientErr = client.ConfigFromProperties(p)

	r := props.NewReader(p)
	r.String("group.id", &config.Group)
	r.String("group.instance.id", &config.InstanceID)
	readProtocol(r, &config)
	r.Millis("session.timeout.ms", &config.SessionTimeout)
	r.Millis("heartbeat.interval.ms", &config.HeartbeatInterval)
	r.Millis("max.poll.interval.ms", &config.MaxPollInterval)
	r.Bool("enable.auto.commit", &config.AutoCommit)
	r.Millis("auto.commit.interval.ms", &config.AutoCommitInterval)

	readReset(r, &config)
	props.Choice(r, "isolation.level", &config.ReadCommitted,
		props.Word("read_uncommitted", false), props.Word("read_committed", true))
	r.Bool("check.crcs", &config.CheckCRCs)
	r.Int("max.poll.records", &config.MaxPollRecords, 1)
	r.Int("fetch.min.bytes", &config.FetchMinBytes, 0)
	r.Int("fetch.max.bytes", &config.FetchMaxBytes, 1)
	r.Int("max.partition.fetch.bytes", &config.PartitionFetchBytes, 1)
	r.Millis("fetch.max.wait.ms", &config.FetchMaxWait)
	r.String("client.rack", &config.Rack)
	r.Bool("allow.auto.create.topics", &config.CreateTopics)
	r.Bool("exclude.internal.topics", &config.ExcludeInternal)

	r.Only("interceptor.classes", "Java classes cannot be loaded; a Go program sets Config.Interceptors")
	return config, errors.Join(clientErr, r.Err())
}

func readProtocol(r *props.Reader, config *Config) {
	const strategy = "partition.assignment.strategy"
	props.Choice(r, "group.protocol", &config.Protocol,
		props.Word("classic", ClassicProtocol), props.Word("consumer", ConsumerProtocol))
	if config.Protocol == ConsumerProtocol {
		r.String("group.remote.assignor", &config.RemoteAssignor)
		r.Only(strategy, "with group.protocol=consumer the coordinator assigns; use group.remote.assignor")
		return
	}
	r.Only("group.remote.assignor", "it needs group.protocol=consumer")
	if r.Has(strategy) {
		config.Assignors = nil
	}
	for _, name := range r.List(strategy) {
		assignor, err := assign.Named(name)
		if err != nil {
			r.Reject(strategy, err.Error())
		}
		config.Assignors = append(config.Assignors, assignor)
	}
}

func readReset(r *props.Reader, config *Config) {
	const key = "auto.offset.reset"
	text, relative := strings.CutPrefix(r.Get(key), "by_duration:")
	if !relative {
		props.Choice(r, key, &config.Reset,
			props.Word("earliest", Beginning()), props.Word("latest", End()), props.Word("none", Position{}))
	} else if duration, err := javatime.ParseDuration(text); err == nil {
		config.Reset = Ago(duration)
	} else {
		r.Reject(key, err.Error())
	}
}
