package connect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/contextfile"
	"github.com/kgo-cli/kgo/internal/schema/registry"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/schema"
)

// RegistryVariable gives the schema registry's address to commands that are not told one.
const RegistryVariable = "KGO_REGISTRY"

// Registry is a command's way to a schema registry.
type Registry struct {
	Env *cli.Env

	url string
	// own finds the properties of a command that has no cluster.
	own       *Cluster
	addresses []string
}

// AddFlag defines --registry.
func (r *Registry) AddFlag(flags *pflag.FlagSet) {
	flags.StringVar(&r.url, "registry", "", "`URL` of the schema registry, or several with commas "+
		"(default: the property "+registry.URLKey+", or $"+RegistryVariable+")")
}

// Named reports whether anything gives the registry's address.
func (r *Registry) Named(properties map[string]string) bool { return r.address(properties) != "" }

func (r *Registry) address(properties map[string]string) string {
	return cmp.Or(r.url, trimmed(properties, registry.URLKey), r.Env.Getenv(RegistryVariable))
}

// Open makes a client from a command's properties, but no connection yet.
func (r *Registry) Open(properties map[string]string) (*schema.Registry, error) {
	config, err := r.config(properties)
	if err != nil {
		return nil, err
	}
	return schema.NewRegistry(schema.Config(config))
}

// config leaves out properties that are for another registry than --registry, so that their credentials stay with it.
func (r *Registry) config(properties map[string]string) (registry.Config, error) {
	address := r.address(properties)
	if address == "" {
		return registry.Config{}, cli.Misusef("--registry is required, unless %s or the property %s is set",
			RegistryVariable, registry.URLKey)
	}
	r.addresses = splitURLs(address)
	theirs := splitURLs(properties[registry.URLKey])
	isOther := func(url string) bool { return !slices.Contains(theirs, url) }
	own := map[string]string{}
	if len(theirs) == 0 || !slices.ContainsFunc(r.addresses, isOther) {
		maps.Copy(own, properties)
	}
	own[registry.URLKey] = address
	return registry.ConfigFromProperties(own)
}

func splitURLs(list string) []string {
	urls := cli.Words(strings.TrimSpace(list))
	for i := range urls {
		urls[i] = strings.TrimRight(urls[i], "/")
	}
	return urls
}

// AddOwnFlags defines --registry and the flags for properties, for a command that has no cluster.
func (r *Registry) AddOwnFlags(flags *pflag.FlagSet) {
	r.AddFlag(flags)
	r.own = &Cluster{Env: r.Env, flags: flags}
	flags.StringVar(&r.own.contextName, "context", "",
		"`name` of the context to use (default $"+ContextVariable+", or else the current one)")
	flags.StringVar(&r.own.configFile, "command-config", "",
		"`file` of Java client properties (default $"+ConfigVariable+")")
	r.own.AddPropertyFlag(flags)
}

// Client is [Registry.Open] for a command that has called [Registry.AddOwnFlags].
func (r *Registry) Client() (*registry.Client, error) {
	given, err := r.own.readGiven()
	if err != nil {
		return nil, err
	}
	properties, err := r.base(given)
	if err != nil {
		return nil, err
	}
	maps.Copy(properties, given)
	properties, err = properties.Resolve(r.own.getenv)
	if err != nil {
		return nil, err
	}
	config, err := r.config(properties)
	if err != nil {
		return nil, err
	}
	return registry.New(config)
}

// base returns a context's properties. As with a cluster, an address that is given puts the current context aside.
func (r *Registry) base(given client.Properties) (client.Properties, error) {
	isGiven := r.url != "" || trimmed(given, registry.URLKey) != ""
	isNamed := r.own.hasFlag("context")
	switch {
	case isNamed && trimmed(given, registry.URLKey) != "":
		return nil, cli.Misusef("--context cannot be used with the property %s; give --registry", registry.URLKey)
	case !isNamed && (isGiven || r.Env.Getenv(RegistryVariable) != "" && r.Env.Getenv(ContextVariable) == ""):
		return client.Properties{}, nil
	}
	return r.own.base(nil)
}

// CheckWritable is [Cluster.CheckWritable] after [Registry.Client]. A context protects the registry that it names.
func (r *Registry) CheckWritable() error {
	_, err := r.protector()
	return err
}

// Confirm is [Cluster.Confirm] after [Registry.Client].
func (r *Registry) Confirm(ctx context.Context, what string, items ...string) error {
	if r.Env.DryRun {
		return nil
	}
	protector, err := r.protector()
	if err != nil || protector.Protect != contextfile.Confirm {
		return err
	}
	return r.Env.Confirm(ctx, cli.Question{Context: protector.Name, What: what, Items: items})
}

func (r *Registry) protector() (contextfile.Context, error) {
	strongest := r.own.context
	entries, err := r.own.store().List()
	for _, entry := range entries {
		err = cmp.Or(err, entry.Err)
		isSame := func(url string) bool { return slices.Contains(r.addresses, url) }
		if entry.Protect > strongest.Protect && slices.ContainsFunc(splitURLs(entry.Properties[registry.URLKey]), isSame) {
			strongest = entry.Context
		}
	}
	switch {
	case strongest.Protect == contextfile.ReadOnly:
		return strongest, fmt.Errorf("refused: context %q makes this schema registry read-only", strongest.Name)
	case err != nil:
		return strongest, fmt.Errorf("refused, since a context that cannot be read may protect this registry: %w", err)
	}
	return strongest, nil
}
