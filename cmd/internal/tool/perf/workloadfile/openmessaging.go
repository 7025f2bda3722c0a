package workloadfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

const (
	maxPayloadBytes = 1 << 30
	maxPayloadPool  = 1_000_000
	maxGroups       = 1000
	// openMessagingKeys is the number of different keys that its distributors draw from.
	openMessagingKeys = "10000"
)

// openMessaging has the keys of OpenMessaging Benchmark's workloads.
type openMessaging struct {
	Name                      string
	Topics                    int32
	PartitionsPerTopic        int32   `yaml:"partitionsPerTopic"`
	KeyDistributor            string  `yaml:"keyDistributor"`
	MessageSize               int32   `yaml:"messageSize"`
	UseRandomizedPayloads     bool    `yaml:"useRandomizedPayloads"`
	RandomBytesRatio          float64 `yaml:"randomBytesRatio"`
	RandomizedPayloadPoolSize int32   `yaml:"randomizedPayloadPoolSize"`
	PayloadFile               string  `yaml:"payloadFile"`
	SubscriptionsPerTopic     int32   `yaml:"subscriptionsPerTopic"`
	ProducersPerTopic         int32   `yaml:"producersPerTopic"`
	ConsumerPerSubscription   int32   `yaml:"consumerPerSubscription"`
	ProducerRate              float64 `yaml:"producerRate"`
	ConsumerBacklogSizeGB     float64 `yaml:"consumerBacklogSizeGB"`
	BacklogDrainRatio         float64 `yaml:"backlogDrainRatio"`
	TestDurationMinutes       float64 `yaml:"testDurationMinutes"`
	WarmupDurationMinutes     float64 `yaml:"warmupDurationMinutes"`

	Unknown map[string]yaml.Node `yaml:",inline"`
}

func readOpenMessaging(root *yaml.Node, dir string) (*Workload, error) {
	o := openMessaging{KeyDistributor: "NO_KEY", BacklogDrainRatio: 1, WarmupDurationMinutes: 1}
	if err := root.Decode(&o); err != nil {
		return nil, err
	}
	if err := o.validate(); err != nil {
		return nil, err
	}
	w := &Workload{Notes: unknownKeys(o.Unknown), Attached: map[string][]byte{}}
	load := Load{Groups: o.groups(), Flags: Flags{
		"name":        {"load"},
		"topics":      valueOf(o.Topics),
		"partitions":  valueOf(o.PartitionsPerTopic),
		"producers":   valueOf(o.ProducersPerTopic),
		"record-size": valueOf(o.MessageSize),
	}}
	if o.ProducerRate > 0 {
		load.Flags["throughput"] = valueOf(o.ProducerRate)
	} else {
		w.note("producerRate: 0 sends as fast as the cluster takes records, and looks for no sustainable rate; " +
			"kgo perf search finds one")
	}
	if err := o.addKeys(w, load.Flags); err != nil {
		return nil, err
	}
	var err error
	load.Payloads, err = o.payloads(w, dir)
	w.Loads = []Load{load}
	w.Flags = Flags{"name": {o.Name}, "warmup-time": minutes(o.WarmupDurationMinutes), "duration": o.duration(w)}
	return w, err
}

func (o openMessaging) validate() error {
	switch {
	case min(o.Topics, o.PartitionsPerTopic, o.ProducersPerTopic, o.MessageSize) < 1:
		return errors.New("topics, partitionsPerTopic, producersPerTopic and messageSize must be above 0")
	case o.SubscriptionsPerTopic < 0 || o.SubscriptionsPerTopic > maxGroups:
		return fmt.Errorf("subscriptionsPerTopic must be from 0 to %d", maxGroups)
	case o.SubscriptionsPerTopic > 0 && o.ConsumerPerSubscription < 1:
		return errors.New("consumerPerSubscription must be above 0")
	case !(min(o.ProducerRate, o.ConsumerBacklogSizeGB, o.TestDurationMinutes, o.WarmupDurationMinutes) >= 0):
		return errors.New("producerRate, consumerBacklogSizeGB and the durations must be 0 or more")
	case o.ConsumerBacklogSizeGB > 0 && (o.ProducerRate == 0 || o.SubscriptionsPerTopic == 0):
		return errors.New("consumerBacklogSizeGB needs a producerRate and a subscription")
	case !(min(o.RandomBytesRatio, o.BacklogDrainRatio) >= 0 && max(o.RandomBytesRatio, o.BacklogDrainRatio) <= 1):
		return errors.New("randomBytesRatio and backlogDrainRatio must be from 0 to 1")
	}
	return nil
}

