// Package manifest writes the Kubernetes Job that shares a benchmark out among pods.
package manifest

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// SecretMount is the folder in which a pod finds the files of the Job's secret.
const SecretMount = "/etc/kgo"

// Job is an Indexed Job whose pods each run one shard. They meet the restricted pod security standard.
type Job struct {
	// Comment is the manifest's first line.
	Comment     string
	Name, Image string
	// Namespace, Secret and ServiceAccount may be empty.
	Namespace, Secret, ServiceAccount string
	// CPU and Memory are what each pod asks for.
	CPU, Memory string
	Workers     int
	// Args are kgo's, without --shard. Kubernetes expands nothing in them.
	Args []string
}

// YAML is the manifest.
func (j Job) YAML() (string, error) {
	var out strings.Builder
	out.WriteString("# " + j.Comment + "\n")
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(j.object()); err != nil {
		return "", err
	}
	err := encoder.Close()
	return out.String(), err
}

func (j Job) object() job {
	var object job
	object.header = header{
		APIVersion: "batch/v1",
		Kind:       "Job",
		Metadata:   metadata{Name: quoted(j.Name), Namespace: quoted(j.Namespace)},
	}
	object.Spec.CompletionMode = "Indexed"
	object.Spec.Completions = j.Workers
	object.Spec.Parallelism = j.Workers
	object.Spec.BackoffLimit = 0 // A worker that ran again would load the cluster twice.
	object.Spec.Template.Spec = j.pod()
	return object
}

func (j Job) pod() pod {
	const nonRootUser = 65532
	p := pod{RestartPolicy: "Never", ServiceAccountName: quoted(j.ServiceAccount)}
	if j.ServiceAccount == "" { // An account that was asked for has its own say in this.
		p.AutomountServiceAccountToken = new(false)
	}
	p.SecurityContext.RunAsNonRoot = true
	p.SecurityContext.RunAsUser = nonRootUser
	p.SecurityContext.SeccompProfile.Type = "RuntimeDefault"
	worker := j.container()
	if j.Secret != "" {
		p.Volumes = append(p.Volumes, volume{Name: "client", Secret: &secretSource{SecretName: quoted(j.Secret)}})
		worker.VolumeMounts = append(worker.VolumeMounts, mount{Name: "client", MountPath: SecretMount, ReadOnly: true})
	}
	p.Containers = []container{worker}
	return p
}

func (j Job) container() container {
	c := container{Name: "worker", Image: quoted(j.Image)}
	for _, arg := range j.Args {
		c.Args = append(c.Args, quoted(strings.ReplaceAll(arg, "$", "$$"))) // Kubernetes would expand $(NAME).
	}
	c.Args = append(c.Args, quoted(fmt.Sprint("--shard=$(SHARD)/", j.Workers)))
	shard := variable{Name: "SHARD"}
	shard.ValueFrom.FieldRef.FieldPath = "metadata.annotations['batch.kubernetes.io/job-completion-index']"
	c.Env = []variable{shard}
	c.Resources.Requests.CPU = quoted(j.CPU)
	c.Resources.Requests.Memory = quoted(j.Memory)
	c.SecurityContext.ReadOnlyRootFilesystem = true
	c.SecurityContext.Capabilities.Drop = []string{"ALL"}
	return c
}
