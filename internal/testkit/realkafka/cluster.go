//go:build unix

// Package realkafka runs Apache Kafka's brokers and tools on loopback, for the comparison suite and the benchmarks.
package realkafka

import (
	"context"
	"errors"
	"fmt"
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

// ErrAttached refuses to stop or pause a broker that others may be using.
var ErrAttached = errors.New("the brokers were not started by this process")

// Cluster is running brokers, the Java tools and a fresh build of kgo.
type Cluster struct {
	Version string
	// Addresses are the plaintext listeners, on which everybody may do everything.
	Addresses []string
	// SASLAddresses are the SCRAM listeners, on which ACLs hold. A plain cluster has none.
	SASLAddresses []string
	// Attached is true if the brokers ran before this process, and will go on after it.
	Attached bool
	// Dir is for files that may go with the cluster.
	Dir string
	// Kgo is the path of the binary.
	Kgo string

	root, javaBin string
	// scratch is this process's own folder, which is also Dir unless the cluster is attached.
	scratch string
}

// Bootstrap is the value for --bootstrap-server.
func (c *Cluster) Bootstrap() string { return strings.Join(c.Addresses, ",") }

// Controller is the value for --bootstrap-controller, from Kafka 3 on.
func (c *Cluster) Controller() string {
	first := netip.MustParseAddrPort(c.Addresses[0])
	return netip.AddrPortFrom(first.Addr(), first.Port()-1).String()
}

// ZooKeeper is the value for --zookeeper, before Kafka 3. It listens where a controller would.
func (c *Cluster) ZooKeeper() string { return c.Controller() }

// JavaTool is the path of one of the newest release's tools, such as "topics".
func (c *Cluster) JavaTool(name string) string { return filepath.Join(c.javaBin, "kafka-"+name+".sh") }

// OwnTool is the path of a tool of the brokers' own release.
func (c *Cluster) OwnTool(name string) string {
	return strings.Replace(c.JavaTool(name), Newest, c.Version, 1)
}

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
	if c.Attached {
		return ErrAttached
	}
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
	if c.Attached {
		return ErrAttached
	}
	environment := []string{"KAFKA_VERSION=" + c.Version}
	_, err := c.script(ctx, "kafka", environment, "restart", c.brokersDir(), strconv.Itoa(broker))
	return err
}

// Stop kills the brokers, unless the cluster is attached, and removes what this process made.
func (c *Cluster) Stop() error {
	var stopped error
	if !c.Attached {
		_, stopped = c.script(context.Background(), "kafka", nil, "stop", c.brokersDir())
	}
	removed := os.RemoveAll(c.scratch)
	return errors.Join(stopped, removed)
}

func (c *Cluster) brokersDir() string { return filepath.Join(c.Dir, "brokers") }

// script runs one of scripts/kafka.
func (c *Cluster) script(ctx context.Context, name string, environment []string, args ...string) (string, error) {
	script := exec.CommandContext(ctx, filepath.Join(c.root, "scripts", "kafka", name), args...)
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
