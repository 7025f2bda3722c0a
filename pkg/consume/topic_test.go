package consume_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

func (r *rig) deleteTopic() {
	kafkatest.Must(r, kafkatest.Admin(r, r.brokers).DeleteTopics(r.Context(), "t").Err())
}

func (r *rig) createTopic(recordsEach int) {
	kafkatest.CreateTopic(r, r.brokers, admin.NewTopic{Name: "t", Partitions: r.partitions})
	r.fill(recordsEach)
}

// holdFetches keeps all fetches from the brokers until release is called. It returns once one is held.
func (r *rig) holdFetches() (release func()) {
	released := make(chan struct{})
	held := r.Inject(kafkatest.Fault{Key: kmsg.Fetch, Do: func(e *kafkatest.Exchange) {
		e.Await(released)
		e.Pass()
	}})
	kafkatest.Eventually(r, "a fetch is held", func() bool { return held.Fired() > 0 })
	return func() { close(released) }
}

func TestATopicThatIsMadeAgainIsReadFromItsStart(t *testing.T) {
	for _, group := range []string{"", "g"} {
		r := newRig(t, 1, 2)
		r.config.Group = group
		r.config.CreateTopics = false
		c := r.subscribed()
		r.want(c, 0, 1)
		release := r.holdFetches()
		r.deleteTopic()
		r.createTopic(3) // It outgrows the old position before the consumer looks.
		release()
		r.want(c, 0, 1, 2)
		r.wantWarning(consume.ErrTopicRecreated, `"t"`)
	}
}

func TestATopicThatIsMadeAgainIsNoticedWithoutTopicIDs(t *testing.T) {
	r := newRig(t, 1, 2)
	r.Offer(kafkatest.EventHubs())
	r.config.CreateTopics = false
	c := r.subscribed()
	r.want(c, 0, 1)
	r.deleteTopic()
	refreshes := r.Inject(kafkatest.Fault{Key: kmsg.Metadata, Times: 3, Do: (*kafkatest.Exchange).Pass})
	kafkatest.Eventually(t, "the topic is known to be gone", func() bool { return refreshes.Fired() == 3 })
	release := make(chan struct{})
	r.Inject(kafkatest.Fault{Key: kmsg.Metadata, Do: func(e *kafkatest.Exchange) {
		e.Await(release)
		e.Pass()
	}})
	r.createTopic(3)
	close(release)
	r.want(c, 0, 1, 2)
	r.wantWarning(consume.ErrTopicRecreated, `"t"`)
}

func TestAReadToTheEndFailsIfItsTopicGoesOrIsMadeAgain(t *testing.T) {
	for _, want := range []error{consume.ErrTopicRecreated, kafka.UnknownTopicOrPartition} {
		r := newRig(t, 1, 2)
		r.config.Until = consume.End()
		r.Inject(kafkatest.Fault{Key: kmsg.Fetch, Times: 1, Do: kafkatest.Edit(func(reply *kmsg.FetchResponse) {
			reply.Topics[0].Partitions[0].RecordBatches = batch(0, 0, 0)
			r.deleteTopic()
			if errors.Is(want, consume.ErrTopicRecreated) {
				r.createTopic(3)
			}
		})})
		records, err := r.read(r.subscribed(), 2)
		if len(records) > 1 || !errors.Is(err, want) {
			t.Errorf("got %v and %v, want %v", offsetsOf(records), err, want)
		}
	}
}

func TestOnlyAConsumerThatWaitsMayCreateATopic(t *testing.T) {
	for until, creates := range map[consume.Position]bool{{}: true, consume.End(): false, consume.Ago(0): false} {
		r := newRig(t, 1, 1)
		r.config.Until = until
		asked := r.Inject(kafkatest.Fault{Key: kmsg.Metadata, Do: (*kafkatest.Exchange).Pass,
			When: func(request kmsg.Request) bool {
				metadata := request.(*kmsg.MetadataRequest)
				if !creates && metadata.AllowAutoTopicCreation {
					t.Errorf("a read until %v may create a topic", until)
				}
				return metadata.AllowAutoTopicCreation == creates
			}})
		r.want(r.subscribed(), 0)
		asked.Lift()
	}
}

func TestAReadToTheEndNamesTheRangeThatASeekMisses(t *testing.T) {
	r := newRig(t, 1, 5)
	r.config.Until = consume.End()
	kafkatest.Must(t, r.Fake.DeleteRecords("t", 0, 3))
	at := func(offset int64) *consume.Consumer {
		c := r.consumer()
		kafkatest.Must(t, c.Assign(part(0)))
		kafkatest.Must(t, c.Seek(consume.AtOffset(offset), part(0)))
		return c
	}
	for _, offset := range []int64{2, 6, 999999} {
		_, err := r.read(at(offset), 1)
		if !errors.Is(err, kafka.OffsetOutOfRange) || !strings.Contains(err.Error(), "starts at 3 and ends at 5") {
			t.Errorf("at %d: %v", offset, err)
		}
	}
	r.wantAll(at(3), 3, 4)
	r.wantAll(at(5))
}

func TestACommitBeyondTheEndIsNotTakenForWorkDone(t *testing.T) {
	r := newRig(t, 1, 2)
	r.config.Group = "g"
	r.config.AutoCommit = false
	writer := r.consumer()
	kafkatest.Must(t, writer.Assign(part(0)))
	beyond := map[client.TopicPartition]client.Offset{part(0): {Offset: 100, LeaderEpoch: -1}}
	kafkatest.Must(t, writer.CommitOffsets(t.Context(), beyond))

	r.config.Until = consume.End()
	c := r.subscribed()
	r.wantAll(c, 0, 1)
	r.wantWarning(kafka.OffsetOutOfRange, "goes on from the start")
	kafkatest.Must(t, c.Close(t.Context()))
	r.config.Reset = consume.End()
	r.wantError(r.subscribed(), kafka.OffsetOutOfRange)
}
