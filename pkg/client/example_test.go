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
