//go:build linux

package main

import (
	"context"
	"crypto/rand"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/kgo-cli/kgo/internal/testkit/realkafka"
)

// bench is what every case works with.
type bench struct {
	options
	*realkafka.Cluster
	// prefix starts the name of each topic and group of this run, and files holds its files.
	prefix, files string
}

func (b *bench) open(ctx context.Context) (err error) {
	b.prefix = "bench-" + strings.ToLower(rand.Text()[:6]) + "-"
	if b.attachTo != "" {
		b.Cluster, err = realkafka.Attach(ctx, b.attachTo)
	} else {
		b.Cluster, err = realkafka.StartPlain(ctx)
	}
	if err != nil {
		return err
	}
	if b.release == "" {
		b.release, err = b.BuildRelease(ctx)
		if err != nil {
			log.Print("The tables will lack the release, which needs the repository's history: ", err)
		}
	}
	b.files, err = os.MkdirTemp("", "kgo-bench-")
	if err == nil {
		err = b.writePayloads()
	}
	if err != nil {
		return errors.Join(err, b.close(ctx))
	}
	return nil
}

// close also deletes the topics that a failed case has left on a cluster that goes on.
func (b *bench) close(ctx context.Context) error {
	var deleted error
	if b.Attached {
		deleted = b.runAll(ctx, b.kgo("topics", "--delete --if-exists --topic "+b.name(".*")))
	}
	removed := os.RemoveAll(b.files)
	stopped := b.Stop()
	return errors.Join(deleted, removed, stopped)
}

// name returns a name for a topic or a group that the cluster's other users do not have.
func (b *bench) name(word string) string { return b.prefix + word }

// file returns the path for a file that is removed at the end.
func (b *bench) file(name string) string { return filepath.Join(b.files, name) }

// records applies -scale.
func (b *bench) records(usual float64) int { return max(int(usual*b.scale), 1) }
