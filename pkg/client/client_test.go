package client_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/goleak"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func ping(ctx context.Context, c *client.Client) error {
	return c.Retry(ctx, func(ctx context.Context) error {
		_, err := c.Metadata(ctx, client.MetadataQuery{})
		return err
	})
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %q", err, words)
	}
}

// server answers every connection with the same bytes.
func server(t *testing.T, reply string) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = io.WriteString(conn, reply)
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestPipelinedRepliesReachTheirCallers(t *testing.T) {
	c := kafkatest.Client(t, kafkatest.Config(kafkatest.Sandbox(t).Addresses()[:1]))
	var callers sync.WaitGroup
	for i := range 200 {
		callers.Go(func() {
			name := fmt.Sprint("topic", i)
			metadata, err := c.Metadata(t.Context(), client.MetadataQuery{Topics: []string{name}})
			if err != nil || metadata.Topics[0].Name != name {
				t.Errorf("asked for %s, got %+v, %v", name, metadata.Topics, err)
			}
		})
	}
	callers.Wait()
}

func TestKafkaGoRunsOverTheClient(t *testing.T) {
	c := kafkatest.Client(t, kafkatest.Config(kafkatest.Sandbox(t).Addresses()))
	reply, err := (&kafka.Client{Addr: client.AnyBroker(), Transport: c}).CreateTopics(t.Context(),
		&kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{{Topic: "t", NumPartitions: 3, ReplicationFactor: 1}}})
	kafkatest.Must(t, err)
	kafkatest.Must(t, reply.Errors["t"])
	if leader, err := c.Locate(t.Context(), client.Leader("t", 1)); err != nil || leader.ID != 2 {
		t.Errorf("%+v, %v", leader, err)
	}
}

func TestWaitsForABrokerThatIsStarting(t *testing.T) {
	config := kafkatest.Config(kafkatest.Sandbox(t).Addresses()[:1])
	var dials atomic.Int32
	config.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if dials.Add(1) < 5 {
			return nil, syscall.ECONNREFUSED
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	kafkatest.Must(t, ping(t.Context(), kafkatest.Client(t, config)))
}

func TestATimeoutNamesTheLastFailure(t *testing.T) {
	config := kafkatest.Config([]string{"127.0.0.1:1"})
	config.APITimeout = 100 * time.Millisecond
	config.Dial = func(context.Context, string, string) (net.Conn, error) { return nil, syscall.ECONNREFUSED }
	err := ping(t.Context(), kafkatest.Client(t, config))
	if !errors.Is(err, kafka.RequestTimedOut) || !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("got %v", err)
	}
}

func TestASilentBootstrapServerIsPassedOver(t *testing.T) {
	config := kafkatest.Config([]string{server(t, ""), kafkatest.Sandbox(t).Addresses()[0]})
	config.DialTimeout = time.Hour
	kafkatest.Must(t, ping(t.Context(), kafkatest.Client(t, config)))
}

func TestTheWrongProtocolFailsAtOnce(t *testing.T) {
	for reply, want := range map[string]string{
		"HTTP/1.1 400 Bad Request\r\n\r\n": "does not speak Kafka",
		"\x15\x03\x03\x00\x02\x02\x50\x00": "expects TLS",
	} {
		err := ping(t.Context(), kafkatest.Client(t, kafkatest.Config([]string{server(t, reply)})))
		wantError(t, err, want)
		if errors.Is(err, kafka.RequestTimedOut) {
			t.Errorf("it was retried: %v", err)
		}
	}
}

func TestVersionsRespectTheBrokersMinimum(t *testing.T) {
	proxy := kafkatest.NewProxy(t, kafkatest.Sandbox(t).Addresses())
	proxy.Inject(kafkatest.Fault{Key: kmsg.ApiVersions, Do: kafkatest.Edit(func(reply *kmsg.ApiVersionsResponse) {
		reply.ApiKeys = []kmsg.ApiVersionsResponseApiKey{
			{ApiKey: kmsg.Metadata.Int16(), MinVersion: 40, MaxVersion: 50},
		}
	})})
	c := kafkatest.Client(t, kafkatest.Config(proxy.Addresses))
	wantError(t, ping(t.Context(), c), "supports Metadata v40 to v50")
}

func TestCancelAndCloseEndAWait(t *testing.T) {
	proxy := kafkatest.NewProxy(t, kafkatest.Sandbox(t).Addresses())
	c := kafkatest.Client(t, kafkatest.Config(proxy.Addresses[:1]))
	ctx, cancel := context.WithCancel(t.Context())
	proxy.Inject(kafkatest.Fault{Key: kmsg.Metadata, Times: 1, Do: func(*kafkatest.Exchange) { cancel() }})
	proxy.Inject(kafkatest.Fault{Key: kmsg.Metadata, Times: 1, Do: func(*kafkatest.Exchange) { c.Close() }})
	if err := ping(ctx, c); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if err := ping(t.Context(), c); !errors.Is(err, client.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestAnIdleConnectionIsClosed(t *testing.T) {
	config := kafkatest.Config(kafkatest.Sandbox(t).Addresses())
	config.MaxIdle = 10 * time.Millisecond
	config.RequestTimeout = time.Hour
	conn, err := kafkatest.Client(t, config).Connect(t.Context(), client.BrokerID(1))
	kafkatest.Must(t, err)
	kafkatest.Eventually(t, "it is closed", func() bool { return conn.Err() != nil })
}

func TestPropertiesAsPeopleSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"clean":        "bootstrap.servers=a:1,b:2\nclient.id=é\n",
		"BOM and CRLF": "\ufeffbootstrap.servers = a:1, b:2 \r\n\r\n# note\r\nclient.id: \\u00e9\r\n",
		"continued":    "bootstrap.servers=a:1,\\\n  b:2\nclient.id=é\nunrelated=${x}",
	} {
		properties, err := client.ReadProperties(strings.NewReader(text))
		kafkatest.Must(t, err)
		config, err := client.ConfigFromProperties(properties)
		if err != nil || fmt.Sprint(config.BootstrapServers, config.ClientID) != "[a:1 b:2]é" {
			t.Errorf("%s: %+v, %v", name, config, err)
		}
	}
	_, err := client.ReadProperties(strings.NewReader(strings.Repeat("#", 5<<20)))
	wantError(t, err, "limit of 4 MiB")
	secured := client.Properties{"bootstrap.servers": "a:1", "security.protocol": "SASL_SSL"}
	config, err := client.ConfigFromProperties(secured)
	kafkatest.Must(t, err)
	_, _, err = config.SASL.Start(t.Context()) // GSSAPI is Java's default, and this program has not plugged it in.
	wantError(t, err, "Kerberos")
}

func TestAddresses(t *testing.T) {
	_, port, _ := strings.Cut(kafkatest.Sandbox(t).Addresses()[0], ":")
	for _, address := range []string{":" + port, "PLAINTEXT://127.0.0.1:" + port} {
		kafkatest.Must(t, ping(t.Context(), kafkatest.Client(t, kafkatest.Config([]string{address}))))
	}
	_, err := client.New(client.DefaultConfig("broker"))
	wantError(t, err, "is not host:port")
	_, err = client.New(client.DefaultConfig("user:hunter2@broker:9092"))
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
