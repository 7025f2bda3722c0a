package produce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
)

// topicIdleAfter is how long an unused topic is still refreshed. Asking for a deleted one may create it again.
const topicIdleAfter = 5 * time.Minute

type refreshState struct {
	begun, ended uint64        // counts of refreshes
	done         chan struct{} // closed and replaced as each one ends
	err          error         // why the last one failed
}

// keepMetadata refreshes the topics in use when asked to, and at MetadataMaxAge.
func (p *Producer) keepMetadata() {
	settings := &p.config.Client
	for fruitless := 0; ; {
		select {
		case <-p.wantMetadata:
		case <-time.After(settings.MetadataMaxAge):
		case <-p.lifetime.Done():
			return
		}
		if fruitless++; p.refreshMetadata() {
			fruitless = 0
		}
		if fruitless > 0 || settings.MetadataMaxAge == 0 {
			backoff.Sleep(p.lifetime, backoff.Delay(settings.RetryBackoff, settings.RetryBackoffMax, fruitless))
		}
	}
}

// refreshMetadata reports whether every topic in use now has all its leaders.
func (p *Producer) refreshMetadata() (complete bool) {
	p.mu.Lock()
	p.refresh.begun++
	query := client.MetadataQuery{CreateTopics: true}
	for name, t := range p.topics {
		switch {
		case t.waiters == 0 && t.partitions == nil:
			delete(p.topics, name)
		case t.waiters > 0 || p.now()-t.lastUse < max(topicIdleAfter, p.config.DeliveryTimeout):
			query.Topics = append(query.Topics, name)
		}
	}
	p.mu.Unlock()

	var metadata client.Metadata
	var err error
	if len(query.Topics) > 0 {
		metadata, err = p.client.Metadata(p.lifetime, query)
	}
	live := make(map[int32]bool, len(metadata.Brokers))
	for _, broker := range metadata.Brokers {
		live[broker.ID] = true
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	complete = err == nil
	for _, answer := range metadata.Topics {
		if t := p.topics[answer.Name]; t != nil {
			p.updateTopic(t, answer, live)
			complete = complete && t.err == nil && t.Partitions > 0 && len(t.Available) == int(t.Partitions)
		}
	}
	if err != nil && p.ledger.oldest != nil {
		p.wantMetadata.Raise()
	}
	close(p.refresh.done)
	p.refresh.ended, p.refresh.done, p.refresh.err = p.refresh.begun, make(chan struct{}), err
	return complete
}

// awaitTopic returns a topic whose partitions are known. It waits for one that may yet be created.
func (p *Producer) awaitTopic(ctx context.Context, a *arrival) (*topic, error) {
	t := p.topics[a.Topic]
	if t == nil {
		if a.Topic == "" || len(a.Topic) > maxTopicName {
			return nil, &client.Error{Code: kafka.InvalidTopic, Message: fmt.Sprintf("a topic's name must have 1 to %d characters", maxTopicName)}
		}
		t = &topic{Topic: Topic{Name: a.Topic}, compressionRatio: 1, ceiling: p.config.MaxRequestSize}
		p.topics[a.Topic] = t
	}
	for !t.usable() {
		if err := p.awaitFreshMetadata(ctx, a); err != nil {
			return nil, err
		}
		if cause := cmp.Or(p.refresh.err, t.err); cause != nil && !client.Retriable(cause) {
			return nil, cause
		}
	}
	return t, nil
}

// awaitFreshMetadata waits for the end of a refresh that began after the call.
func (p *Producer) awaitFreshMetadata(ctx context.Context, a *arrival) (err error) {
	t := p.topics[a.Topic]
	t.waiters++
	p.wantMetadata.Raise()
	if p.idempotent && p.identity == noIdentity() {
		p.wantCoordinator.Raise() // so that both are fetched at once
	}
	for stale := p.refresh.begun; err == nil && p.refresh.ended <= stale; {
		err = p.block(ctx, a, p.refresh.done)
	}
	t.waiters, t.lastUse = t.waiters-1, p.now()
	if errors.Is(err, errBlocked) {
		// Scripts match these words, which are Java's.
		return timeout(fmt.Sprintf("Topic %s not present in metadata after %d ms", t.Name, p.config.MaxBlock.Milliseconds()),
			cmp.Or(p.refresh.err, t.err))
	}
	return err
}
