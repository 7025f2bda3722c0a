package perf

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
)

const secretMount = "/etc/kgo"

type kubernetesOptions struct {
	session
	name, namespace, image, secret string
	cpu, memory                    string
	workers                        int
	startIn                        time.Duration
}

func newKubernetes(env *cli.Env) *cobra.Command {
	o := &kubernetesOptions{session: session{env: env}}
	command := &cobra.Command{
		Use:   "kubernetes --image IMAGE --workers N -- producer|e2e FLAG...",
		Short: "Print a Kubernetes Job that shares a workload out among pods",
		Example: `  kubectl create secret generic kafka --from-file=client.properties
  kgo perf kubernetes --image registry.example/kgo --workers 8 --secret kafka --name nightly -- \
    producer --bootstrap-server kafka:9092 --topic load --record-size 1000 --throughput 800000 --duration 5m | kubectl apply -f -
  kgo perf merge --results-topic kgo-perf-results --run nightly --wait 10m`,
	}
	flags := command.Flags()
	flags.StringVar(&o.image, "image", "", "`name` of an image whose entry point is kgo")
	flags.IntVar(&o.workers, "workers", 0, "`number` of pods")
	flags.StringVar(&o.name, "name", "", "`name` of the Job, and of the run in the results (default: a new one)")
	flags.StringVar(&o.namespace, "namespace", "", "`name` of its namespace (default: kubectl's)")
	flags.StringVar(&o.secret, "secret", "", "`name` of a Secret with client.properties and any stores, which is mounted at "+secretMount)
	flags.StringVar(&o.resultsTopic, "results-topic", "kgo-perf-results", "`name` of the topic that the workers publish to")
	flags.DurationVar(&o.startIn, "start-in", time.Minute, "`time` from now that the pods have to come up")
	flags.StringVar(&o.cpu, "cpu", "1", "`cores` that each pod asks for")
	flags.StringVar(&o.memory, "memory", "256Mi", "`amount` of memory that each pod asks for")
	return o.bind(command, o.check, o.run)
}

func (o *kubernetesOptions) check(rules *cli.Rules, args []string) {
	if o.name == "" {
		o.name = "kgo-perf-" + strings.ToLower(rand.Text()[:8])
	}
	rules.Required("image", "workers")
	rules.Check(len(args) > 0 && (args[0] == "producer" || args[0] == "e2e"), "after --, give the workload: producer or e2e, with its flags")
	rules.Check(regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,55}[a-z0-9])?$`).MatchString(o.name), "--name must be up to 57 lower-case letters, digits and hyphens")
	rules.Check(o.startIn >= 0, "--start-in cannot be negative")
	rules.Excludes("image", "output")
}

// workerArgs checks the workload as a worker will, and refuses what would not work in a pod or must not be in a manifest.
func (o *kubernetesOptions) workerArgs(workload []string) ([]string, error) {
	command := newProducer(o.env)
	if workload[0] == "e2e" {
		command = newEndToEnd(o.env)
	}
	own, err := cli.Normalize(command.Flags(), workload[1:])
	if err != nil {
		return nil, err
	}
	for _, arg := range own {
		if err := refuseInPod(arg); err != nil {
			return nil, cli.Usage(err)
		}
	}
	own = append(own, "--results-topic="+o.resultsTopic, "--run="+o.name, "--start-at="+o.env.Now().Add(o.startIn).UTC().Format(time.RFC3339))
	if o.secret != "" {
		own = append(own, "--command-config="+secretMount+"/client.properties")
	} else if !slices.ContainsFunc(own, func(arg string) bool { return strings.Contains(arg, "bootstrap") }) {
		return nil, cli.Misuse("the workload needs a --bootstrap-server that pods can reach, or a --secret that names one")
	}
	if err := command.Flags().Parse(append(own, fmt.Sprint("--shard=0/", o.workers))); err != nil || command.Flags().NArg() > 0 {
		return nil, cli.Misuse("the workload has a word that kgo perf " + workload[0] + " does not take, or a bad value")
	}
	return slices.Concat([]string{"perf", workload[0]}, own), command.PreRunE(command, nil)
}

func refuseInPod(arg string) error {
	name, value, _ := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
	key, _, _ := strings.Cut(value, "=")
	switch {
	case slices.Contains([]string{"shard", "start-at", "results-topic", "run"}, name):
		return fmt.Errorf("leave --%s out of the workload: the Job sets it", name)
	case name == "save" || name == "histogram-log" || name == "assert":
		return fmt.Errorf("give --%s to kgo perf merge, which has the whole run", name)
	case name == "command-config", name == "bootstrap-server" && strings.Contains(value, "@"),
		name == "command-property" && regexp.MustCompile(`(?i)^\s*(sasl|ssl)\.|password|secret|token|auth|credential`).MatchString(key):
		return fmt.Errorf("--%s: credentials and security settings belong in the client.properties of a --secret, not in a manifest", name)
	case name == "payload-file" && !strings.HasPrefix(value, "/"):
		return fmt.Errorf("--payload-file must be a full path inside the image, or in %s", secretMount)
	}
	return nil
}

func (o *kubernetesOptions) run(_ context.Context, workload []string) error {
	args, err := o.workerArgs(workload)
	if err != nil {
		return err
	}
	text := cli.CompactJSON[string] // A JSON string is YAML too, and stays one value.
	var lines string
	for _, arg := range args {
		lines += "\n            - " + text(strings.ReplaceAll(arg, "$", "$$")) // Kubernetes would expand $(NAME).
	}
	o.env.Print(fmt.Sprintf("# Results: kgo perf merge --results-topic %s --run %s\napiVersion: batch/v1\nkind: Job\nmetadata:\n  name: %s\n", text(o.resultsTopic), o.name, text(o.name)))
	if o.namespace != "" {
		o.env.Println("  namespace: " + text(o.namespace))
	}
	o.env.Print(fmt.Sprintf(jobSpec, o.workers, text(o.image), lines, text(o.cpu), text(o.memory)))
	if o.secret != "" {
		o.env.Print(fmt.Sprintf(secretVolume, secretMount, text(o.secret)))
	}
	return nil
}

const jobSpec = `spec:
  completionMode: Indexed
  completions: %[1]d
  parallelism: %[1]d
  backoffLimit: 0 # A worker that ran again would load the cluster twice.
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: worker
          image: %[2]s
          args:%[3]s
            - "--shard=$(SHARD)/%[1]d"
          env:
            - name: SHARD
              valueFrom: {fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}}
          resources:
            requests: {cpu: %[4]s, memory: %[5]s}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
`

const secretVolume = `          volumeMounts: [{name: client, mountPath: %s, readOnly: true}]
      volumes: [{name: client, secret: {secretName: %s}}]
`
