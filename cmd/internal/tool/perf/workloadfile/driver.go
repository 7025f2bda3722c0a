package workloadfile

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kgo-cli/kgo/internal/textfile"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Driver is what one of OpenMessaging's Kafka driver files says.
type Driver struct {
	Name string
	// ReplicationFactor is 0 if the file has none.
	ReplicationFactor int16
	// Producer and Consumer each include the properties that the file has for both.
	Topic, Producer, Consumer client.Properties
	// Notes and Text are as in a [Workload].
	Notes []string
	Text  []byte
}

// ReadDriver also takes the files of the Redpanda driver, which has the same keys.
func ReadDriver(path string) (*Driver, error) { return textfile.Parse(path, maxFileMiB, parseDriver) }

func parseDriver(text []byte) (*Driver, error) {
	root, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	var file struct {
		Name              string
		DriverClass       string `yaml:"driverClass"`
		ReplicationFactor int16  `yaml:"replicationFactor"`
		TopicConfig       string `yaml:"topicConfig"`
		CommonConfig      string `yaml:"commonConfig"`
		ProducerConfig    string `yaml:"producerConfig"`
		ConsumerConfig    string `yaml:"consumerConfig"`

		Unknown map[string]yaml.Node `yaml:",inline"`
	}
	if err := root.Decode(&file); err != nil { // Its message would quote the start of a value.
		return nil, errors.New("replicationFactor must be a number, each config a text of properties, and no key repeated")
	}
	class := file.DriverClass[strings.LastIndex(file.DriverClass, ".")+1:]
	if class != "KafkaBenchmarkDriver" && class != "RedpandaBenchmarkDriver" {
		return nil, fmt.Errorf("driverClass is %q, and kgo stands in only for KafkaBenchmarkDriver", file.DriverClass)
	}

	var failures []error
	read := func(key, text string) client.Properties {
		properties, err := client.ReadProperties(strings.NewReader(text))
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", key, err))
		}
		return properties
	}
	d := &Driver{Name: file.Name, ReplicationFactor: file.ReplicationFactor, Notes: unknownKeys(file.Unknown), Text: text}
	d.Topic = read("topicConfig", file.TopicConfig)
	d.Producer = client.Properties{}
	maps.Copy(d.Producer, read("commonConfig", file.CommonConfig))
	d.Consumer = maps.Clone(d.Producer)
	maps.Copy(d.Producer, read("producerConfig", file.ProducerConfig))
	maps.Copy(d.Consumer, read("consumerConfig", file.ConsumerConfig))
	if strings.Contains(d.Producer["client.id"], "{zone.id}") {
		d.Notes = append(d.Notes, "client.id: {zone.id} is not filled in; give --command-property client.id=...")
	}
	return d, errors.Join(failures...)
}
