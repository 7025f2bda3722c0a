package produce

import (
	"encoding/binary"
	"math"
)

// PartitionForKey returns the partition that the Java producer gives a key, among that many partitions.
func PartitionForKey(key []byte, partitions int32) int32 {
	return int32(murmur2(key)&math.MaxInt32) % partitions
}

// murmur2 is 32-bit MurmurHash2 with Kafka's seed.
func murmur2(data []byte) uint32 {
	const seed, multiplier = 0x9747b28c, 0x5bd1e995
	hash := seed ^ uint32(len(data))
	for ; len(data) >= 4; data = data[4:] {
		word := binary.LittleEndian.Uint32(data) * multiplier
		hash = hash*multiplier ^ (word^word>>24)*multiplier
	}
	if len(data) > 0 {
		var tail [4]byte
		copy(tail[:], data)
		hash = (hash ^ binary.LittleEndian.Uint32(tail[:])) * multiplier
	}
	hash = (hash ^ hash>>13) * multiplier
	return hash ^ hash>>15
}
