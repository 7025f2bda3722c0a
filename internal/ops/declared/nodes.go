package declared

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/suggest"
)

// Aliases let a small file stand for a vast one, so values are counted as they are used.
const (
	maxValues     = 5_000_000
	maxMergeDepth = 16
)

// entry is a key of a mapping with its value.
type entry struct{ key, value *yaml.Node }

// fields is a mapping with known keys. One that is left out is nil.
type fields map[string]*yaml.Node

// nodes takes typed values out of one file's YAML. It keeps the first mistake, and after that finds only empty values.
// A nil node is a value that is left out.
type nodes struct {
	file   string
	values int
	err    error
}

func (n *nodes) at(node *yaml.Node) Position { return Position{File: n.file, Line: node.Line} }

func (n *nodes) failf(node *yaml.Node, format string, args ...any) {
	if n.err == nil {
		n.err = fmt.Errorf("%v: %s", n.at(node), fmt.Sprintf(format, args...))
	}
}

// resolve follows an alias. It returns nil for a value that is left out or empty.
func (n *nodes) resolve(node *yaml.Node) *yaml.Node {
	if node == nil || n.err != nil {
		return nil
	}
	n.values++
	if n.values > maxValues {
		n.failf(node, "with their aliases written out, the files have more than %d values", maxValues)
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Tag == "!!null" {
		return nil
	}
	return node
}

func (n *nodes) list(node *yaml.Node, what string) []*yaml.Node {
	node = n.resolve(node)
	if node == nil {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		n.failf(node, "%s must be a list, with a - before each item", what)
		return nil
	}
	return node.Content
}

// entries has a mapping's own entries, and then those that its merge keys (<<) add.
func (n *nodes) entries(node *yaml.Node, what string) []entry { return n.merged(node, what, 0) }

func (n *nodes) merged(node *yaml.Node, what string, depth int) (entries []entry) {
	node = n.resolve(node)
	switch {
	case node == nil:
		return nil
	case node.Kind != yaml.MappingNode:
		n.failf(node, "%s must be a mapping of key: value", what)
		return nil
	case depth > maxMergeDepth:
		n.failf(node, "merge keys (<<) are nested more than %d deep", maxMergeDepth)
		return nil
	}
	lines := map[string]int{}
	var sources []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		n.values++
		switch {
		case key.Kind != yaml.ScalarNode:
			n.failf(key, "a key must be plain text; a template's {{ }} must be filled in first")
		case lines[key.Value] != 0:
			n.failf(key, "the key %.100q is already on line %d", key.Value, lines[key.Value])
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			sources = append(sources, value.Content...)
		case key.Tag == "!!merge":
			sources = append(sources, value)
		default:
			lines[key.Value] = key.Line
			entries = append(entries, entry{key: key, value: value})
		}
	}
	for _, source := range sources {
		for _, inherited := range n.merged(source, "what << merges", depth+1) {
			if lines[inherited.key.Value] == 0 {
				lines[inherited.key.Value] = inherited.key.Line
				entries = append(entries, inherited)
			}
		}
	}
	return entries
}

// fields refuses a key that is not among the known ones, unless none is given or it starts with x-.
func (n *nodes) fields(node *yaml.Node, what string, known ...string) fields {
	found := fields{}
	for _, e := range n.entries(node, what) {
		key := e.key.Value
		if len(known) > 0 && !slices.Contains(known, key) && !strings.HasPrefix(key, "x-") {
			hint := suggest.Hint(key, known)
			if hint == "" {
				hint = "; it may have " + strings.Join(known, ", ")
			}
			n.failf(e.key, "%s has no key %.100q%s", what, key, hint)
		}
		found[key] = e.value
	}
	return found
}

// text takes any scalar as it is written. A key without a value is a mistake, as a template's unset variable gives one.
func (n *nodes) text(node *yaml.Node, what string) string {
	value := n.resolve(node)
	switch {
	case node == nil:
		return ""
	case value == nil:
		n.failf(node, "%s has no value", what)
		return ""
	case value.Kind != yaml.ScalarNode:
		n.failf(node, "%s must be a single value", what)
	}
	if err := wire.CheckString(what, value.Value); err != nil {
		n.failf(node, "%v", err)
	}
	return value.Value
}

// required is the text of a key that must be there, and must not be empty.
func (n *nodes) required(owner *yaml.Node, found fields, key string) string {
	text := n.text(found[key], key)
	if text == "" {
		n.failf(owner, "%s is missing or empty", key)
	}
	return text
}

// texts takes a list, or one value in its place.
func (n *nodes) texts(node *yaml.Node, what string) (texts []string) {
	if value := n.resolve(node); value == nil || value.Kind != yaml.SequenceNode {
		if node == nil {
			return nil
		}
		return []string{n.text(node, what)}
	}
	for _, item := range n.list(node, what) {
		texts = append(texts, n.text(item, what))
	}
	return texts
}

// count is a whole number from 1 up that fits in that many bits, or 0 if it is left out.
func (n *nodes) count(node *yaml.Node, what string, bits int) int64 {
	if node == nil {
		return 0
	}
	text := n.text(node, what)
	count, err := strconv.ParseInt(strings.TrimSpace(text), 10, bits)
	if err != nil || count < 1 {
		n.failf(node, "%s is %.100q, but must be a whole number from 1 to %d", what, text, 1<<(bits-1)-1)
	}
	return count
}

// choice is one of the words in any letter case, and the first if it is left out.
func (n *nodes) choice(node *yaml.Node, what string, words ...string) string {
	if node == nil {
		return words[0]
	}
	text := n.text(node, what)
	for _, word := range words {
		if strings.EqualFold(text, word) {
			return word
		}
	}
	n.failf(node, "%s is %.100q, but must be %s", what, text, strings.Join(words, " or "))
	return ""
}
