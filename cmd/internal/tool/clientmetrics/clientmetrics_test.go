package clientmetrics_test

import (
	"bufio"
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/tool/clientmetrics"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

func TestASubscriptionIsCreatedChangedAndDeleted(t *testing.T) {
	servers := strings.Join(kafkatest.Unenforced(t), ",")
	for _, step := range []struct {
		line string
		code int
		says string
	}{
		{"--alter --name s --metrics a.,b. --metrics c. --match client_id=x --interval 60000", 0, "Altered"},
		{"--describe", 0, "for s are:\n  interval.ms=60000\n  match=client_id=x\n  metrics=a.,b.,c.\n"},
		{"--alter --name s --interval= --match=", 0, "Altered"},
		{"--describe --name s", 0, "interval.ms=300000\n  match=\n  metrics=a.,b.,c.\n"},
		{"--describe --name s --output json", 0, `"match": []`},
		{"--delete --name s", 0, "Deleted"},
		{"--describe --name s", 1, "doesn't exist"},
		{"--delete --name s", 1, "there is no such subscription"},
	} {
		var printed bytes.Buffer
		env := &cli.Env{
			Printer: output.Printer{Out: bufio.NewWriter(&printed), Stdout: &printed, Stderr: &printed, Now: time.Now},
			Getenv:  func(string) string { return "" },
		}
		args := strings.Fields(step.line + " --bootstrap-server " + servers)
		code := cli.Execute(kafkatest.Context(t), clientmetrics.New(env), args, env)
		if code != step.code || !strings.Contains(printed.String(), step.says) {
			t.Fatalf("%s: exit code %d:\n%s", step.line, code, &printed)
		}
	}
}
