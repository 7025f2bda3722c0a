package copyjob

import (
	"maps"

	"github.com/kgo-cli/kgo/internal/ops/move"
)

// Summary counts what the job has committed while this process ran, together with any others of the job.
type Summary struct {
	Job string `json:"job"`
	// Guarantee is "exactly-once" or "at-least-once".
	Guarantee string         `json:"guarantee"`
	Topics    []TopicSummary `json:"topics"`
	Total     move.Tally     `json:"total"`
	Groups    []GroupResult  `json:"groups"`
}

// TopicSummary is one topic's share of a Summary.
type TopicSummary struct {
	Topic      string `json:"topic"`
	Target     string `json:"target"`
	Partitions int32  `json:"partitions"`
	// Created is true if the target lacked the topic. The next fields then say how it is made.
	Created           bool              `json:"created"`
	ReplicationFactor int16             `json:"replicationFactor,omitempty"`
	Settings          map[string]string `json:"settings,omitempty"`
	LeftOut           []LeftOut         `json:"leftOut,omitempty"`
	move.Tally
}

// note takes in progress that is known to be committed.
func (j *Job) note(progress saved) {
	if j.first == nil {
		j.first = maps.Clone(progress)
	}
	maps.Copy(j.latest, progress)
	if j.OnProgress != nil {
		j.OnProgress(j.Summary())
	}
}

// Summary says after [Job.Plan] what a run would create and copy.
func (j *Job) Summary() Summary {
	summary := Summary{Job: j.Name, Guarantee: "exactly-once", Groups: []GroupResult{}}
	if j.AtLeastOnce {
		summary.Guarantee = "at-least-once"
	}
	for _, r := range j.plan.routes {
		topic := TopicSummary{Topic: r.source.Name, Target: r.target.name, Partitions: r.target.partitions}
		if r.creation != nil {
			topic.Created = true
			topic.ReplicationFactor = r.creation.ReplicationFactor
			topic.Settings = r.creation.Configs
			topic.LeftOut = r.leftOut
		}
		for _, tp := range r.source.List() {
			key := j.plan.key(tp)
			span := j.plan.spans[tp]
			now, _, found := j.latest.find(key)
			if !found {
				now.Progress = span.Begin()
			}
			before := now
			if j.first != nil {
				before, _, _ = j.first.find(key)
			}
			topic.Count(before.Progress, now.Progress, span)
		}
		summary.Topics = append(summary.Topics, topic)
		summary.Total.Include(topic.Tally)
	}
	return summary
}
