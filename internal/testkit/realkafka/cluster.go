//go:build unix

// Package realkafka runs Apache Kafka's brokers and tools on loopback, for the comparison suite and the benchmarks.
package realkafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Newest is the release whose tools kgo is held to, and whose brokers run unless KAFKA_VERSION names another.
const Newest = "4.4.0"

// Brokers is the size of the cluster. Broker 1 is also the controller. Broker 2 is in rack b, and the others in a.
const Brokers = 3

// Cluster is running brokers, the Java tools and a fresh build of kgo.
type Cluster struct {
	Version   string
	Addresses []string
	// Dir is for files that may go with the cluster.
	Dir string
	// Kgo is the path of the binary.
	Kgo string

	root, javaBin string
}

// Start installs what is missing and starts the brokers, each with the given key=value settings.
func Start(ctx context.Context, settings ...string) (c *Cluster, err error) {
	c = &Cluster{Version: cmp.Or(os.Getenv("KAFKA_VERSION"), Newest)}
	if c.root, err = output(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}")); err != nil {
		return nil, err
	}
	if c.javaBin, err = c.script(ctx, []string{"KAFKA_VERSION=" + Newest}, "bin"); err != nil {
		return nil, err
	}
	if c.Dir, err = os.MkdirTemp("", "kgo-kafka-"); err != nil {
		return nil, err
	}
	if c.Kgo, err = c.Build(ctx, "."); err != nil {
		return nil, errors.Join(err, os.RemoveAll(c.Dir))
	}

	environment := []string{"RACKS=a,b", "BROKERS=" + strconv.Itoa(Brokers), "PORT=" + strconv.Itoa(freePorts(Brokers+1)+1)}
	// Deleted topics give their disk space back at once.
	settings = append([]string{"log.segment.delete.delay.ms=0", "log.initial.task.delay.ms=100"}, settings...)
	addresses, err := c.script(ctx, environment, append([]string{"start", c.brokersDir()}, settings...)...)
	if err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	c.Addresses = strings.Split(addresses, ",")
	return c, nil
}

// StartBeside runs another cluster, of one broker, until its stop is called. settings gets the port of the plaintext
// listener, which the controller's comes before, and free ports after it.
func (c *Cluster) StartBeside(ctx context.Context, dir string, settings func(port int) []string) (stop func() error, err error) {
	port := freePorts(10) + 1
	_, err = c.script(ctx, []string{"BROKERS=1", "PORT=" + strconv.Itoa(port)}, append([]string{"start", dir}, settings(port)...)...)
	return func() error {
		_, err := c.script(context.Background(), nil, "stop", dir)
		return err
	}, err
}

// OwnTool is the path of a tool of the brokers' own release.
func (c *Cluster) OwnTool(name string) string {
	return strings.Replace(c.JavaTool(name), Newest, c.Version, 1)
}

// Build compiles one of the module's programs as it is released, and returns its path.
func (c *Cluster) Build(ctx context.Context, directory string) (string, error) {
	binary := filepath.Join(c.Dir, "bin", filepath.Base(filepath.Join("kgo", directory)))
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, directory)
	build.Dir, build.Env = c.root, append(os.Environ(), "CGO_ENABLED=0")
	_, err := output(build)
	return binary, err
}

// Bootstrap is the value for --bootstrap-server.
func (c *Cluster) Bootstrap() string { return strings.Join(c.Addresses, ",") }

// ZooKeeper is the value for --zookeeper, before Kafka 3.
func (c *Cluster) ZooKeeper() string {
	first := netip.MustParseAddrPort(c.Addresses[0])
	return netip.AddrPortFrom(first.Addr(), first.Port()-1).String()
}

// JavaTool is the path of one of the newest release's tools, such as "topics".
func (c *Cluster) JavaTool(name string) string { return filepath.Join(c.javaBin, "kafka-"+name+".sh") }

// PID is the process id of a broker.
func (c *Cluster) PID(broker int) (int, error) {
	text, err := os.ReadFile(filepath.Join(c.brokersDir(), strconv.Itoa(broker), "pid"))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(text)))
}

// Signal stops, kills, pauses or resumes a broker.
func (c *Cluster) Signal(broker int, signal syscall.Signal) error {
	pid, err := c.PID(broker)
	if err != nil {
		return err
	}
	return syscall.Kill(pid, signal)
}

// Running is false once a broker's process has ended, even if nobody has reaped it.
func (c *Cluster) Running(broker int) bool {
	pid, err := c.PID(broker)
	if err != nil {
		return false
	}
	state, _ := output(exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)))
	return state != "" && !strings.HasPrefix(state, "Z")
}

// Restart starts a broker whose process has ended, and returns when it listens.
func (c *Cluster) Restart(ctx context.Context, broker int) error {
	_, err := c.script(ctx, nil, "restart", c.brokersDir(), strconv.Itoa(broker))
	return err
}

// Stop kills the brokers and removes Dir.
func (c *Cluster) Stop() error {
	_, err := c.script(context.Background(), nil, "stop", c.brokersDir())
	return errors.Join(err, os.RemoveAll(c.Dir))
}

func (c *Cluster) brokersDir() string { return filepath.Join(c.Dir, "brokers") }

func (c *Cluster) script(ctx context.Context, environment []string, args ...string) (string, error) {
	script := exec.CommandContext(ctx, filepath.Join(c.root, "scripts", "kafka", "kafka"), args...)
	script.Env = append(os.Environ(), environment...)
	return output(script)
}

func output(command *exec.Cmd) (string, error) {
	out, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%v: %w\n%s%s", command, err, out, exit.Stderr)
	}
	return strings.TrimSpace(string(out)), err
}

// freePorts returns the first of a run of free ports, below those that the system hands out.
func freePorts(count int) int {
	for {
		first, free := 20000+rand.IntN(10000), 0
		for ; free < count; free++ {
			listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(first+free))
			if err != nil {
				break
			}
			_ = listener.Close()
		}
		if free == count {
			return first
		}
	}
}
