package manifest

import "go.yaml.in/yaml/v3"

// These are the few fields of Kubernetes' objects that a Job needs. Its own packages would double the binary.

// quoted is a user's text. In quotes it stays text for Kubernetes, which reads an older YAML than the library writes.
type quoted string

func (q quoted) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string(q)}, nil
}

type header struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Metadata   metadata
}

type metadata struct {
	Name      quoted
	Namespace quoted `yaml:",omitempty"`
}

type configMap struct {
	header     `yaml:",inline"`
	Data       map[quoted]quoted
	BinaryData map[quoted]quoted `yaml:"binaryData,omitempty"`
}

type job struct {
	header `yaml:",inline"`
	Spec   struct {
		CompletionMode string `yaml:"completionMode"`
		Completions    int
		Parallelism    int
		BackoffLimit   int `yaml:"backoffLimit"`
		Template       struct{ Spec pod }
	}
}

type pod struct {
	RestartPolicy                string `yaml:"restartPolicy"`
	ServiceAccountName           quoted `yaml:"serviceAccountName,omitempty"`
	AutomountServiceAccountToken *bool  `yaml:"automountServiceAccountToken,omitempty"`
	SecurityContext              struct {
		RunAsNonRoot   bool                  `yaml:"runAsNonRoot"`
		RunAsUser      int                   `yaml:"runAsUser"`
		SeccompProfile struct{ Type string } `yaml:"seccompProfile"`
	} `yaml:"securityContext"`
	Containers []container
	Volumes    []volume `yaml:",omitempty"`
}

type container struct {
	Name      string
	Image     quoted
	Args      []quoted
	Env       []variable
	Resources struct {
		Requests struct{ CPU, Memory quoted }
	}
	SecurityContext struct {
		AllowPrivilegeEscalation bool `yaml:"allowPrivilegeEscalation"`
		ReadOnlyRootFilesystem   bool `yaml:"readOnlyRootFilesystem"`
		Capabilities             struct{ Drop []string }
	} `yaml:"securityContext"`
	VolumeMounts []mount `yaml:"volumeMounts,omitempty"`
}

type variable struct {
	Name      string
	ValueFrom struct {
		FieldRef struct {
			FieldPath string `yaml:"fieldPath"`
		} `yaml:"fieldRef"`
	} `yaml:"valueFrom"`
}

type mount struct {
	Name      string
	MountPath string `yaml:"mountPath"`
	ReadOnly  bool   `yaml:"readOnly"`
}

type volume struct {
	Name      string
	Secret    *secretSource `yaml:",omitempty"`
	ConfigMap *metadata     `yaml:"configMap,omitempty"`
}

type secretSource struct {
	SecretName quoted `yaml:"secretName"`
}
