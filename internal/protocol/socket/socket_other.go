//go:build !linux

package socket

import "net"

// New returns the stream of conn.
func New(conn net.Conn) Stream { return &portable{Conn: conn} }
