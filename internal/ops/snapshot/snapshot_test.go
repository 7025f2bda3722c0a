package snapshot_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func take(t *testing.T, addresses []string) *snapshot.Snapshot {
	t.Helper()
	s, err := snapshot.Take(t.Context(), kafkatest.Admin(t, addresses), snapshot.Detail{Sizes: true, Health: true})
	kafkatest.Must(t, err)
	return s
}

func TestEachProblemIsNamed(t *testing.T) {
	first := client.TopicPartition{Topic: "t"}
	minISR := map[admin.Resource]map[string]string{{Type: admin.TopicResource, Name: "t"}: {"min.insync.replicas": "2"}}
	for want, change := range map[string]func(*kafkatest.Scene, *kafkatest.StagedPartition){
		"^$":                                func(s *kafkatest.Scene, _ *kafkatest.StagedPartition) { clear(s.Partitions) },
		"^this user may not see all topics": func(s *kafkatest.Scene, _ *kafkatest.StagedPartition) { s.HideTopics = true },
		"^broker 3 does not answer":         func(s *kafkatest.Scene, _ *kafkatest.StagedPartition) { s.Dead = []int32{3} },
		"^1 offline partition$":             func(_ *kafkatest.Scene, p *kafkatest.StagedPartition) { p.Leader = -1 },
		"^broker 3 is down; 1 under-replicated partition$": func(s *kafkatest.Scene, p *kafkatest.StagedPartition) {
			s.Down = []int32{3}
			p.ISR = []int32{1, 2}
		},
		"^1 under-min-isr partition$": func(s *kafkatest.Scene, p *kafkatest.StagedPartition) {
			s.Configs = minISR
			p.ISR = []int32{1}
		},
		// The broker that is asked first has not heard that two replicas fell behind.
		"^1 under-replicated partition$": func(s *kafkatest.Scene, p *kafkatest.StagedPartition) {
			s.Stale = map[int32]map[client.TopicPartition]*kafkatest.StagedPartition{1: {first: new(*p)}}
			s.DenyConfigs = true
			p.ISR = []int32{1}
		},
	} {
		stage := kafkatest.NewStage(t)
		stage.With(func(scene *kafkatest.Scene) { change(scene, scene.Add("t", 0, 1, 2, 3)) })
		s := take(t, stage.ByID[:1])
		if got := strings.Join(s.Problems, "; "); !regexp.MustCompile(want).MatchString(got) || s.Healthy != (got == "") {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestADrainingBrokerShowsWhatItStillHolds(t *testing.T) {
	stage := kafkatest.NewStage(t)
	stage.With(func(scene *kafkatest.Scene) {
		scene.HoldMoves = true
		p := scene.Add("t", 0, 3, 1)
		p.Bytes = 1000
		p.Copied = 10
		p.MoveTo(2, 1)
	})
	s := take(t, stage.Addresses)
	var got []string
	for _, b := range s.Brokers {
		got = append(got, fmt.Sprintf("%d replica, %d B, +%d -%d", b.Replicas, b.Size(), b.Adding, b.Removing))
	}
	want := []string{"1 replica, 1000 B, +0 -0", "1 replica, 10 B, +1 -0", "1 replica, 1000 B, +0 -1"}
	p := s.Partitions[0]
	if !slices.Equal(got, want) || !p.Moving() || !slices.Equal(p.Replicas, []int32{2, 1}) || !s.Healthy {
		t.Errorf("%q, %+v, %q", got, p, s.Problems)
	}
}

func TestAManagedServiceCostsOnlyWhatItLacks(t *testing.T) {
	proxy := kafkatest.NewProxy(t, kafkatest.Sandbox(t).Addresses())
	kafkatest.CreateTopic(t, proxy.Addresses, admin.NewTopic{Name: "t", Partitions: 2, ReplicationFactor: 2})
	proxy.Offer(kafkatest.EventHubs())
	if s := take(t, proxy.Addresses); !s.Healthy || len(s.Partitions) != 2 || !snapshot.Unavailable(s.DisksErr) {
		t.Errorf("%+v", s)
	}
}

func TestASavedSnapshotGivesThePlannerTheSame(t *testing.T) {
	stage := kafkatest.NewStage(t)
	stage.With(func(scene *kafkatest.Scene) {
		scene.Racks = map[int32]string{1: "a", 2: "b", 3: "a"}
		scene.Add("t", 0, 3, 1).Bytes = 5
	})
	taken := take(t, stage.Addresses)
	text, err := json.Marshal(taken)
	kafkatest.Must(t, err)
	path := filepath.Join(t.TempDir(), "cluster.json")
	kafkatest.Must(t, os.WriteFile(path, text, 0o600))
	read, err := snapshot.Read(path)
	kafkatest.Must(t, err)
	if got, want := fmt.Sprint(read.Live(), read.Placements()), fmt.Sprint(taken.Live(), taken.Placements()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
