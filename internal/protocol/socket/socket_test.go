package socket_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"testing"

	"github.com/kgo-cli/kgo/internal/protocol/socket"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

func TestAVectorLargerThanTheSocketArrivesWhole(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	defer func() { _ = listener.Close() }()
	near, err := net.Dial("tcp", listener.Addr().String())
	kafkatest.Must(t, err)
	far, err := listener.Accept()
	kafkatest.Must(t, err)
	defer func() { _ = far.Close() }()

	source := rand.NewChaCha8([32]byte{})
	vector := make(net.Buffers, 3000)
	for i := range vector {
		vector[i] = make([]byte, i%7*2000)
		_, _ = source.Read(vector[i])
	}
	want := bytes.Join(vector, nil)
	written := make(chan error, 1)
	go func() {
		written <- socket.New(near).WriteVector(vector)
		_ = near.Close()
	}()
	got, err := io.ReadAll(socket.New(far))
	kafkatest.Must(t, err)
	kafkatest.Must(t, <-written)
	if !bytes.Equal(got, want) {
		t.Errorf("read %d bytes that differ from the %d written", len(got), len(want))
	}
}
