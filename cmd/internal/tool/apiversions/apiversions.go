// Package apiversions is kgo broker-api-versions, which stands in for kafka-broker-api-versions.
package apiversions

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	return cli.Command{
		Use:     "broker-api-versions",
		Short:   "List the requests that each broker serves (kafka-broker-api-versions)",
		Example: "  kgo broker-api-versions --bootstrap-server localhost:9092",
		Cluster: &connect.Cluster{Env: env},
		Action:  cli.Action{ReadOnly: true, Admin: list},
	}.Build(env)
}

// NewUnderCluster returns kgo cluster api-versions, which can ask controllers too.
func NewUnderCluster(env *cli.Env) *cobra.Command {
	cluster, addFlags := connect.ForClusterTool(env)
	return cli.Command{
		Use:             "api-versions",
		Short:           "List the requests that brokers or controllers serve",
		Example:         "  kgo cluster api-versions --bootstrap-controller localhost:9093",
		Flags:           addFlags,
		Cluster:         cluster,
		Action:          cli.Action{ReadOnly: true, Admin: list},
		FailureDocument: true,
	}.Build(env)
}

func list(ctx context.Context, a *admin.Admin) (output.Result, error) {
	survey, err := a.Survey(ctx, admin.SurveyQuery{})
	if err != nil {
		return nil, err
	}
	brokers := survey.ListedBrokers()
	ids := admin.Cluster{Brokers: brokers}.BrokerIDs()
	java := javaAPIs()
	var result listing
	var failures cli.Failures
	for i, found := range a.DescribeAPIs(ctx, ids...) {
		apis := output.Map(found.APIs, func(api admin.API) apiEntry {
			entry := apiEntry{Key: api.Key, Name: unknownAPI, Oldest: api.Oldest, Newest: api.Newest}
			if api.Key >= 0 && int(api.Key) < len(java) {
				entry.Name = java[api.Key].name
			}
			return entry
		})
		result.Brokers = append(result.Brokers, brokerEntry{
			ID: found.Broker, Address: brokers[i].Address(), APIs: apis, Error: output.ErrorText(found.Err), broker: brokers[i],
		})
		failures.AddFor(fmt.Sprint("broker ", found.Broker), found.Err)
	}
	return result, failures.Err()
}

const unknownAPI = "UNKNOWN"

type listing struct {
	Brokers []brokerEntry `json:"brokers"`
}

type brokerEntry struct {
	ID      int32      `json:"id"`
	Address string     `json:"address"`
	APIs    []apiEntry `json:"apis"`
	Error   string     `json:"error,omitempty"`
	broker  client.Broker
}

type apiEntry struct {
	Key    int16  `json:"key"`
	Name   string `json:"name"`
	Oldest int16  `json:"min_version"`
	Newest int16  `json:"max_version"`
}

func (l listing) Table(p *output.Printer) {
	table := output.NewTable("Broker", "Request", "Key", "Oldest", "Newest")
	for _, broker := range l.Brokers {
		for _, api := range broker.APIs {
			table.Add(output.Number(broker.ID), api.Name, output.Number(api.Key),
				output.Number(api.Oldest), output.Number(api.Newest))
		}
	}
	p.Table(table)
}

func (l listing) Java(p *output.Printer) {
	for _, entry := range l.Brokers {
		b := entry.broker
		p.Printf("%s:%d (id: %d rack: %s isFenced: false) -> ", b.Host, b.Port, b.ID, cmp.Or(b.Rack, "null"))
		if entry.Error != "" {
			p.Println("ERROR: " + entry.Error)
		} else {
			p.Println("(\n" + strings.Join(javaLines(entry.APIs), ",\n") + "\n)")
		}
	}
}

func javaLines(apis []apiEntry) (lines []string) {
	java := javaAPIs()
	byKey := map[int16]string{}
	for key, api := range java {
		if api.ofClients {
			byKey[int16(key)] = fmt.Sprintf("\t%s(%d): UNSUPPORTED", api.name, key)
		}
	}
	for _, api := range apis {
		line := fmt.Sprintf("\t%s(%d): %d", api.Name, api.Key, api.Oldest)
		if api.Newest != api.Oldest {
			line += fmt.Sprint(" to ", api.Newest)
		}
		switch {
		case api.Name == unknownAPI:
		case java[api.Key].newest < api.Oldest:
			line += " [unusable: node too new]"
		case api.Newest < java[api.Key].oldest:
			line += " [unusable: node too old]"
		default:
			line += fmt.Sprintf(" [usable: %d]", min(java[api.Key].newest, api.Newest))
		}
		byKey[api.Key] = line
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		lines = append(lines, byKey[key])
	}
	return lines
}
