package consume_test

import (
	"context"
	"fmt"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

func ExampleShareConsumer() {
	ctx := context.Background()
	brokers, stop := clusterWithCities(ctx)
	defer stop()
	startAtTheBeginning(ctx, brokers, "guides")

	config := consume.DefaultShareConfig(brokers...)
	config.Group = "guides"
	consumer, err := consume.NewShareConsumer(config)
	must(err)
	must(consumer.Subscribe("cities"))
	for done := 0; done < 2; {
		records, err := consumer.Poll(ctx) // This accepts the last poll's records, but for those released.
		must(err)
		for _, record := range records {
			if string(record.Value) == "Lagos" && record.DeliveryCount == 1 {
				must(consumer.Acknowledge(record, consume.Release))
				continue
			}
			fmt.Printf("%s, at delivery %d\n", record.Value, record.DeliveryCount)
			done++
		}
	}
	must(consumer.Commit(ctx))
	must(consumer.Close(ctx))
	// Unordered output:
	// Lima, at delivery 1
	// Lagos, at delivery 2
}

func startAtTheBeginning(ctx context.Context, brokers []string, group string) {
	cluster, err := client.New(client.DefaultConfig(brokers...))
	must(err)
	defer cluster.Close()
	resource := admin.Resource{Type: admin.GroupResource, Name: group}
	change := admin.ConfigChange{Set: map[string]string{"share.auto.offset.reset": "earliest"}}
	must(admin.New(cluster).AlterConfigs(ctx, map[admin.Resource]admin.ConfigChange{resource: change})[resource])
}
