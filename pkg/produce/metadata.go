package produce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/notify"
)

// topicIdleAfter is how long an unused topic is still refreshed. Asking for a deleted one may create it again.
const topicIdleAfter = 5 * time.Minute

type refreshState struct {
	begun, ended uint64        // counts of refreshes
	done         chan struct{} // closed and replaced as each one ends
	err          error         // why the last one failed
}

// maintainMetadata refreshes the topics in use when asked to, and at MetadataMaxAge.
func (p *Producer) maintainMetadata() {
	maxAge := p.config.Client.MetadataMaxAge
	fruitless := 0 // refreshes in a row
	for {
		select {
		case <-p.wantMetadata:
		case <-time.After(maxAge):
		case <-p.lifetime.Done():
			return
		}
		complete, err := p.refreshMetadata()
		fruitless++
		if complete {
			fruitless = 0
		}
		delay := p.retryBackoff(fruitless)
		if client.Retriable(err) {
			notify.Retry(&p.config.Client, client.RetryEvent{
				Operation: "refresh metadata", Failures: fruitless, Backoff: delay, Err: err,
			})
		}
		if fruitless > 0 || maxAge == 0 {
			backoff.Sleep(p.lifetime, delay)
		}
	}
}

// refreshMetadata reports whether every topic in use has all its leaders.
func (p *Producer) refreshMetadata() (complete bool, err error) {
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
	for _, described := range metadata.Topics {
		if t := p.topics[described.Name]; t != nil {
			p.updateTopic(t, described, live)
			complete = complete && t.err == nil && t.Partitions > 0 && len(t.Available) == int(t.Partitions)
		}
	}
	if err != nil && p.incomplete.oldest != nil {
		p.wantMetadata.Raise()
	}
	close(p.refresh.done)
	p.refresh.done = make(chan struct{})
	p.refresh.ended = p.refresh.begun
	p.refresh.err = err
	return complete, err
}

// awaitTopic returns a topic whose partitions are known. It waits for one that may yet be created.
func (p *Producer) awaitTopic(ctx context.Context, r *pendingRecord) (*topic, error) {
	t := p.topics[r.Topic]
	if t == nil {
		if err := checkTopicName(r.Topic); err != nil {
			return nil, err
		}
		t = &topic{Topic: Topic{Name: r.Topic}, compressionRatio: 1, maxBatchSize: p.config.MaxRequestSize}
		p.topics[r.Topic] = t
	}
	for !t.usable() {
		if err := p.awaitFreshMetadata(ctx, r); err != nil {
			return nil, err
		}
		if cause := cmp.Or(p.refresh.err, t.err); cause != nil && !client.Retriable(cause) {
			return nil, cause
		}
	}
	return t, nil
}

// awaitFreshMetadata waits for the end of a refresh that began after the call.
func (p *Producer) awaitFreshMetadata(ctx context.Context, r *pendingRecord) (err error) {
	t := p.topics[r.Topic]
	t.waiters++
	p.wantMetadata.Raise()
	if p.idempotent && p.producerID == noProducerID() {
		p.wantCoordinator.Raise() // so that both are fetched at once
	}
	for stale := p.refresh.begun; err == nil && p.refresh.ended <= stale; {
		err = p.block(ctx, r, p.refresh.done)
	}
	t.waiters--
	t.lastUse = p.now()
	if errors.Is(err, errBlocked) {
		// Scripts match these words, which are Java's.
		message := fmt.Sprintf("Topic %s not present in metadata after %d ms", t.Name, p.config.MaxBlock.Milliseconds())
		return timeout(message, cmp.Or(p.refresh.err, t.err))
	}
	return err
}
