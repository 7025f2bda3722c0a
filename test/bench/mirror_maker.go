//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

const mirrorVersion = "3.9.2"

const mirrorPOM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>local</groupId><artifactId>mirror-maker</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies><dependency>
    <groupId>org.apache.kafka</groupId><artifactId>connect-mirror</artifactId><version>` + mirrorVersion + `</version>
  </dependency></dependencies>
</project>`

// mirrorSettings give MirrorMaker 2 a task for each partition and large batches. It writes at least once, which is its
// default and its fastest. It names its internal topics after the clusters' aliases, which are new for each run.
const mirrorSettings = `clusters=FROM,TO
FROM.bootstrap.servers=%[1]s
TO.bootstrap.servers=%[1]s
FROM->TO.enabled=true
FROM->TO.topics=%[2]s
FROM->TO.emit.heartbeats.enabled=false
TO->FROM.emit.heartbeats.enabled=false
emit.checkpoints.enabled=false
sync.topic.acls.enabled=false
sync.topic.configs.enabled=false
tasks.max=%[3]d
replication.factor=1
offset-syncs.topic.replication.factor=1
config.storage.replication.factor=1
offset.storage.replication.factor=1
offset.storage.partitions=1
status.storage.replication.factor=1
status.storage.partitions=1
TO.producer.compression.type=%[4]s
TO.producer.batch.size=131072
TO.producer.linger.ms=20
FROM.consumer.max.poll.records=5000
`

// mirrorOf is the name that MirrorMaker gives a topic's copy, if the source's alias is the topic's name.
func mirrorOf(topic string) string { return topic + "." + topic }

// raceMirrorMaker leaves its start out of the time, since it is meant to run for weeks. Its CPU time has all of it.
func (b *bench) raceMirrorMaker(
	ctx context.Context, c comparison, source string, records int, codec string,
) (result, error) {
	mirror := result{name: "MirrorMaker 2 of Kafka " + mirrorVersion + ", from its first record to its last"}
	classPath, err := b.installMirrorMaker(ctx)
	if err != nil {
		return mirror, err
	}
	for round := range b.rounds {
		targetAlias := fmt.Sprint(b.name("mirror-"), codec, round)
		settings := strings.NewReplacer("FROM", source, "TO", targetAlias).Replace(mirrorSettings)
		settings = fmt.Sprintf(settings, b.Bootstrap(), source, usualPartitions, codec)
		if err := os.WriteFile(b.file("mirror.properties"), []byte(settings), 0o600); err != nil {
			return mirror, err
		}
		if err := b.runAll(ctx, c.before...); err != nil {
			return mirror, err
		}
		s, err := b.measureMirrorMaker(ctx, classPath, mirrorOf(source), int64(records))
		cleared := b.runAll(ctx, append(b.delete("heartbeats|mm2-.*"+b.name(".*")), c.after...)...)
		if err := errors.Join(err, cleared); err != nil {
			return mirror, err
		}
		mirror.samples = append(mirror.samples, s)
	}
	return mirror, nil
}

// installMirrorMaker has Maven gather its jars, and returns the class path.
func (b *bench) installMirrorMaker(ctx context.Context) (string, error) {
	pom, jars := b.file("mirror-maker.xml"), b.file("mirror-maker")
	if err := os.WriteFile(pom, []byte(mirrorPOM), 0o600); err != nil {
		return "", err
	}
	gather := program("mvn", "mvn", "-B -q org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies").
		with("-f", pom, "-DincludeScope=runtime", "-DoutputDirectory="+jars)
	return jars + "/*", b.runAll(ctx, gather)
}

func (b *bench) measureMirrorMaker(ctx context.Context, classPath, target string, records int64) (sample, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
	defer cancel()
	process := exec.CommandContext(ctx, "java", "-Xmx1G", "-cp", classPath,
		"org.apache.kafka.connect.mirror.MirrorMaker", b.file("mirror.properties"))
	var stderr bytes.Buffer
	process.Stderr = &stderr
	if err := process.Start(); err != nil {
		return sample{}, err
	}
	ended := make(chan struct{})
	go func() {
		_ = process.Wait() // It runs until it is killed.
		cancel()
		close(ended)
	}()

	err := b.awaitRecords(ctx, target, 1)
	began, brokersBefore := time.Now(), b.brokerCPU()
	if err == nil {
		err = b.awaitRecords(ctx, target, records)
	}
	s := sample{wall: time.Since(began), brokerCPU: b.brokerCPU() - brokersBefore}
	cancel()
	<-ended
	if err != nil {
		return s, fmt.Errorf("MirrorMaker: %w\n%s", err, &stderr)
	}
	s.cpu = process.ProcessState.UserTime() + process.ProcessState.SystemTime()
	s.peakMiB = float64(process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	return s, nil
}

func (b *bench) awaitRecords(ctx context.Context, topic string, records int64) error {
	c, err := client.New(client.DefaultConfig(b.Addresses...))
	if err != nil {
		return err
	}
	defer c.Close()
	var partitions []client.TopicPartition
	for partition := range int32(usualPartitions) {
		partitions = append(partitions, client.TopicPartition{Topic: topic, Partition: partition})
	}
	for backoff.Sleep(ctx, 50*time.Millisecond) {
		total := int64(0)
		for _, end := range admin.New(c).ListOffsets(ctx, admin.LatestOffset, partitions...) {
			total += max(end.Offset, 0)
		}
		if total >= records {
			return nil
		}
	}
	return ctx.Err()
}
