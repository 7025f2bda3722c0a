//go:build linux

package main

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// startDiscarding runs a broker that acknowledges all records and keeps none, so that a client shows its own ceiling.
func startDiscarding(topic string) (net.Listener, error) {
	return listen(func(conn net.Conn) { discarding{topic: topic, address: conn.LocalAddr().(*net.TCPAddr)}.serve(conn) })
}

type discarding struct {
	topic   string
	address *net.TCPAddr
}

func (d discarding) serve(conn net.Conn) {
	in := bufio.NewReaderSize(conn, 256<<10)
	out := bufio.NewWriter(conn)
	var frame, response []byte
	for size := make([]byte, 4); ; {
		if _, err := io.ReadFull(in, size); err != nil {
			return
		}
		length := int(binary.BigEndian.Uint32(size))
		frame = slices.Grow(frame[:0], length)[:length]
		if _, err := io.ReadFull(in, frame); err != nil {
			return
		}
		// The size overwrites the request's key and version, and the correlation id follows them.
		response = append(response[:0], frame[:8]...)
		response = d.respond(parseRequest(frame)).AppendTo(response)
		binary.BigEndian.PutUint32(response, uint32(len(response)-4))
		// The next read sees a failure.
		_, _ = out.Write(response)
		if in.Buffered() == 0 {
			_ = out.Flush()
		}
	}
}

// parseRequest knows only headers without tagged fields. ApiVersions may have them, but its body is not needed.
func parseRequest(frame []byte) kmsg.Request {
	request := kmsg.RequestForKey(int16(binary.BigEndian.Uint16(frame)))
	request.SetVersion(int16(binary.BigEndian.Uint16(frame[2:])))
	clientIDLength := max(int16(binary.BigEndian.Uint16(frame[8:])), 0)
	_ = request.ReadFrom(frame[10+clientIDLength:])
	return request
}

func (d discarding) respond(request kmsg.Request) kmsg.Response {
	switch request := request.(type) {
	case *kmsg.ProduceRequest:
		response := &kmsg.ProduceResponse{Version: request.Version}
		for _, topic := range request.Topics {
			acks := kmsg.ProduceResponseTopic{Topic: topic.Topic}
			for _, p := range topic.Partitions {
				ack := kmsg.ProduceResponseTopicPartition{Partition: p.Partition, LogAppendTime: -1}
				acks.Partitions = append(acks.Partitions, ack)
			}
			response.Topics = append(response.Topics, acks)
		}
		return response
	case *kmsg.MetadataRequest:
		topic := kmsg.MetadataResponseTopic{Topic: &d.topic}
		for id := range int32(usualPartitions) {
			partition := kmsg.MetadataResponseTopicPartition{Partition: id, Replicas: []int32{0}, ISR: []int32{0}}
			topic.Partitions = append(topic.Partitions, partition)
		}
		return &kmsg.MetadataResponse{
			Version: request.Version,
			Topics:  []kmsg.MetadataResponseTopic{topic},
			Brokers: []kmsg.MetadataResponseBroker{{Host: d.address.IP.String(), Port: int32(d.address.Port)}},
		}
	default:
		return apiVersions(request.GetVersion())
	}
}

// apiVersions offers only versions without tagged fields. librdkafka compresses with zstd only for a broker that also
// offers Fetch v10.
func apiVersions(version int16) kmsg.Response {
	offered := map[kmsg.Key]int16{kmsg.Produce: 8, kmsg.Fetch: 11, kmsg.Metadata: 8, kmsg.ApiVersions: 3}
	response := &kmsg.ApiVersionsResponse{Version: version}
	for key, newest := range offered {
		api := kmsg.ApiVersionsResponseApiKey{ApiKey: key.Int16(), MaxVersion: newest}
		response.ApiKeys = append(response.ApiKeys, api)
	}
	if version > offered[kmsg.ApiVersions] {
		response.Version = 0
		response.ErrorCode = kerr.UnsupportedVersion.Code
	}
	return response
}
