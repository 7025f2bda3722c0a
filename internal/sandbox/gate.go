package sandbox

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/frame"
)

// maxRequestBytes is Kafka's socket.request.max.bytes.
const maxRequestBytes = 100 << 20

var errRefused = errors.New("not a request that the sandbox serves")

type listener struct {
	net.Listener
	sandbox *Sandbox
}

func (s *Sandbox) listen(network, address string) (net.Listener, error) {
	inner, err := net.Listen(network, address)
	return listener{Listener: inner, sandbox: s}, err
}

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &gate{Conn: conn, sandbox: l.sandbox, in: bufio.NewReader(conn), edits: map[int32]edit{}}, nil
}

// gate is a client's connection as kfake sees it. Like Kafka, it hangs up on what it does not serve.
type gate struct {
	net.Conn
	sandbox *Sandbox
	in      *bufio.Reader

	rewritten []byte // of the current request, still to be read
	untouched int    // bytes of the current request that pass as they are

	mu    sync.Mutex
	edits map[int32]edit // by correlation id
}

// edit finishes the reply to one request.
type edit struct {
	request kmsg.Request
	apply   func(kmsg.Response)
}

func (g *gate) Read(out []byte) (int, error) {
	if len(g.rewritten) == 0 && g.untouched == 0 {
		if err := g.admit(); err != nil {
			return 0, err
		}
	}
	if len(g.rewritten) > 0 {
		n := copy(out, g.rewritten)
		g.rewritten = g.rewritten[n:]
		return n, nil
	}
	n, err := g.in.Read(out[:min(len(out), g.untouched)])
	g.untouched -= n
	return n, err
}

func (g *gate) admit() error {
	const sizeAndKey = 6
	head, err := g.in.Peek(sizeAndKey)
	if err != nil {
		return err
	}
	size := binary.BigEndian.Uint32(head)
	key := kmsg.Key(binary.BigEndian.Uint16(head[4:]))
	if size < sizeAndKey || size > maxRequestBytes || !served(key) {
		g.sandbox.logger.Debug("refused", "api", key.Name(), "bytes", size, "client", g.RemoteAddr())
		return errRefused
	}
	g.sandbox.logger.Debug("request", "api", key.Name(), "bytes", size, "client", g.RemoteAddr())
	hook := g.sandbox.hookFor(key)
	if hook == nil {
		g.untouched = 4 + int(size)
		return nil
	}

	whole := make([]byte, 4+size)
	if _, err := io.ReadFull(g.in, whole); err != nil {
		return err
	}
	request, err := frame.ParseRequest(whole)
	if err != nil {
		return err
	}
	apply := hook(request.Body)
	g.rewritten = request.Bytes()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.edits[request.CorrelationID] = edit{request: request.Body, apply: apply}
	return nil
}

// Write relies on kfake to write each reply in one call.
func (g *gate) Write(whole []byte) (int, error) {
	id := frame.ReplyID(whole)
	g.mu.Lock()
	pending, found := g.edits[id]
	delete(g.edits, id)
	g.mu.Unlock()
	if !found {
		return g.Conn.Write(whole)
	}

	reply, err := frame.ParseReply(whole, pending.request)
	if err != nil {
		return 0, err
	}
	pending.apply(reply)
	_, err = g.Conn.Write(frame.ReplyBytes(id, reply))
	return len(whole), err
}
