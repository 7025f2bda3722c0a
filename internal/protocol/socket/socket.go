// Package socket reads and writes connections at the least cost for each call.
package socket

import (
	"io"
	"net"
)

// Stream is a connection's bytes. One goroutine may read while another writes.
type Stream interface {
	io.Reader
	// WriteVector writes all of vector, and may change it.
	WriteVector(vector net.Buffers) error
}

type portable struct {
	net.Conn
	vector net.Buffers // a field, so that it does not escape on each call
}

func (p *portable) WriteVector(vector net.Buffers) error {
	p.vector = vector
	_, err := p.vector.WriteTo(p.Conn)
	return err
}
