package assign

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Partitions lists partition numbers by topic.
type Partitions map[string][]int32

// Count is the number of partitions of all topics.
func (p Partitions) Count() (count int) {
	for _, ids := range p {
		count += len(ids)
	}
	return count
}

// Member is a consumer that has joined a group.
type Member struct {
	ID         string
	InstanceID string // group.instance.id
	Topics     []string
	// Owned is what the member was given in that Generation and still holds.
	Owned      Partitions
	Generation int32
	// UserData is what the member's own [Assignor.UserData] returned.
	UserData []byte
	// Rack is its client.rack, if it has one.
	Rack string
}

// Group is what an assignor has to work from.
type Group struct {
	// Topics has the number of partitions of each topic that exists.
	Topics  map[string]int32
	Members []Member
	// Racks has, by topic and then by partition number, the racks of the brokers that hold a replica, in sync or
	// not. With it the range and sticky assignors prefer a member that can fetch from its own rack (KIP-881).
	// It may be left out, and is not needed unless a member has a rack.
	Racks map[string][][]string
}

// Share is what one member is given.
type Share struct {
	Partitions Partitions
	// UserData reaches the member's [Assignor.OnAssignment].
	UserData []byte
}

// Assignor is a strategy for sharing partitions out in a classic group. Only Name and Assign are required.
type Assignor struct {
	// Name is how members agree on a strategy. Members of other clients may join if theirs has the same name.
	Name string
	// Cooperative lets members go on reading during a rebalance. A partition that changes hands is then
	// held back for one round, in which its old owner gives it up.
	Cooperative bool
	// Assign runs on the group's leader, and returns shares by member id. The members are sorted: static ones by
	// instance id, then the rest by id.
	Assign func(Group) (map[string]Share, error)
	// UserData runs on each member as it joins. Here self.Owned is its last share, even if it has given that up.
	UserData func(self Member) []byte
	// OnAssignment runs on each member when it learns its share.
	OnAssignment func(Share)
}

// Run calls Assign and checks its answer. Every member has a share in the result, with sorted partitions.
func (a Assignor) Run(group Group) (map[string]Share, error) {
	group.Members = slices.SortedFunc(slices.Values(group.Members), compareMembers)
	proposed, err := a.Assign(group)
	if err != nil {
		return nil, fmt.Errorf("assignor %s: %w", a.Name, err)
	}

	var owners map[partition]int
	if a.Cooperative {
		owners = claims(group.Members)
	}
	shares := make(map[string]Share, len(group.Members))
	given := map[partition]string{}
	for i, member := range group.Members {
		share := Share{Partitions: Partitions{}, UserData: proposed[member.ID].UserData}
		for _, p := range proposed[member.ID].Partitions.list() {
			if other, twice := given[p]; twice {
				return nil, fmt.Errorf("assignor %s gives %v to both %s and %s", a.Name, p, other, member.ID)
			}
			given[p] = member.ID
			if p.id < 0 || p.id >= group.Topics[p.topic] {
				return nil, fmt.Errorf("assignor %s gives %s the partition %v, which does not exist",
					a.Name, member.ID, p)
			}
			if owner, owned := owners[p]; !owned || owner == i {
				share.Partitions[p.topic] = append(share.Partitions[p.topic], p.id)
			}
		}
		shares[member.ID] = share
	}
	for id := range proposed {
		if _, isMember := shares[id]; !isMember {
			return nil, fmt.Errorf("assignor %s gives a share to %s, which is not a member", a.Name, id)
		}
	}
	return shares, nil
}

func compareMembers(a, b Member) int {
	if (a.InstanceID == "") != (b.InstanceID == "") {
		return cmp.Compare(b.InstanceID, a.InstanceID)
	}
	return cmp.Or(cmp.Compare(a.InstanceID, b.InstanceID), cmp.Compare(a.ID, b.ID))
}

type partition struct {
	topic string
	id    int32
}

func (p partition) String() string { return fmt.Sprintf("%s-%d", p.topic, p.id) }

// list is sorted by topic, then by number.
func (p Partitions) list() (list []partition) {
	for _, topic := range slices.Sorted(maps.Keys(p)) {
		for _, id := range slices.Sorted(slices.Values(p[topic])) {
			list = append(list, partition{topic: topic, id: id})
		}
	}
	return list
}

// nobody stands where a member's index would.
const nobody = -1

// claims finds each partition's owner, as an index into members. The newest claim counts, and two
// from the same generation leave it to nobody.
func claims(members []Member) map[partition]int {
	owners := map[partition]int{}
	generations := map[partition]int32{}
	for i, member := range members {
		for _, p := range member.Owned.list() {
			switch newest, claimed := generations[p]; {
			case !claimed || member.Generation > newest:
				owners[p] = i
				generations[p] = member.Generation
			case member.Generation == newest && owners[p] != i:
				owners[p] = nobody
			}
		}
	}
	return owners
}

// assignment collects shares.
type assignment map[string]Share

func (d assignment) give(member Member, p partition) {
	if d[member.ID].Partitions == nil {
		d[member.ID] = Share{Partitions: Partitions{}}
	}
	d[member.ID].Partitions[p.topic] = append(d[member.ID].Partitions[p.topic], p.id)
}
