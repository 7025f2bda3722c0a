package client_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/pkg/client"
)

func Example() {
	brokers, stop := sandbox.ForExample()
	defer stop()

	properties, err := client.ReadProperties(strings.NewReader("client.id=example\nbootstrap.servers=" + brokers[0]))
	if err != nil {
		log.Panic(err)
	}
	config, err := client.ConfigFromProperties(properties)
	if err != nil {
		log.Panic(err)
	}
	cluster, err := client.New(config)
	if err != nil {
		log.Panic(err)
	}
	defer cluster.Close()

	metadata, err := cluster.Metadata(context.Background(), client.MetadataQuery{})
	fmt.Println(len(metadata.Brokers), "brokers", err)
	// Output: 3 brokers <nil>
}

func ExampleHooks() {
	brokers, stop := sandbox.ForExample()
	defer stop()

	config := client.DefaultConfig(brokers[0])
	config.Hooks.OnRequest = func(e client.RequestEvent) { fmt.Println(e.API, e.Err) }
	config.Hooks.OnThrottle = func(e client.ThrottleEvent) { log.Println("a quota holds us back for", e.Duration) }
	cluster, err := client.New(config)
	if err != nil {
		log.Panic(err)
	}
	defer cluster.Close()

	if _, err := cluster.Metadata(context.Background(), client.MetadataQuery{}); err != nil {
		log.Panic(err)
	}
	// Output:
	// ApiVersions <nil>
	// Metadata <nil>
}
