package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type apisDocument struct {
	Brokers []brokerAPIs `json:"brokers"`
}

type brokerAPIs struct {
	ID      int32      `json:"id"`
	Address string     `json:"address"`
	APIs    []apiEntry `json:"apis"`
	Error   string     `json:"error,omitempty"`
}

type apiEntry struct {
	Key    int16  `json:"key"`
	Name   string `json:"name"`
	Oldest int16  `json:"min_version"`
	Newest int16  `json:"max_version"`
}

// NewAPIVersions returns kgo broker-api-versions.
func NewAPIVersions(env *cli.Env) *cobra.Command {
	s := &cli.Session{Env: env}
	return s.Bind(&cobra.Command{
		Use:     "broker-api-versions",
		Short:   "List the requests that each broker serves (kafka-broker-api-versions)",
		Example: "  kgo broker-api-versions --bootstrap-server localhost:9092",
	}, func(*cli.Rules) {}, func(ctx context.Context) error { return listAPIs(ctx, s) })
}

func listAPIs(ctx context.Context, s *cli.Session) (failure error) {
	if err := s.Connect(ctx); err != nil {
		return err
	}
	cluster, err := s.Admin.DescribeCluster(ctx)
	if err != nil {
		return err
	}
	var document apisDocument
	var rows [][]string
	for i, found := range s.Admin.DescribeAPIs(ctx, cluster.BrokerIDs()...) {
		broker := cluster.Brokers[i]
		entry := brokerAPIs{broker.ID, broker.Address(), []apiEntry{}, cli.ErrorText(found.Err)}
		for _, api := range found.APIs {
			entry.APIs = append(entry.APIs, apiEntry{api.Key, known(api.Key).name, api.Oldest, api.Newest})
			rows = append(rows, []string{cli.Number(broker.ID), known(api.Key).name, cli.Number(api.Key), cli.Number(api.Oldest), cli.Number(api.Newest)})
		}
		if document.Brokers = append(document.Brokers, entry); s.Output == cli.Java {
			s.Println(fmt.Sprintf("%s:%d (id: %d rack: %s isFenced: false) -> %s", broker.Host, broker.Port, broker.ID, cmp.Or(broker.Rack, "null"), javaList(found)))
		}
		failure = cmp.Or(s.Fail(found.Err, fmt.Sprint("broker ", broker.ID)), failure)
	}
	switch s.Output {
	case cli.JSON:
		cli.PrintJSON(s.Env, document)
	case cli.Table:
		s.PrintTable([]string{"Broker", "Request", "Key", "Oldest", "Newest"}, rows)
	}
	return failure
}

func known(key int16) javaAPI {
	if all := javaAPIs(); key >= 0 && int(key) < len(all) {
		return all[key]
	}
	return javaAPI{name: "UNKNOWN"}
}

func javaList(found admin.BrokerAPIs) string {
	if found.Err != nil {
		return "ERROR: " + found.Err.Error()
	}
	versions := map[int16]string{}
	for key, api := range javaAPIs() {
		if api.ofClients {
			versions[int16(key)] = "UNSUPPORTED"
		}
	}
	for _, api := range found.APIs {
		text := cli.Number(api.Oldest)
		if api.Newest != api.Oldest {
			text += " to " + cli.Number(api.Newest)
		}
		switch java := known(api.Key); {
		case java.name == "UNKNOWN":
		case java.newest < api.Oldest:
			text += " [unusable: node too new]"
		case api.Newest < java.oldest:
			text += " [unusable: node too old]"
		default:
			text += fmt.Sprintf(" [usable: %d]", min(java.newest, api.Newest))
		}
		versions[api.Key] = text
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(versions)) {
		lines = append(lines, fmt.Sprintf("\t%s(%d): %s", known(key).name, key, versions[key]))
	}
	return "(\n" + strings.Join(lines, ",\n") + "\n)"
}
