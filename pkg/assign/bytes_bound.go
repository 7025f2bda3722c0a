package assign

// bytesBound is a load that the fullest broker has in any assignment. It is the largest of the mean load, the largest
// partition, any broker's pinned bytes, and the mean of what each rack has to take.
func (l *layout) bytesBound() (bound int64) {
	byFactor := map[int]int64{}
	ofRack := make([]int64, len(l.sizes))
	var total int64
	for b, bytes := range l.pinnedBytes {
		bound = max(bound, bytes)
		total += bytes
		ofRack[l.rackOf[b]] += bytes
	}
	for i, p := range l.given {
		bound = max(bound, p.Bytes)
		byFactor[int(l.items[i].factor)] += p.Bytes
	}
	for factor, bytes := range byFactor {
		total += int64(factor) * bytes
		spare := -factor // how many of the places that the racks offer stay empty
		for rack := range l.sizes {
			spare += l.most(rack, factor)
		}
		for rack := range l.sizes {
			ofRack[rack] += int64(max(l.least(rack, factor), l.most(rack, factor)-spare)) * bytes
		}
	}
	for rack, size := range l.sizes {
		bound = max(bound, ofRack[rack]/int64(size))
	}
	return max(bound, total/int64(len(l.brokers)))
}
