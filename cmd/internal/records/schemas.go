package records

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/internal/schema/registry"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/schema"
)

// confluentURL is where Confluent's console tools look for a registry if they are not told.
const confluentURL = "http://localhost:8081"

// Properties returns a command's client properties. It is called only if a registry is needed.
type Properties func(context.Context) (client.Properties, error)

// schemas is the flags that [Decoding] and [Encoding] share.
type schemas struct {
	verb       string // decode or encode
	named      []string
	key, value part
	flag       connect.Registry
	hasFlag    bool // --registry

	// AsConfluent is true in the stand-ins for Confluent's tools, which have a default for the registry.
	AsConfluent bool
	registry    *schema.Registry // nil until it is needed
}

// part is the key or the value.
type part struct {
	name          string
	on            bool
	file, message string
}

func (s *schemas) parts() []*part { return []*part{&s.key, &s.value} }

func (p *part) options() schema.Options {
	return schema.Options{Key: p.name == "key", Message: p.message}
}

func (s *schemas) addFlags(flags *pflag.FlagSet, env *cli.Env, verb, help string) {
	s.verb = verb
	s.key.name = "key"
	s.value.name = "value"
	s.flag.Env = env
	flags.StringArrayVar(&s.named, verb, nil, help)
	s.flag.AddFlag(flags)
	for _, p := range s.parts() {
		flags.StringVar(&p.file, p.name+"-schema-file", "",
			verb+" "+p.name+"s by the Avro, Protobuf or JSON schema in this `file`")
		flags.StringVar(&p.message, p.name+"-message", "",
			"`type` of the "+p.name+"s among a Protobuf schema's messages (default: the first)")
	}
}

// check takes a part's schema file as asking for that part.
func (s *schemas) check(rules *cli.Rules) {
	named, err := cli.Choices(s.verb, strings.Join(s.named, ","), "key", "value", "both")
	rules.Refuse("", err)
	rules.Check(len(named) > 0 || !rules.Has(s.verb), "--"+s.verb+" takes key, value or both")
	for _, p := range s.parts() {
		p.on = p.file != ""
		for _, name := range named {
			p.on = p.on || name == p.name || name == "both"
		}
		rules.Check(p.on || p.message == "", "--"+p.name+"-message needs --"+s.verb+" "+p.name)
	}
	s.hasFlag = rules.Has("registry")
}

// Parts are those that the flags ask for.
func (s *schemas) Parts() pipeline.Parts { return pipeline.Parts{Key: s.key.on, Value: s.value.on} }

func (s *schemas) open(ctx context.Context, properties Properties) (*schema.Registry, error) {
	if s.registry != nil {
		return s.registry, nil
	}
	given, err := properties(ctx)
	if err != nil {
		return nil, err
	}
	if s.AsConfluent && !s.flag.Named(given) {
		given = merged(given, client.Properties{registry.URLKey: confluentURL})
	}
	s.registry, err = s.flag.Open(given)
	return s.registry, err
}

func (s *schemas) warnIfUnused() {
	if s.hasFlag && s.registry == nil {
		s.flag.Env.LogWarning(fmt.Sprintf("--registry has no effect: nothing asks to %s by it; see --%[1]s", s.verb))
	}
}

// Close ends the connections to the registry.
func (s *schemas) Close() {
	if s.registry != nil {
		s.registry.Close()
	}
}

// With adds a formatter's or a reader's settings, where Confluent's tools look for the registry's. If those name
// another registry they stand alone, so that credentials stay with the registry that they are for.
func (p Properties) With(settings client.Properties) Properties {
	return func(ctx context.Context) (client.Properties, error) {
		given, err := p(ctx)
		theirs, own := strings.TrimSpace(given[registry.URLKey]), strings.TrimSpace(settings[registry.URLKey])
		if theirs != "" && own != "" && theirs != own {
			return settings, err
		}
		return merged(given, settings), err
	}
}

func merged(weaker, stronger client.Properties) client.Properties {
	all := client.Properties{}
	maps.Copy(all, weaker)
	maps.Copy(all, stronger)
	return all
}

// graded marks the errors that are no fault of the record.
func graded(ctx context.Context, err error) error {
	if err != nil && (errors.Is(err, schema.ErrUnavailable) || ctx.Err() != nil) {
		return pipeline.Fatal(err)
	}
	return err
}
