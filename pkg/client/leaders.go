package client

// LeaderHint is what a broker says of a partition's new leader when it refuses a Produce or Fetch (KIP-951).
type LeaderHint struct {
	TopicPartition
	LeaderEpoch int32
	// Leader has only an ID if the reply did not give its address.
	Leader Broker
}

// ApplyLeaderHint makes the hinted broker reachable by [BrokerID] before any metadata lists it. From then on,
// [Client.Metadata] does not go back behind the hint's leader epoch.
func (c *Client) ApplyLeaderHint(hint LeaderHint) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if hint.Leader.Host != "" && c.brokers != nil {
		c.brokers[hint.Leader.ID] = hint.Leader
	}
}
