package admin

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// surveyStagger is how long a survey waits for a broker before it asks one more.
const surveyStagger = 250 * time.Millisecond

// SurveyQuery selects what [Admin.Survey] reports on.
type SurveyQuery struct {
	Topics    []string
	AllTopics bool
	// EveryBroker also has each broker answer for itself, within the client's RequestTimeout.
	EveryBroker bool
}

// Survey is the cluster as several brokers tell it. A broker that was paused, or is cut off from the controller,
// serves old metadata without knowing it.
type Survey struct {
	// Metadata has the brokers that all of the views list, and each partition at its highest leader epoch. Within an
	// epoch nothing tells the newer view from the older, so the one with fewer in-sync replicas counts.
	client.Metadata
	// Disputed are the brokers that only some of the views list.
	Disputed []client.Broker
	// Unsettled has the partitions whose replicas differ between views of the highest epoch.
	Unsettled map[client.TopicPartition]bool
	// Silent says, under EveryBroker, why a broker that is listed did not answer.
	Silent map[int32]error
}

// ListedBrokers returns, by id, the brokers that any of the views lists.
func (s Survey) ListedBrokers() []client.Broker {
	brokers := slices.Concat(s.Brokers, s.Disputed)
	slices.SortFunc(brokers, func(a, b client.Broker) int { return cmp.Compare(a.ID, b.ID) })
	return brokers
}

// Survey compares the metadata of two brokers, or under EveryBroker of three, if as many answer.
func (a *Admin) Survey(ctx context.Context, query SurveyQuery) (Survey, error) {
	first, err := a.metadata(ctx, client.MetadataQuery{})
	if err != nil {
		return Survey{}, err
	}
	survey := Survey{Metadata: first}
	brokerViews := []client.Metadata{first}
	candidates := Cluster{Brokers: first.Brokers}.BrokerIDs()
	wanted := 2
	if query.EveryBroker {
		var answers []client.Metadata
		answers, survey.Silent = a.askEveryBroker(ctx, candidates)
		brokerViews = append(brokerViews, answers...)
		candidates = slices.DeleteFunc(candidates, func(id int32) bool { return survey.Silent[id] != nil })
		wanted = 3
	}

	topics := client.MetadataQuery{Topics: query.Topics, AllTopics: query.AllTopics}
	views := a.firstViews(ctx, topics, candidates, wanted)
	if len(views) == 0 { // Only the bootstrap address works from here.
		view, err := a.metadata(ctx, topics)
		if err != nil {
			return Survey{}, err
		}
		views = append(views, view)
	}
	survey.mergeBrokers(append(brokerViews, views...))
	survey.mergeTopics(views)
	return survey, ctx.Err()
}

// viewOf makes a second attempt, because a broker may have closed an idle connection.
func (a *Admin) viewOf(ctx context.Context, query client.MetadataQuery) (client.Metadata, error) {
	ctx, cancel := context.WithTimeout(ctx, a.client.Config().RequestTimeout)
	defer cancel()
	view, err := a.client.Metadata(ctx, query)
	if client.Retriable(err) && ctx.Err() == nil {
		return a.client.Metadata(ctx, query)
	}
	return view, err
}

// askEveryBroker asks each broker for its list of brokers.
func (a *Admin) askEveryBroker(ctx context.Context, ids []int32) (views []client.Metadata, silent map[int32]error) {
	answers := each.Once(ctx, ids, func(ctx context.Context, _ []int32, report each.Report[int32, client.Metadata]) error {
		each.Route(ids, client.BrokerID, report, func(to client.Route, id []int32) error {
			view, err := a.viewOf(ctx, client.MetadataQuery{From: to})
			report(id[0], view, err)
			return nil
		})
		return nil
	})
	silent = map[int32]error{}
	for id, answer := range answers {
		if answer.Err != nil {
			silent[id] = answer.Err
		} else {
			views = append(views, answer.Value)
		}
	}
	return views, silent
}

// firstViews returns the answers of the first brokers that give one. A slow broker only makes it ask another.
func (a *Admin) firstViews(ctx context.Context, query client.MetadataQuery, ids []int32, wanted int) []client.Metadata {
	var asking sync.WaitGroup
	defer asking.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	answers := make(chan each.Outcome[client.Metadata], len(ids))
	var asked, failed int
	askNext := func() {
		if asked == len(ids) {
			return
		}
		own := query
		own.From = client.BrokerID(ids[asked])
		asked++
		asking.Go(func() {
			view, err := a.viewOf(ctx, own)
			answers <- each.Outcome[client.Metadata]{Value: view, Err: err}
		})
	}
	for range wanted {
		askNext()
	}
	var views []client.Metadata
	for len(views) < wanted && len(views)+failed < len(ids) {
		select {
		case <-time.After(surveyStagger):
			askNext()
		case answer := <-answers:
			if answer.Err == nil {
				views = append(views, answer.Value)
			} else {
				failed++
				askNext()
			}
		}
	}
	return views
}
