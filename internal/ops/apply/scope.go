package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/ops/declared"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// Scope selects topics by their names, ACLs by their principals, and quotas by any name of their entities.
type Scope struct{ Topics, ACLs, Quotas Names }

// Names matches whole names. The zero value matches none.
type Names struct {
	plain    []string
	patterns []*topicpattern.Pattern
	// prefixes has, for each pattern, what all of its matches start with.
	prefixes []string
}

// AddTopics adds a value as --topic takes it: a regular expression, or plain names with commas.
func (n *Names) AddTopics(text string) error {
	pattern, err := topicpattern.Compile(text)
	if err != nil {
		return err
	}
	if names, plain := pattern.Names(); plain {
		n.plain = append(n.plain, names...)
	} else {
		n.addPattern(pattern, text)
	}
	return nil
}

// Add adds a regular expression. A name whose only special characters are dots means itself, and so does User:*.
func (n *Names) Add(text string) error {
	if !strings.ContainsAny(text, `\^$|?*+()[]{}`) || text == "User:*" {
		n.plain = append(n.plain, text)
		return nil
	}
	pattern, err := topicpattern.Exact(text)
	if err != nil {
		return err
	}
	n.addPattern(pattern, text)
	return nil
}

func (n *Names) addPattern(pattern *topicpattern.Pattern, text string) {
	n.patterns = append(n.patterns, pattern)
	n.prefixes = append(n.prefixes, literalPrefix(text))
}

// literalPrefix errs on the short side.
func literalPrefix(pattern string) string {
	if strings.ContainsAny(pattern, "|, ") {
		return ""
	}
	literal := regexp.MustCompile(`^([\w-]|\\\.)*`).FindString(pattern)
	prefix := strings.ReplaceAll(literal, `\`, "")
	if rest := pattern[len(literal):]; prefix != "" && strings.IndexAny(rest, "*?{") == 0 {
		return prefix[:len(prefix)-1]
	}
	return prefix
}

// IsEmpty reports whether nothing has been added.
func (n Names) IsEmpty() bool { return len(n.plain) == 0 && len(n.patterns) == 0 }

func (n Names) matchAny(names ...string) (bool, error) {
	for _, name := range names {
		if slices.Contains(n.plain, name) {
			return true, nil
		}
		for _, pattern := range n.patterns {
			if matches, err := pattern.Match(name); matches || err != nil {
				return matches, err
			}
		}
	}
	return false, nil
}

func filter[T any](items []T, names Names, namesOf func(T) []string) (selected []T, err error) {
	for _, item := range items {
		matches, err := names.matchAny(namesOf(item)...)
		if err != nil {
			return nil, err
		}
		if matches {
			selected = append(selected, item)
		}
	}
	return selected, nil
}

const hiddenTopics = "this user may not see all topics that the pattern could match: that takes Describe on a prefix " +
	"that the pattern starts with"

// topics lists the cluster's topics in the scope. Those that Kafka keeps for itself are in no scope. hidden is true if
// a pattern may have missed some for want of an ACL.
func (s Scope) topics(ctx context.Context, a *admin.Admin) (names []string, hidden bool, err error) {
	if len(s.Topics.plain) > 0 {
		if err := a.CheckTopicsVisible(ctx, s.Topics.plain...); err != nil {
			return nil, false, err
		}
	}
	if len(s.Topics.patterns) > 0 {
		// Only an ACL for the whole prefix lets the client see a name that nobody has chosen.
		var probes []string
		for _, prefix := range s.Topics.prefixes {
			probes = append(probes, prefix+"0-kgo-acl-probe")
		}
		err := a.CheckTopicsVisible(ctx, probes...)
		hidden = errors.Is(err, kafka.TopicAuthorizationFailed)
		if err != nil && !hidden {
			return nil, false, err
		}
	}
	listed, err := a.ListTopics(ctx)
	if err != nil {
		return nil, false, fmt.Errorf("listing the topics: %w", err)
	}
	for _, topic := range listed {
		if !topic.Internal && !strings.HasPrefix(topic.Name, "__") {
			names = append(names, topic.Name)
		}
	}
	names, err = filter(names, s.Topics, func(name string) []string { return []string{name} })
	return names, hidden, err
}

func (s Scope) acls(all []admin.ACL) ([]admin.ACL, error) {
	return filter(all, s.ACLs, func(acl admin.ACL) []string { return []string{acl.Principal} })
}

func (s Scope) quotas(all []admin.Quota) ([]admin.Quota, error) {
	return filter(all, s.Quotas, func(quota admin.Quota) (names []string) {
		for _, name := range quota.Entity {
			names = append(names, cmp.Or(name, declared.DefaultEntity))
		}
		return names
	})
}
