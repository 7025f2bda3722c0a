package kafkatest

import (
	"context"
	"net"
	"strconv"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/frame"
)

// Proxy stands in front of every broker of a cluster, on loopback, and makes the brokers advertise it.
// Like a broker, it serves the requests of a connection one at a time.
type Proxy struct {
	// Addresses are for clients to bootstrap from.
	Addresses []string

	t       testing.TB
	ports   map[int32]int32 // from a broker's to the proxy's
	closing context.Context
	serving sync.WaitGroup

	mu       sync.Mutex
	faults   []*Injected
	watcher  func(kmsg.Request)
	versions Versions // nil unless some are hidden
}

// NewProxy fronts the brokers at the given loopback addresses, until the test ends.
func NewProxy(t testing.TB, brokers []string) *Proxy {
	t.Helper()
	closing, stop := context.WithCancel(context.Background())
	p := &Proxy{t: t, ports: map[int32]int32{}, closing: closing}
	t.Cleanup(func() {
		stop()
		p.serving.Wait()
	})
	listeners := map[string]net.Listener{}
	for _, broker := range brokers {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		Must(t, err)
		context.AfterFunc(closing, func() { _ = listener.Close() })
		p.ports[portOf(broker)] = portOf(listener.Addr().String())
		p.Addresses = append(p.Addresses, listener.Addr().String())
		listeners[broker] = listener
	}
	for broker, listener := range listeners {
		p.serving.Go(func() {
			for {
				conn, err := listener.Accept()
				if err != nil {
					return
				}
				p.serving.Go(func() { p.serve(conn, broker) })
			}
		})
	}
	return p
}

// Watch has see called with each request as it arrives, from several goroutines at once.
func (p *Proxy) Watch(see func(kmsg.Request)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watcher = see
}

func (p *Proxy) tellWatcher(request kmsg.Request) {
	p.mu.Lock()
	see := p.watcher
	p.mu.Unlock()
	if see != nil {
		see(request)
	}
}

func portOf(address string) int32 {
	_, text, _ := net.SplitHostPort(address)
	port, _ := strconv.ParseInt(text, 10, 32)
	return int32(port)
}

func (p *Proxy) serve(downstream net.Conn, broker string) {
	defer func() { _ = downstream.Close() }()
	upstream, err := net.Dial("tcp", broker)
	if err != nil {
		return
	}
	defer func() { _ = upstream.Close() }()
	connection := &connection{proxy: p, downstream: downstream, upstream: upstream}
	defer context.AfterFunc(p.closing, connection.cut)()

	for {
		whole, err := readFrame(downstream)
		if err != nil {
			return
		}
		request, err := frame.ParseRequest(whole)
		if err != nil {
			p.t.Errorf("the client sent a request that does not parse: %v", err)
			return
		}
		exchange := &Exchange{Request: request.Body, connection: connection, id: request.CorrelationID, whole: whole}
		p.tellWatcher(request.Body)
		if p.refuseHidden(exchange) {
			continue
		}
		if fault := p.faultFor(request.Body); fault != nil {
			fault.Do(exchange)
		} else {
			exchange.Pass()
		}
	}
}

func (p *Proxy) advertise(reply kmsg.Response) {
	switch reply := reply.(type) {
	case *kmsg.MetadataResponse:
		for i := range reply.Brokers {
			reply.Brokers[i].Port = p.ports[reply.Brokers[i].Port]
		}
	case *kmsg.ApiVersionsResponse:
		p.hideVersions(reply)
	case *kmsg.DescribeClusterResponse:
		for i := range reply.Brokers {
			reply.Brokers[i].Port = p.ports[reply.Brokers[i].Port]
		}
	case *kmsg.ProduceResponse:
		for i := range reply.Brokers {
			reply.Brokers[i].Port = p.ports[reply.Brokers[i].Port]
		}
	case *kmsg.FetchResponse:
		for i := range reply.Brokers {
			reply.Brokers[i].Port = p.ports[reply.Brokers[i].Port]
		}
	case *kmsg.FindCoordinatorResponse:
		reply.Port = p.ports[reply.Port]
		for i := range reply.Coordinators {
			reply.Coordinators[i].Port = p.ports[reply.Coordinators[i].Port]
		}
	}
}
