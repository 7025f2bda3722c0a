package produce

// SetNextSequence moves a partition's sequence, which would otherwise take two billion records.
func (p *Producer) SetNextSequence(topic string, partition, sequence int32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.topics[topic].partitions[partition].nextSequence = sequence
}
