package configs

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/units"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) loadChange(context.Context) (err error) {
	if o.add != "" {
		o.change.Set, err = parseSettings(o.add)
	} else {
		o.change.Set, err = cli.ReadSettings(o.addFile, "", nil)
	}
	if err != nil {
		return err
	}
	for key, value := range o.change.Set {
		if err := props.CheckUTF8(key, value); err != nil {
			return err
		}
		o.change.Set[key] = units.Expand(key, strings.TrimSpace(value))
	}
	o.change.Delete, err = cli.Keys("delete-config", o.remove)
	if err != nil {
		return err
	}
	if len(o.change.Set)+len(o.change.Delete) == 0 {
		return cli.Misuse("there is nothing to set or delete")
	}
	if o.kind().resource == 0 {
		return o.loadQuotaOrPasswords()
	}
	return nil
}

func (o *options) alter(ctx context.Context, a *admin.Admin) (output.Result, error) {
	kind := o.kind()
	var err error
	switch {
	case kind.resource != 0:
		resource := admin.Resource{Type: kind.resource, Name: o.names[0]}
		o.env.WarnOfTypos(ctx, a, resource, slices.AppendSeq(slices.Clone(o.change.Delete), maps.Keys(o.change.Set)))
		err = a.AlterConfigs(ctx, map[admin.Resource]admin.ConfigChange{resource: o.change})[resource]
	case o.limits != nil:
		err = o.alterQuota(ctx, a)
	default:
		err = o.alterCredentials(ctx, a)
	}
	confirmation := fmt.Sprintf("Completed updating config for %s %s.", kind.singular(), o.names[0])
	if o.names[0] == "" {
		confirmation = fmt.Sprintf("Completed updating default config for %s in the cluster.", kind.plural)
	}
	return output.OutcomeOf(err, o.env.Done("altered"), confirmation), err
}

// parseSettings reads a=1,b=[2,3]. Its errors quote nothing, since a value may be a password.
func parseSettings(text string) (map[string]string, error) {
	settings := map[string]string{}
	for rest := strings.TrimRight(text, ", "); rest != ""; {
		key, value, ok := strings.Cut(rest, "=")
		key = strings.TrimSpace(key)
		value = strings.TrimSpace(value)
		if ok && strings.HasPrefix(value, "[") {
			value, rest, ok = cutBracketed(value)
		} else {
			value, rest, _ = strings.Cut(value, ",")
		}
		if !ok || key == "" || strings.ContainsAny(key, ", []") {
			return nil, cli.Misusef("setting %d of --add-config is not key=value or key=[value,value]", len(settings)+1)
		}
		settings[key] = value
	}
	return settings, nil
}

// cutBracketed ends a value at the first ] that a comma or the end follows, so that it may hold others.
func cutBracketed(text string) (value, rest string, ok bool) {
	for at, c := range text {
		if c != ']' {
			continue
		}
		if after := strings.TrimSpace(text[at+1:]); after == "" || after[0] == ',' {
			return text[1:at], strings.TrimPrefix(after, ","), true
		}
	}
	return "", "", false
}
