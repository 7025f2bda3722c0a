//go:build linux

package main

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// startDiscarding runs a broker that acknowledges all records and keeps none, so that a client shows its own ceiling.
func startDiscarding() (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				go discard(conn)
			}
		}()
	}
	return listener, err
}

func discard(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	in, out := bufio.NewReaderSize(conn, 256<<10), bufio.NewWriter(conn)
	var frame, reply []byte
	for size := make([]byte, 4); ; {
		if _, err := io.ReadFull(in, size); err != nil {
			return
		}
		length := int(binary.BigEndian.Uint32(size))
		frame = slices.Grow(frame[:0], length)[:length]
		if _, err := io.ReadFull(in, frame); err != nil {
			return
		}
		request := kmsg.RequestForKey(int16(binary.BigEndian.Uint16(frame)))
		request.SetVersion(int16(binary.BigEndian.Uint16(frame[2:])))
		reply = answer(request, frame[10+max(int16(binary.BigEndian.Uint16(frame[8:])), 0):], conn.LocalAddr().(*net.TCPAddr)).AppendTo(append(reply[:0], frame[:8]...))
		binary.BigEndian.PutUint32(reply, uint32(len(reply)-4))
		if _, _ = out.Write(reply); in.Buffered() == 0 {
			_ = out.Flush() // The next read sees a failure.
		}
	}
}

// answer offers only versions without tagged fields, whose headers are all alike.
func answer(request kmsg.Request, body []byte, address *net.TCPAddr) kmsg.Response {
	_ = request.ReadFrom(body)
	switch request := request.(type) {
	case *kmsg.ProduceRequest:
		reply := &kmsg.ProduceResponse{Version: request.Version}
		for _, topic := range request.Topics {
			acks := kmsg.ProduceResponseTopic{Topic: topic.Topic}
			for _, p := range topic.Partitions {
				acks.Partitions = append(acks.Partitions, kmsg.ProduceResponseTopicPartition{Partition: p.Partition, LogAppendTime: -1})
			}
			reply.Topics = append(reply.Topics, acks)
		}
		return reply
	case *kmsg.MetadataRequest:
		topic := kmsg.MetadataResponseTopic{Topic: new(peersTopic)}
		for id := range int32(usualPartitions) {
			topic.Partitions = append(topic.Partitions, kmsg.MetadataResponseTopicPartition{Partition: id, Replicas: []int32{0}, ISR: []int32{0}})
		}
		return &kmsg.MetadataResponse{Version: request.Version, Topics: []kmsg.MetadataResponseTopic{topic},
			Brokers: []kmsg.MetadataResponseBroker{{Host: address.IP.String(), Port: int32(address.Port)}}}
	default:
		// librdkafka compresses with zstd only for a broker that also offers Fetch v10.
		reply := &kmsg.ApiVersionsResponse{Version: request.GetVersion()}
		for key, newest := range map[kmsg.Key]int16{kmsg.Produce: 8, kmsg.Fetch: 11, kmsg.Metadata: 8, kmsg.ApiVersions: 3} {
			reply.ApiKeys = append(reply.ApiKeys, kmsg.ApiVersionsResponseApiKey{ApiKey: key.Int16(), MaxVersion: newest})
		}
		if reply.Version > 3 {
			reply.Version, reply.ErrorCode = 0, 35 // UNSUPPORTED_VERSION
		}
		return reply
	}
}
