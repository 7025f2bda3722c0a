package quorum

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

func TestAControllersFileGivesItsVoter(t *testing.T) {
	dir := t.TempDir()
	meta := []byte("version=1\r\ndirectory.id=2ZM6Z3zrlgdhSpEZxQ545Q\r\n")
	kafkatest.Must(t, os.WriteFile(filepath.Join(dir, "meta.properties"), meta, 0o600))
	good := client.Properties{
		"node.id": "4 ", "process.roles": "broker,controller", "log.dirs": dir + ",/other",
		"listeners": "PLAINTEXT://:9092, controller://:9093,V6://0.0.0.0:9094", "advertised.listeners": "V6://[::1]:9094",
		"controller.listener.names": "CONTROLLER,v6",
	}
	voter, err := voterOf(good)
	want := "{4 2ZM6Z3zrlgdhSpEZxQ545Q [CONTROLLER://localhost:9093 V6://[::1]:9094]}"
	if got := fmt.Sprint(voter); err != nil || got != want {
		t.Errorf("%s, %v", got, err)
	}

	for _, c := range []struct{ key, value, want string }{
		{"node.id", "-1", "no node.id"},
		{"process.roles", "broker", "process.roles"},
		{"metadata.log.dir", t.TempDir(), "meta.properties"},
		{"listeners", "CONTROLLER://host", "is not such as"},
		{"controller.listener.names", "OTHER", "no listener named OTHER"},
	} {
		bad := maps.Clone(good)
		bad[c.key] = c.value
		if _, err := voterOf(bad); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s=%s: %v", c.key, c.value, err)
		}
	}
}
