//go:build unix

package realkafka

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/magiconair/properties"
)

// StartPlain starts brokers with nothing optional turned on, for benchmarks. It installs what is missing.
func StartPlain(ctx context.Context) (*Cluster, error) { return startPlain(ctx, 1) }

// StartQuorum is [StartPlain] with a controller in each broker, so that any one of them may stop. It needs Kafka 3.
func StartQuorum(ctx context.Context) (*Cluster, error) { return startPlain(ctx, Brokers) }

func startPlain(ctx context.Context, controllers int) (*Cluster, error) {
	return open(ctx, func(c *Cluster) error {
		environment := []string{
			"RACKS=a,b", "BROKERS=" + strconv.Itoa(Brokers), "CONTROLLERS=" + strconv.Itoa(controllers),
			portVariable(controllers, Brokers),
		}
		// Deleted topics give their disk space back soon. With no delay, idle brokers would never stop looking.
		_, err := c.script(ctx, "kafka", environment,
			"start", c.brokersDir(), "log.segment.delete.delay.ms=200", "log.initial.task.delay.ms=100")
		return err
	})
}

// StartSuite starts the cluster of scripts/kafka/suite, with tiered storage, ACLs and follower fetching.
func StartSuite(ctx context.Context) (*Cluster, error) {
	return open(ctx, func(c *Cluster) error {
		_, err := c.script(ctx, "suite", []string{portVariable(1, 2*Brokers)}, "start", c.Dir)
		return err
	})
}

// Attach uses the cluster that "scripts/kafka/suite start dir" left running.
func Attach(ctx context.Context, dir string) (*Cluster, error) {
	return open(ctx, func(c *Cluster) (err error) {
		c.Attached = true
		c.Dir, err = filepath.Abs(dir)
		return err
	})
}

func open(ctx context.Context, start func(*Cluster) error) (c *Cluster, err error) {
	c = &Cluster{}
	if c.root, err = output(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}")); err != nil {
		return nil, err
	}
	if c.javaBin, err = c.script(ctx, "kafka", []string{"KAFKA_VERSION=" + Newest}, "bin"); err != nil {
		return nil, err
	}
	if c.scratch, err = os.MkdirTemp("", "kgo-kafka-"); err != nil {
		return nil, err
	}
	c.Dir = c.scratch
	if c.Kgo, err = c.Build(ctx, "."); err != nil {
		return nil, errors.Join(err, os.RemoveAll(c.scratch))
	}
	err = start(c)
	if err == nil {
		err = c.readSettings()
	}
	if err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// readSettings learns the release and the addresses from the files that the script wrote.
func (c *Cluster) readSettings() error {
	version, err := os.ReadFile(filepath.Join(c.brokersDir(), "version"))
	if err != nil {
		return fmt.Errorf("no cluster in %s: %w", c.Dir, err)
	}
	c.Version = strings.TrimSpace(string(version))
	for id := 1; id <= Brokers; id++ {
		path := filepath.Join(c.brokersDir(), strconv.Itoa(id), "server.properties")
		settings, err := properties.LoadFile(path, properties.UTF8)
		if err != nil {
			return err
		}
		for listener := range strings.SplitSeq(settings.GetString("advertised.listeners", ""), ",") {
			switch name, address, _ := strings.Cut(listener, "://"); name {
			case "PLAINTEXT":
				c.Addresses = append(c.Addresses, address)
			case "SASL_PLAINTEXT":
				c.SASLAddresses = append(c.SASLAddresses, address)
			}
		}
	}
	return nil
}

// StartBeside runs another cluster, of one broker, until its stop is called. settings gets the port of the plaintext
// listener, which the controller's comes before, and free ports after it.
func (c *Cluster) StartBeside(
	ctx context.Context, dir string, settings func(port int) []string,
) (stop func() error, err error) {
	port := freePorts(10) + 1
	environment := []string{"BROKERS=1", "PORT=" + strconv.Itoa(port), "KAFKA_VERSION=" + c.Version}
	_, err = c.script(ctx, "kafka", environment, append([]string{"start", dir}, settings(port)...)...)
	return func() error {
		_, err := c.script(context.Background(), "kafka", nil, "stop", dir)
		return err
	}, err
}

// Build compiles one of the module's programs as it is released, and returns its path.
func (c *Cluster) Build(ctx context.Context, directory string) (string, error) {
	binary := filepath.Join(c.scratch, "bin", filepath.Base(filepath.Join("kgo", directory)))
	return binary, build(ctx, c.root, directory, binary)
}

// BuildRelease returns the path of the released kgo, which it builds from the repository's history.
func (c *Cluster) BuildRelease(ctx context.Context) (string, error) {
	return output(exec.CommandContext(ctx, filepath.Join(c.root, "scripts", "build-release")))
}

func build(ctx context.Context, module, directory, binary string) error {
	command := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", binary, directory)
	command.Dir = module
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	_, err := output(command)
	return err
}

// portVariable is the PORT of a cluster with that many controllers below it, and other listeners from it on.
func portVariable(controllers, listeners int) string {
	return "PORT=" + strconv.Itoa(freePorts(controllers+listeners)+controllers)
}

// freePorts returns the first of a run of free ports, below those that the system hands out.
func freePorts(count int) int {
	for {
		first := 20000 + rand.IntN(10000)
		free := 0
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
