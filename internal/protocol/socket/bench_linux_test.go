package socket_test

import (
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/internal/protocol/socket"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

// echoed returns a connection to another process, which sends back what it gets. That keeps the peer's CPU time, and
// its goroutines, out of this one.
func echoed(b *testing.B) *net.TCPConn {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(b, err)
	defer func() { _ = listener.Close() }()
	near, err := net.Dial("tcp", listener.Addr().String())
	kafkatest.Must(b, err)
	far, err := listener.Accept()
	kafkatest.Must(b, err)
	file, err := far.(*net.TCPConn).File()
	kafkatest.Must(b, err)
	kafkatest.Must(b, far.Close())
	kafkatest.Must(b, syscall.SetNonblock(int(file.Fd()), false))

	cat := exec.Command("cat")
	cat.Stdin = file
	cat.Stdout = file
	cat.Stderr = os.Stderr
	kafkatest.Must(b, cat.Start())
	kafkatest.Must(b, file.Close())
	b.Cleanup(func() {
		kafkatest.Must(b, near.Close())
		kafkatest.Must(b, cat.Wait())
	})
	return near.(*net.TCPConn)
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	kafkatest.Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkExchange compares the CPU time of a request and its reply with raw system calls and with package net. The
// pause stands for a broker's work or a paced load, during which the Go runtime goes to sleep.
func BenchmarkExchange(b *testing.B) {
	for _, pause := range []time.Duration{0, time.Millisecond} {
		b.Run("pause="+pause.String()+"/raw", func(b *testing.B) { exchange(b, socket.New(echoed(b)), pause) })
		b.Run("pause="+pause.String()+"/net", func(b *testing.B) {
			exchange(b, socket.New(struct{ *net.TCPConn }{echoed(b)}), pause)
		})
	}
}

func exchange(b *testing.B, stream socket.Stream, pause time.Duration) {
	head, records, reply := make([]byte, 64), make([]byte, 1024), make([]byte, 64+1024)
	before := cpuTime(b)
	for b.Loop() {
		kafkatest.Must(b, stream.WriteVector(net.Buffers{head, records}))
		_, err := io.ReadFull(stream, reply)
		kafkatest.Must(b, err)
		time.Sleep(pause)
	}
	b.ReportMetric(float64(cpuTime(b)-before)/float64(b.N), "cpu-ns/op")
}
