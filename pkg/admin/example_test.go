package admin_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

func Example() {
	brokers, stop := sandbox.ForExample()
	defer stop()
	ctx := context.Background()

	cluster, err := client.New(client.DefaultConfig(brokers...))
	if err != nil {
		log.Panic(err)
	}
	defer cluster.Close()
	a := admin.New(cluster)

	pinned := admin.NewTopic{Name: "pinned", Replicas: assign.Replicas{0: {3, 1}, 1: {2, 3}, 2: {1, 2}}}
	if err := a.CreateTopics(ctx, pinned).Err(); err != nil {
		log.Panic(err)
	}
	for _, topic := range a.DescribeTopics(ctx, admin.TopicQuery{Names: []string{"pinned"}}) {
		for _, partition := range topic.Partitions {
			fmt.Println(topic.Name, partition.ID, "leader", partition.Leader, "replicas", partition.Replicas)
		}
	}
	// Output:
	// pinned 0 leader 3 replicas [3 1]
	// pinned 1 leader 2 replicas [2 3]
	// pinned 2 leader 1 replicas [1 2]
}
