package groups

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type listDocument struct {
	Groups []listedGroup `json:"groups"`
}

type listedGroup struct {
	ID    string `json:"id"`
	Type  string `json:"type,omitempty"`
	State string `json:"state,omitempty"`
}

func listed(group admin.GroupListing) listedGroup {
	return listedGroup{group.ID, string(group.Type), string(group.State)}
}

func (o *options) list(ctx context.Context, withType, withState bool) error {
	var filter admin.GroupFilter
	var err error
	if filter.Types, err = parseWords("type", o.types, admin.ClassicGroup, admin.ConsumerGroup); err != nil {
		return err
	}
	if filter.States, err = parseWords("state", o.states, admin.GroupStable, admin.GroupEmpty, admin.GroupDead,
		admin.GroupPreparingRebalance, admin.GroupCompletingRebalance, admin.GroupAssigning, admin.GroupReconciling); err != nil {
		return err
	}
	groups, err := o.admin.ListGroups(ctx, filter)
	if err != nil && len(groups) == 0 {
		return o.fail(err)
	}

	switch {
	case o.output == cli.JSON:
		document := listDocument{[]listedGroup{}}
		for _, group := range groups {
			document.Groups = append(document.Groups, listed(group))
		}
		cli.PrintJSON(o.env, document)
	case o.output == cli.Table:
		o.printTable(listTable(groups, true, true))
	case withType || withState:
		o.env.PrintColumns(listTable(groups, withType, withState))
	default:
		for _, group := range groups {
			o.env.Println(group.ID)
		}
	}
	return o.fail(err)
}

func listTable(groups []admin.GroupListing, withType, withState bool) ([]cli.Column, [][]string) {
	width := 15
	for _, group := range groups {
		width = max(width, len(group.ID))
	}
	return tabulate(groups, []field[admin.GroupListing]{
		{cli.Column{Title: "GROUP", Width: width + 10}, true, func(g admin.GroupListing) string { return g.ID }},
		{cli.Column{Title: "TYPE", Width: 20}, withType, func(g admin.GroupListing) string { return string(g.Type) }},
		{cli.Column{Title: "STATE", Width: 20}, withState, func(g admin.GroupListing) string { return cmp.Or(string(g.State), "Unknown") }},
	})
}

func parseWords[T ~string](flag, text string, known ...T) (words []T, err error) {
	if text == cli.NoValue {
		return nil, nil
	}
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == ',' || c == ' ' }) {
		at := slices.IndexFunc(known, func(k T) bool { return strings.EqualFold(string(k), word) })
		if at < 0 {
			return nil, cli.Usage(fmt.Errorf("--%s has %q, but may list only %v", flag, word, known))
		}
		words = append(words, known[at])
	}
	return words, nil
}
