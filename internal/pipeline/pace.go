package pipeline

import "time"

// pace sizes a group member's polls to its sink. A member commits and rebalances only in a poll, and loses its place
// if max.poll.interval.ms passes without one. A pipe takes its first 64 KiB at once however slow its reader is, so a
// poll is only a small part of what the sink has taken since it last kept the member waiting.
type pace struct {
	streak   int64
	returned time.Time
}

func (p *pace) handedOut(records int, now time.Time) {
	p.streak += int64(records)
	p.returned = now
}

func (p *pace) next(now time.Time) int {
	const slow, part, most = 100 * time.Millisecond, 16, 1 << 30
	if now.Sub(p.returned) > slow {
		p.streak = 0
	}
	return 1 + int(min(p.streak/part, most))
}
