package workloadfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kgo-cli/kgo/internal/textfile"
)

// These are far above any real workload. Aliases count as what they stand for.
const (
	maxFileMiB = 1
	maxValues  = 100_000
	maxKeys    = 1000
)

// parseYAML returns the mapping that is the text's one document.
func parseYAML(text []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, another yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, errors.New("the file is empty")
	} else if err != nil {
		if line, cause := textfile.YAMLSlip(text); line > 0 {
			return nil, fmt.Errorf("line %d: %s", line, cause)
		}
		return nil, err
	}
	if err := decoder.Decode(&another); !errors.Is(err, io.EOF) && (err != nil || another.Content[0].Tag != "!!null") {
		return nil, errors.New("the file has more than one YAML document")
	}
	root := document.Content[0]
	if root.Kind != yaml.MappingNode {
		return nil, errors.New("the file is not a YAML mapping of keys to values")
	}
	left := maxValues
	return root, checkSize(root, &left)
}

func checkSize(node *yaml.Node, left *int) error {
	*left--
	switch {
	case *left < 0:
		return fmt.Errorf("the file has more than the limit of %d values", maxValues)
	case node.Kind == yaml.MappingNode && len(node.Content) > 2*maxKeys:
		return fmt.Errorf("line %d: a mapping has more than the limit of %d keys", node.Line, maxKeys)
	case node.Kind == yaml.AliasNode:
		return checkSize(node.Alias, left)
	}
	for _, child := range node.Content {
		if err := checkSize(child, left); err != nil {
			return err
		}
	}
	return nil
}

func hasKey(mapping *yaml.Node, key string) bool {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return true
		}
	}
	return false
}

// Values are those of a flag. In a file they are one value, a list, or a mapping that stands for key=value pairs.
type Values []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (v *Values) UnmarshalYAML(node *yaml.Node) error {
	var pairs map[string]string
	var err error
	switch node.Kind {
	case yaml.SequenceNode:
		err = node.Decode((*[]string)(v))
	case yaml.MappingNode:
		err = node.Decode(&pairs)
	default:
		*v = Values{node.Value}
	}
	if err != nil {
		return fmt.Errorf("line %d: a flag takes a value, a list of values, or keys with one value each", node.Line)
	}
	*v = append(*v, pairsOf(pairs)...)
	return nil
}

func pairsOf(settings map[string]string) (pairs Values) {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		pairs = append(pairs, key+"="+settings[key])
	}
	return pairs
}
