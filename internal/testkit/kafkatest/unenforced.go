package kafkatest

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
)

// Unenforced starts an embedded cluster that stores ACLs and quotas, which the sandbox refuses because nothing would
// enforce them.
func Unenforced(t testing.TB, options ...kfake.Opt) (addresses []string) {
	t.Helper()
	cluster, err := kfake.NewCluster(options...)
	Must(t, err)
	t.Cleanup(cluster.Close)
	return cluster.ListenAddrs()
}
