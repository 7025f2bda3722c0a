// Package manifest writes the Kubernetes Job that shares a benchmark out among pods.
package manifest

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// The folders in which a pod finds the files of the Job's secret, and [Job.Files].
const (
	SecretMount = "/etc/kgo"
	FilesMount  = "/etc/kgo-workload"
)

// maxFilesBytes is what a ConfigMap holds.
const maxFilesBytes = 1 << 20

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
	// Files, by their names, go into a ConfigMap that has the Job's name.
	Files map[string][]byte
}

// YAML is the manifest.
func (j Job) YAML() (string, error) {
	var out strings.Builder
	out.WriteString("# " + j.Comment + "\n")
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if len(j.Files) > 0 {
		files, err := j.configMap()
		if err != nil {
			return "", err
		}
		if err := encoder.Encode(files); err != nil {
			return "", err
		}
	}
	if err := encoder.Encode(j.object()); err != nil {
		return "", err
	}
	err := encoder.Close()
	return out.String(), err
}

func (j Job) header(apiVersion, kind string) header {
	names := metadata{Name: quoted(j.Name), Namespace: quoted(j.Namespace)}
	return header{APIVersion: apiVersion, Kind: kind, Metadata: names}
}

func (j Job) configMap() (configMap, error) {
	object := configMap{header: j.header("v1", "ConfigMap"), Data: map[quoted]quoted{}, BinaryData: map[quoted]quoted{}}
	size := 0
	for name, content := range j.Files {
		if !regexp.MustCompile(`^[-._a-zA-Z0-9]+$`).MatchString(name) {
			return object, fmt.Errorf("a ConfigMap cannot hold a file named %q", name)
		}
		size += len(content)
		if utf8.Valid(content) {
			object.Data[quoted(name)] = quoted(content)
		} else {
			object.BinaryData[quoted(name)] = quoted(base64.StdEncoding.EncodeToString(content))
		}
	}
	if size > maxFilesBytes {
		return object, fmt.Errorf("the workload's files have %d bytes, and a ConfigMap holds 1 MiB", size)
	}
	return object, nil
}

func (j Job) object() job {
	object := job{header: j.header("batch/v1", "Job")}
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
	if len(j.Files) > 0 {
		p.Volumes = append(p.Volumes, volume{Name: "workload", ConfigMap: &metadata{Name: quoted(j.Name)}})
		worker.VolumeMounts = append(worker.VolumeMounts, mount{Name: "workload", MountPath: FilesMount, ReadOnly: true})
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
