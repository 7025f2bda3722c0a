package assign

import "slices"

// rackStep is the arrival in a rack of a partition that the rack of the previous step gives up.
type rackStep struct {
	rack     int
	previous int // -1 for the partition that is being placed
	from     *itemsByRackSet
	set      *rackSet
}

// match places a partition in one of its racks, by the shortest chain of others that make way for it. Those that
// are with their owners make way only if mayRevoke is set.
func (m *rackMatching) match(item *rackItem, mayRevoke bool) bool {
	steps := m.addSteps(nil, rackStep{previous: -1, set: item.local})
	for tried, expanded := 0, 0; expanded < len(steps); expanded++ {
		for ; tried < len(steps); tried++ {
			if t := m.nextWithRoom(&m.racks[steps[tried].rack]); t != nil {
				m.shiftAlong(steps, tried, item, t)
				return true
			}
		}
		rack := &m.racks[steps[expanded].rack]
		steps = m.addStepsFrom(steps, expanded, &rack.moving)
		if mayRevoke {
			steps = m.addStepsFrom(steps, expanded, &rack.staying)
		}
	}
	if mayRevoke {
		for _, step := range steps {
			m.racks[step.rack].full = true
		}
	}
	return false
}

func (m *rackMatching) addStepsFrom(steps []rackStep, previous int, from *itemsByRackSet) []rackStep {
	for _, set := range from.sets {
		if len(from.stacks[set]) > 0 {
			steps = m.addSteps(steps, rackStep{previous: previous, from: from, set: set})
		}
	}
	return steps
}

// addSteps adds the step once for each rack of its set that the search has not reached.
func (m *rackMatching) addSteps(steps []rackStep, step rackStep) []rackStep {
	for _, rack := range step.set.racks {
		reached := slices.ContainsFunc(steps, func(s rackStep) bool { return s.rack == rack })
		if !reached && !m.racks[rack].full {
			step.rack = rack
			steps = append(steps, step)
		}
	}
	return steps
}

// shiftAlong gives t the partition of the last step. Each of the others takes the place of the one after it.
func (m *rackMatching) shiftAlong(steps []rackStep, last int, item *rackItem, t *taker) {
	m.countOneMore(t)
	for step := steps[last]; step.previous >= 0; step = steps[step.previous] {
		displaced := step.from.pop(step.set)
		vacated := displaced.taker
		m.place(displaced, t)
		t = vacated
	}
	m.place(item, t)
}
