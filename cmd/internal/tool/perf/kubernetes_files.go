package perf

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/tool/perf/manifest"
)

// The names under which pods find the files of kgo perf run.
const (
	workloadInPod = "workload.yaml"
	driverInPod   = "driver.yaml"
)

// shipFiles checks the files of a kgo perf run as a worker will, and puts them into the Job. It returns the
// arguments with the files' paths in a pod.
func (o *kubernetesOptions) shipFiles(run *runOptions, args []string) ([]string, error) {
	if err := run.readFiles(); err != nil {
		return nil, err
	}
	for key := range run.driverConnection() {
		if isSecurityKey(key) {
			return nil, cli.Misusef("%s has %s: %s", run.driverPath, key, secretsBelong)
		}
	}
	for _, load := range run.file.Loads {
		for _, file := range load.Flags["payload-file"] {
			if err := refuseInPod("--payload-file=" + file); err != nil {
				return nil, fmt.Errorf("%s: %w", run.path, err)
			}
		}
	}
	for _, note := range run.notes {
		o.env.Remark("NOTE: " + output.Harmless(note))
	}

	o.job.Files = map[string][]byte{}
	maps.Copy(o.job.Files, run.file.Attached)
	o.job.Files[workloadInPod] = run.file.Text
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == run.path || arg == "--driver="+run.driverPath })
	if run.driverPath != "" {
		o.job.Files[driverInPod] = run.driver.Text
		args = append(args, "--driver="+path.Join(manifest.FilesMount, driverInPod))
	}
	return append([]string{path.Join(manifest.FilesMount, workloadInPod)}, args...), nil
}
