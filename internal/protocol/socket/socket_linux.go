package socket

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// maxPieces is Linux's IOV_MAX.
const maxPieces = 1024

// New returns the stream of conn.
func New(conn net.Conn) Stream {
	if tcp, ok := conn.(*net.TCPConn); ok {
		if raw, err := tcp.SyscallConn(); err == nil {
			s := &direct{raw: raw}
			s.reading.try = s.tryRead
			s.writing.try = s.tryWrite
			return s
		}
	}
	return &portable{Conn: conn}
}

// direct makes its system calls without telling the scheduler, which is safe because the socket never blocks.
// Told, the scheduler wakes its monitor thread for each one, and that costs a client that mostly waits for
// its broker a third more CPU time. BenchmarkExchange shows it.
type direct struct {
	raw              syscall.RawConn
	reading, writing transfer

	into   []byte
	pieces []syscall.Iovec
}

// transfer is the state of one direction. Its function is made once, so that a call allocates nothing.
type transfer struct {
	try   func(fd uintptr) (finished bool)
	count int
	errno syscall.Errno
}

func (t *transfer) call(trap, fd uintptr, data unsafe.Pointer, length int) (finished bool) {
	for {
		count, _, errno := syscall.RawSyscall(trap, fd, uintptr(data), uintptr(length))
		if errno != syscall.EINTR {
			t.count = int(count)
			t.errno = errno
			return errno != syscall.EAGAIN
		}
	}
}

func (s *direct) tryRead(fd uintptr) bool {
	return s.reading.call(syscall.SYS_READ, fd, unsafe.Pointer(&s.into[0]), len(s.into))
}

func (s *direct) tryWrite(fd uintptr) bool {
	return s.writing.call(syscall.SYS_WRITEV, fd, unsafe.Pointer(&s.pieces[0]), len(s.pieces))
}

func (s *direct) Read(into []byte) (int, error) {
	if len(into) == 0 {
		return 0, nil
	}
	s.into = into
	err := s.raw.Read(s.reading.try)
	s.into = nil
	switch {
	case err != nil:
		return 0, err
	case s.reading.errno != 0:
		return 0, os.NewSyscallError("read", s.reading.errno)
	case s.reading.count == 0:
		return 0, io.EOF
	}
	return s.reading.count, nil
}

func (s *direct) WriteVector(vector net.Buffers) error {
	for vector = skip(vector, 0); len(vector) > 0; vector = skip(vector, s.writing.count) {
		s.pieces = s.pieces[:0]
		for _, data := range vector[:min(len(vector), maxPieces)] {
			piece := syscall.Iovec{Base: unsafe.SliceData(data)}
			piece.SetLen(len(data))
			s.pieces = append(s.pieces, piece)
		}
		err := s.raw.Write(s.writing.try)
		clear(s.pieces)
		if err != nil {
			return err
		}
		if s.writing.errno != 0 {
			return os.NewSyscallError("write", s.writing.errno)
		}
	}
	return nil
}

// skip drops the first count bytes, and the empty pieces after them.
func skip(vector net.Buffers, count int) net.Buffers {
	for len(vector) > 0 && len(vector[0]) <= count {
		count -= len(vector[0])
		vector = vector[1:]
	}
	if len(vector) > 0 {
		vector[0] = vector[0][count:]
	}
	return vector
}