// backlogOfEach is in bytes. OpenMessaging's size is that of all subscriptions together.
func (o openMessaging) backlogOfEach() float64 {
	return math.Ceil(o.ConsumerBacklogSizeGB * (1 << 30) / float64(max(o.SubscriptionsPerTopic, 1)))
}

func (o openMessaging) groups() (groups []Flags) {
	for number := range o.SubscriptionsPerTopic {
		group := Flags{"name": {fmt.Sprint("subscription-", number+1)}, "consumers": valueOf(o.ConsumerPerSubscription)}
		if o.ConsumerBacklogSizeGB > 0 {
			group["backlog"] = Values{fmt.Sprintf("%.0f", o.backlogOfEach())}
			group["backlog-leftover"] = valueOf(1 - o.BacklogDrainRatio)
		}
		groups = append(groups, group)
	}
	return groups
}

func (o openMessaging) duration(w *Workload) Values {
	if o.ConsumerBacklogSizeGB == 0 {
		return minutes(o.TestDurationMinutes)
	}
	w.note("testDurationMinutes counts from when the backlog is built, and not from when it is drained")
	return minutes(o.TestDurationMinutes + o.backlogOfEach()/o.ProducerRate/float64(o.MessageSize)/60)
}

func (o openMessaging) addKeys(w *Workload, flags Flags) error {
	distributor := strings.ToUpper(o.KeyDistributor)
	order, known := map[string]string{"KEY_ROUND_ROBIN": "range", "RANDOM_NANO": "random"}[distributor]
	switch {
	case known:
		flags["key-distribution"] = Values{order}
		flags["record-key-range"] = Values{openMessagingKeys}
		w.note("keyDistributor: the " + openMessagingKeys + " keys are numbers of up to 4 bytes, and not 10 letters")
	case distributor != "NO_KEY":
		return fmt.Errorf("keyDistributor is %q, and not NO_KEY, KEY_ROUND_ROBIN or RANDOM_NANO", o.KeyDistributor)
	}
	return nil
}

func (o openMessaging) payloads(w *Workload, dir string) ([][]byte, error) {
	size := int(o.MessageSize)
	pool := int(o.RandomizedPayloadPoolSize)
	switch {
	case size > maxPayloadBytes:
		return nil, errors.New("messageSize may be at most 1 GiB")
	case !o.UseRandomizedPayloads && o.PayloadFile == "":
		return nil, errors.New("the workload needs a payloadFile, or useRandomizedPayloads")
	case !o.UseRandomizedPayloads:
		payload, err := readPayload(o.PayloadFile, dir, size)
		w.Attached[filepath.Base(o.PayloadFile)] = payload
		return [][]byte{payload}, err
	case pool < 1 || pool > maxPayloadPool || pool > maxPayloadBytes/size:
		return nil, fmt.Errorf("randomizedPayloadPoolSize must be from 1 to %d, and hold at most 1 GiB", maxPayloadPool)
	}
	random := rand.NewChaCha8([32]byte{}) // All workers need the same values.
	payloads := slices.Collect(slices.Chunk(make([]byte, pool*size), size))
	for _, payload := range payloads {
		_, _ = random.Read(payload[:int(float64(size)*o.RandomBytesRatio)]) // It cannot fail.
	}
	return payloads, nil
}

// readPayload looks where OpenMessaging does, which is the current folder, and then where its repository has the file
// in relation to a workload, and then beside the workload.
func readPayload(path, dir string, size int) ([]byte, error) {
	places := []string{path, filepath.Join(dir, path), filepath.Join(dir, "..", path), filepath.Join(dir, "../..", path)}
	for _, place := range append(places, filepath.Join(dir, filepath.Base(path))) {
		file, err := os.Open(place)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		payload, err := io.ReadAll(io.LimitReader(file, int64(size)+1))
		_ = file.Close()
		if err == nil && len(payload) != size {
			err = fmt.Errorf("payloadFile %s does not have the messageSize of %d bytes", place, size)
		}
		return payload, err
	}
	return nil, fmt.Errorf("payloadFile %s is neither in the current folder nor near the workload", path)
}

func (w *Workload) note(text string) { w.Notes = append(w.Notes, text) }

func unknownKeys(unknown map[string]yaml.Node) (notes []string) {
	for _, key := range slices.Sorted(maps.Keys(unknown)) {
		notes = append(notes, fmt.Sprintf("%q is not a key that kgo knows, and has no effect", key))
	}
	return notes
}

func valueOf[T int32 | float64](number T) Values { return Values{fmt.Sprint(number)} }

func minutes(number float64) Values {
	const century = 100 * 365 * 24 * 60
	return Values{time.Duration(min(number, century) * float64(time.Minute)).Round(time.Millisecond).String()}
}
