//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"os"
)

// diffState compares a file with the topics that it declares, beside describing those.
func (b *bench) diffState(ctx context.Context) error {
	count := b.records(2000)
	prefix := b.name("declared")
	text := []byte("version: 1\ntopics:\n")
	for i := range count {
		text = fmt.Appendf(text, "  - name: %s%d\n    partitions: 1\n    replication_factor: 1\n"+
			"    configs:\n      retention.ms: 7d\n      max.message.bytes: 2MiB\n", prefix, i)
	}
	file := b.file("state.yaml")
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return err
	}
	return b.compare(ctx, comparison{
		title:      fmt.Sprintf("Comparing %d declared topics with the cluster", count),
		contenders: []command{b.kgo("diff", "-f "+file), b.kgo("topics", "--describe --topic "+prefix+".*")},
		setUp:      []command{b.kgo("apply", "-f "+file)}, tearDown: b.delete(prefix + ".*"), warmUps: 20, repeats: 5,
	})
}

func (b *bench) listACLs(ctx context.Context) error {
	if len(b.SASLAddresses) == 0 {
		log.Print("Skipped: it needs brokers with ACLs, so give -cluster.")
		return nil
	}
	topic := " --topic " + b.name("secured")
	return b.compare(ctx, comparison{
		title:      "Listing the ACLs of a topic",
		contenders: []command{b.kgo("acls", "--list"+topic), b.java("acls", "--list"+topic)},
		setUp:      []command{b.kgo("acls", "--add --producer --allow-principal User:bench"+topic)},
		tearDown:   []command{b.kgo("acls", "--remove --force"+topic)}, warmUps: 200, repeats: 5,
	})
}

func (b *bench) describeTokens(ctx context.Context) error {
	if len(b.SASLAddresses) == 0 {
		log.Print("Skipped: it needs brokers with delegation tokens, so give -cluster.")
		return nil
	}
	user := b.name("owner")
	file := b.file("owner.properties")
	login := "bootstrap.servers=" + b.SASLAddresses[0] + "\nsecurity.protocol=SASL_PLAINTEXT\n" +
		"sasl.mechanism=SCRAM-SHA-256\nsasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule " +
		`required username="` + user + `" password="bench";`
	if err := os.WriteFile(file, []byte(login), 0o600); err != nil {
		return err
	}
	asUser := " --bootstrap-server " + b.SASLAddresses[0] + " --command-config " + file
	flags := "--describe --owner-principal User:" + user + asUser
	return b.compare(ctx, comparison{
		title: "Logging in by SCRAM and describing a delegation token",
		contenders: []command{
			program("kgo delegation-tokens", b.Kgo, "delegation-tokens "+flags),
			program("kafka-delegation-tokens.sh", b.JavaTool("delegation-tokens"), flags),
		},
		setUp: []command{
			b.kgo("configs", "--alter --add-config SCRAM-SHA-256=[password=bench] --user "+user),
			program("create", b.Kgo, "delegation-tokens --create --max-life-time-period 10m"+asUser),
		},
		tearDown: []command{b.kgo("configs", "--alter --delete-config SCRAM-SHA-256 --user "+user)},
		warmUps:  200, repeats: 5,
	})
}
