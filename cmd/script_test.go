package cmd_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kgo-cli/kgo/cmd"
	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

func TestMain(m *testing.M) {
	main := func() { os.Exit(cmd.Main()) }
	testscript.Main(m, map[string]func(){"kgo": main, "kafka-topics.sh": main})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	runScripts(t, "../testdata/script")
}

// TestReleasedScripts holds today's binary to what the release did. See testdata/release/README.md.
func TestReleasedScripts(t *testing.T) {
	t.Parallel()
	runScripts(t, "../testdata/release/script")
}

// runScripts gives each script a sandbox of its own, at $KGO_BOOTSTRAP_SERVER.
func runScripts(t *testing.T, dir string) {
	formats, err := filepath.Abs("../testdata/formats")
	kafkatest.Must(t, err)
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			cluster, err := sandbox.Start(0)
			if err != nil {
				return err
			}
			env.Defer(func() { _ = cluster.Close() })
			registry, err := cluster.ServeRegistry(0)
			if err != nil {
				return err
			}
			env.Setenv("KGO_REGISTRY", registry)
			env.Setenv("KGO_BOOTSTRAP_SERVER", strings.Join(cluster.Addresses(), ","))
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(env.WorkDir, ".config"))
			env.Setenv("FORMATS", formats)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("AWS_EC2_METADATA_DISABLED", "true")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":  exits,
			"member": func(script *testscript.TestScript, _ bool, args []string) { member(t, script, args) },
		},
	})
}

// exits CODE COMMAND...: runs the command, which must end with exactly that code.
func exits(script *testscript.TestScript, _ bool, args []string) {
	err := script.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		script.Fatalf("got %v, want exit code %s", err, args[0])
	}
}

// member GROUP TOPIC classic|consumer RECORDS stays|leaves: another client reads that many, and commits.
func member(t *testing.T, script *testscript.TestScript, args []string) {
	records, err := strconv.Atoi(args[3])
	script.Check(err)
	addresses := strings.Split(script.Getenv("KGO_BOOTSTRAP_SERVER"), ",")
	peer := kafkatest.JoinAndCommit(t, addresses, args[0], args[1], args[2] == "consumer", records)
	script.Defer(peer.Close)
	if args[4] == "leaves" {
		peer.Close()
	}
}
