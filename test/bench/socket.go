//go:build linux

package main

import "net"

// listen serves each connection on loopback, and then closes it.
func listen(serve func(net.Conn)) (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				serve(conn)
				_ = conn.Close()
			}()
		}
	}()
	return listener, nil
}

// readAll and writeZeros are the other end of a plain socket copy.
func readAll(conn net.Conn)    { untilError(conn.Read) }
func writeZeros(conn net.Conn) { untilError(conn.Write) }

func untilError(transfer func([]byte) (int, error)) {
	buffer := make([]byte, 256<<10)
	for {
		if _, err := transfer(buffer); err != nil {
			return
		}
	}
}
