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
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/tool/perf/manifest"
)

type kubernetesOptions struct {
	env          *cli.Env
	job          manifest.Job
	resultsTopic string
	startIn      time.Duration
	workload     []string
}

func newKubernetes(env *cli.Env) *cobra.Command {
	o := &kubernetesOptions{env: env}
	return cli.Command{
		Use:   "kubernetes --image IMAGE --workers N -- producer|e2e|sweep|run FLAG...",
		Short: "Print a Kubernetes Job that shares a workload out among pods",
		Example: `  kubectl create secret generic kafka --from-file=client.properties
  kgo perf kubernetes --image registry.example/kgo --workers 8 --secret kafka --name nightly -- \
    producer --topic load --record-size 1000 --throughput 800000 --duration 5m | kubectl apply -f -
  kgo perf merge --results-topic kgo-perf-results --run nightly --wait 10m`,
		Flags:        o.addFlags,
		Rules:        o.check,
		TakesArgs:    true,
		NoOutputFlag: true,
		Action:       cli.Action{ReadOnly: true, Run: o.run},
	}.Build(env)
}

func (o *kubernetesOptions) addFlags(flags *pflag.FlagSet) {
	job := &o.job
	flags.StringVar(&job.Image, "image", "", "`name` of an image whose entry point is kgo")
	flags.IntVar(&job.Workers, "workers", 0, "`number` of pods")
	flags.StringVar(&job.Name, "name", "", "`name` of the Job, and of the run in the results (default: a new one)")
	flags.StringVar(&job.Namespace, "namespace", "", "`name` of its namespace (default: kubectl's)")
	flags.StringVar(&job.Secret, "secret", "",
		"`name` of a Secret with client.properties and any stores, which is mounted at "+manifest.SecretMount)
	flags.StringVar(&job.ServiceAccount, "service-account", "",
		"`name` of the pods' service account, such as one with an AWS role for MSK")
	flags.StringVar(&o.resultsTopic, "results-topic", "kgo-perf-results",
		"`name` of the topic that the workers publish to")
	flags.DurationVar(&o.startIn, "start-in", time.Minute, "`time` from now that the pods have to come up")
	flags.StringVar(&job.CPU, "cpu", "1", "`cores` that each pod asks for")
	flags.StringVar(&job.Memory, "memory", "256Mi", "`amount` of memory that each pod asks for")
}

func (o *kubernetesOptions) check(rules *cli.Rules) {
	o.workload = rules.Args()
	if o.job.Name == "" {
		o.job.Name = "kgo-perf-" + strings.ToLower(rand.Text()[:8])
	}
	rules.Required("image", "workers")
	rules.Check(len(o.workload) > 0 && slices.Contains([]string{"producer", "e2e", "sweep", "run"}, o.workload[0]),
		"after --, give the workload: producer, e2e, sweep or run, with its flags")
	rules.Check(regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,55}[a-z0-9])?$`).MatchString(o.job.Name),
		"--name must be up to 57 lower-case letters, digits and hyphens")
	rules.Check(o.startIn >= 0, "--start-in cannot be negative")
}

func (o *kubernetesOptions) run(context.Context) (output.Result, error) {
	args, err := o.workerArgs()
	if err != nil {
		return nil, err
	}
	o.job.Args = args
	o.job.Comment = fmt.Sprintf("Results: kgo perf merge --results-topic %s --run %s",
		output.CompactJSON(o.resultsTopic), o.job.Name)
	text, err := o.job.YAML()
	return verbatim(text), err
}

// verbatim is a result that has only one form.
type verbatim string

func (v verbatim) Java(p *output.Printer)  { p.Print(string(v)) }
func (v verbatim) Table(p *output.Printer) { v.Java(p) }

// workerArgs checks the workload as a worker will, and refuses what would not work in a pod or must not be in a
// manifest.
func (o *kubernetesOptions) workerArgs() ([]string, error) {
	name := o.workload[0]
	// The worker's command line sets the format of its surroundings, which must not be this command's.
	env := &cli.Env{Getenv: o.env.Getenv}
	run := newRunOptions(env)
	command := map[string]func(*cli.Env) *cobra.Command{
		"producer": newProducer, "e2e": newEndToEnd, "sweep": newSweep,
		"run": func(*cli.Env) *cobra.Command { return run.command() },
	}[name](env)
	args, err := cli.Normalize(command.Flags(), o.workload[1:])
	if err != nil {
		return nil, err
	}
	for _, arg := range args {
		if err := refuseInPod(arg); err != nil {
			return nil, cli.Usage(err)
		}
	}
	start := o.env.Now().Add(o.startIn).UTC().Format(time.RFC3339)
	args = append(args, "--results-topic="+o.resultsTopic, "--run="+o.job.Name, "--start-at="+start)
	if o.job.Secret != "" {
		args = append(args, "--command-config="+manifest.SecretMount+"/client.properties")
	}
	flags := command.Flags()
	err = flags.Parse(append(args, fmt.Sprint("--shard=0/", o.job.Workers)))
	if err != nil || flags.NArg() > 0 && name != "run" {
		return nil, cli.Misusef("the workload has a word that kgo perf %s does not take, or a bad value", name)
	}
	err = command.PreRunE(command, flags.Args())
	if err == nil && name == "run" {
		args, err = o.shipFiles(run, args)
	}
	if err != nil {
		return nil, err
	}
	namesCluster := func(arg string) bool { return strings.Contains(arg, "bootstrap") }
	if o.job.Secret == "" && !slices.ContainsFunc(args, namesCluster) && run.driver.Producer["bootstrap.servers"] == "" {
		return nil, cli.Misuse("the workload needs a --bootstrap-server that pods can reach, " +
			"or a --secret that names one")
	}
	return slices.Concat([]string{"perf", name}, args), nil
}

func refuseInPod(arg string) error {
	name, value, _ := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
	key, _, _ := strings.Cut(value, "=")
	switch {
	case slices.Contains([]string{"shard", "start-at", "results-topic", "run"}, name):
		return fmt.Errorf("leave --%s out of the workload: the Job sets it", name)
	case name == "context" || name == "dry-run":
		return fmt.Errorf("leave --%s out of the workload: it is of no use in a pod", name)
	case slices.Contains([]string{"save", "histogram-log", "assert"}, name):
		return fmt.Errorf("give --%s to kgo perf merge, which has the whole run", name)
	case name == "command-config",
		name == "bootstrap-server" && strings.Contains(value, "@"),
		name == "command-property" && isSecurityKey(key):
		return fmt.Errorf("--%s: %s", name, secretsBelong)
	case name == "payload-file" && !strings.HasPrefix(value, "/"):
		return fmt.Errorf("--payload-file must be a full path inside the image, or in %s", manifest.SecretMount)
	}
	return nil
}

const secretsBelong = "credentials and security settings belong in the client.properties of a --secret, " +
	"not in a manifest"
