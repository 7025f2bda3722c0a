package assign

import "slices"

// noRack is the number of the rack of members without client.rack. No partition is remote for them, as in Java.
const noRack = 0

// memberRacks numbers the racks of a group's members.
type memberRacks struct {
	numbers  map[string]int
	ofMember []int
	replicas map[string][][]string // Group.Racks
}

func newMemberRacks(group Group) *memberRacks {
	r := &memberRacks{numbers: map[string]int{"": noRack}, replicas: group.Racks}
	for _, member := range group.Members {
		if _, known := r.numbers[member.Rack]; !known {
			r.numbers[member.Rack] = len(r.numbers)
		}
		r.ofMember = append(r.ofMember, r.numbers[member.Rack])
	}
	return r
}

// known is false if the members or the replicas have no racks at all.
func (r *memberRacks) known() bool { return len(r.numbers) > 1 && len(r.replicas) > 0 }

// replicaRacks returns the names of a partition's racks, sorted.
func (r *memberRacks) replicaRacks(p partition) []string {
	if int(p.id) >= len(r.replicas[p.topic]) {
		return nil
	}
	names := slices.Clone(r.replicas[p.topic][p.id])
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// localTo returns the members' racks in which a partition is not remote. The last is noRack.
func (r *memberRacks) localTo(p partition) (racks []int) {
	for _, name := range r.replicaRacks(p) {
		if rack, known := r.numbers[name]; known {
			racks = append(racks, rack)
		}
	}
	return append(racks, noRack)
}

// worthHeeding is Java's test of whether to heed racks: one of the members shares a rack with a replica, and not
// all partitions are in the same racks.
func (r *memberRacks) worthHeeding(members []int, topics []string, sizes map[string]int32) bool {
	inUse := map[string]bool{}
	first := r.replicaRacks(partition{topic: topics[0]})
	differ := false
	for _, topic := range topics {
		for id := range sizes[topic] {
			names := r.replicaRacks(partition{topic: topic, id: id})
			differ = differ || !slices.Equal(names, first)
			for _, name := range names {
				inUse[name] = true
			}
		}
	}
	shared := map[int]bool{}
	for name := range inUse {
		if rack, known := r.numbers[name]; known {
			shared[rack] = true
		}
	}
	return differ && slices.ContainsFunc(members, func(member int) bool { return shared[r.ofMember[member]] })
}
