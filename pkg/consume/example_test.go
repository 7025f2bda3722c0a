package consume_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func clusterWithCities(ctx context.Context) (brokers []string, stop func()) {
	brokers, stop = sandbox.ForExample()
	producer, err := produce.New(produce.DefaultConfig(brokers...))
	must(err)
	for _, city := range []string{"Lagos", "Lima"} {
		must(producer.Send(ctx, produce.Record{Topic: "cities", Value: []byte(city)}, nil))
	}
	must(producer.Close(ctx))
	return brokers, stop
}

func Example() {
	ctx := context.Background()
	brokers, stop := clusterWithCities(ctx)
	defer stop()

	config := consume.DefaultConfig(brokers...)
	config.Group = "atlas"
	config.Reset = consume.Beginning()
	config.Until = consume.End()
	consumer, err := consume.New(config)
	must(err)
	must(consumer.Subscribe("cities"))
	for {
		records, err := consumer.Poll(ctx)
		if errors.Is(err, io.EOF) {
			break
		}
		must(err)
		for _, record := range records {
			fmt.Printf("%d %s\n", record.Offset, record.Value)
		}
	}
	must(consumer.Close(ctx)) // commits, and leaves the group
	// Output:
	// 0 Lagos
	// 1 Lima
}

// weighted deals each partition to the member that has the fewest for its weight, and tells each the total.
func weighted(weight byte) assign.Assignor {
	return assign.Assignor{
		Name:     "weighted",
		UserData: func(assign.Member) []byte { return []byte{weight} },
		Assign: func(group assign.Group) (map[string]assign.Share, error) {
			shares, total := map[string]assign.Share{}, 0
			for _, member := range group.Members {
				total += int(member.UserData[0])
			}
			for _, member := range group.Members {
				shares[member.ID] = assign.Share{Partitions: assign.Partitions{}, UserData: fmt.Append(nil, total)}
			}
			load := func(m assign.Member) float64 {
				return float64(shares[m.ID].Partitions.Count()+1) / float64(m.UserData[0])
			}
			for topic, partitions := range group.Topics {
				for partition := range partitions {
					lightest := group.Members[0]
					for _, member := range group.Members {
						if load(member) < load(lightest) {
							lightest = member
						}
					}
					shares[lightest.ID].Partitions[topic] = append(shares[lightest.ID].Partitions[topic], partition)
				}
			}
			return shares, nil
		},
		OnAssignment: func(share assign.Share) {
			fmt.Printf("weight %d of %s: %v\n", weight, share.UserData, share.Partitions)
		},
	}
}

func Example_weightedAssignor() {
	ctx := context.Background()
	brokers, stop := clusterWithCities(ctx)
	defer stop()

	config := consume.DefaultConfig(brokers...)
	config.Group = "atlas"
	config.Assignors = []assign.Assignor{weighted(3)}
	consumer, err := consume.New(config)
	must(err)
	must(consumer.Subscribe("cities"))
	_, err = consumer.Poll(ctx)
	must(err)
	must(consumer.Close(ctx))

	// An assignor is a pure function, so a larger group can be tried without a cluster.
	shares, err := weighted(0).Run(assign.Group{Topics: map[string]int32{"cities": 8}, Members: []assign.Member{
		{ID: "large", UserData: []byte{3}}, {ID: "small", UserData: []byte{1}},
	}})
	must(err)
	fmt.Println(shares["large"].Partitions.Count(), shares["small"].Partitions.Count())
	// Output:
	// weight 3 of 3: map[cities:[0]]
	// 6 2
}
