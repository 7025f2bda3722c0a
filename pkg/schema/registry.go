package schema

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/kgo-cli/kgo/internal/schema/codec"
	"github.com/kgo-cli/kgo/internal/schema/registry"
)

// What a call may fail with, as [errors.Is] tells. Any other error but a context's lies in the record or the schema.
var (
	// ErrUnavailable means that the registry is down, refuses the client, or is not a registry. It says nothing of the
	// record, which should not be skipped.
	ErrUnavailable = registry.ErrUnavailable
	// ErrNotFound means that the registry has no such schema, subject or version.
	ErrNotFound = registry.ErrNotFound
	// ErrIncompatible means that a subject's compatibility level forbids a new schema.
	ErrIncompatible = registry.ErrIncompatible
)

// Config says how to reach a registry. Only URLs is required.
type Config struct {
	// URLs are servers of one registry, which are tried in turn. A URL may hold a user and a password.
	URLs []string
	// TLS is for https. SkipHostnameCheck accepts a trusted certificate for any name.
	TLS               *tls.Config
	SkipHostnameCheck bool
	// Username and Password are for basic authentication.
	Username, Password string
	// Token is asked for a bearer token before each request.
	Token func(context.Context) (string, error)
	// Header is added to each request.
	Header http.Header
	// Proxy is an HTTP proxy. The environment's is not used.
	Proxy *url.URL
	// Timeout limits each request, to 30 s if it is 0.
	Timeout time.Duration
	// Retries is how often all servers are tried again after a failure that may pass.
	Retries int
	// RetryBackoff is the first pause before that, 250 ms if it is 0. It doubles each time.
	RetryBackoff time.Duration
}

// ConfigFromProperties reads the properties of Confluent's clients, and ignores all others: schema.registry.url,
// schema.registry.ssl.*, basic.auth.*, bearer.auth.*, request.header.*, proxy.host, proxy.port, http.read.timeout.ms,
// max.retries, which is 3 by default, and retries.wait.ms.
func ConfigFromProperties(properties map[string]string) (Config, error) {
	config, err := registry.ConfigFromProperties(properties)
	return Config(config), err
}

// Registry is a client of a schema registry with Confluent's API. It fetches the schema of an id once.
type Registry struct {
	client *registry.Client
	// known is replaced and never changed, so that decoders on all cores read it without a lock.
	known atomic.Pointer[map[schemaID]*Schema]

	turn chan struct{} // held by whoever fetches for an id, and guards the rest
	// unusable keeps a run of records with a bad id from asking again for each.
	unusable      map[schemaID]error
	unusableSince time.Time
}

// NewRegistry makes no connection yet.
func NewRegistry(config Config) (*Registry, error) {
	client, err := registry.New(registry.Config(config))
	if err != nil {
		return nil, err
	}
	r := &Registry{client: client, turn: make(chan struct{}, 1)}
	r.known.Store(&map[schemaID]*Schema{})
	return r, nil
}

// Close ends the connections. Schemas, and their encoders, go on working.
func (r *Registry) Close() { r.client.Close() }

// Latest returns a subject's newest schema. By convention, the subjects of the topic "orders" are "orders-key" and
// "orders-value".
func (r *Registry) Latest(ctx context.Context, subject string) (*Schema, error) {
	return compileStored(r.client.Version(ctx, subject, registry.Latest))
}

// Version returns one of a subject's schemas. Versions count from 1.
func (r *Registry) Version(ctx context.Context, subject string, version int) (*Schema, error) {
	return compileStored(r.client.Version(ctx, subject, version))
}

// ByID returns the schema that has an id.
func (r *Registry) ByID(ctx context.Context, id int) (*Schema, error) {
	if id < 0 || id > math.MaxInt32 {
		return nil, fmt.Errorf("schema %d: %w", id, ErrNotFound)
	}
	return r.schemaOf(ctx, schemaID{number: uint32(id)})
}

// Reference names a schema that another refers to.
type Reference struct {
	// Name is that of the Avro type, the import or the "$ref".
	Name    string
	Subject string
	Version int
}

// Parse is the function [Parse] for a schema that refers to some of the registry's. It registers nothing.
func (r *Registry) Parse(ctx context.Context, format Format, text string, references ...Reference) (*Schema, error) {
	source := &codec.Source{Format: codec.Format(format), Text: text}
	for _, reference := range references {
		stored, err := r.client.Version(ctx, reference.Subject, reference.Version)
		if err != nil {
			return nil, fmt.Errorf("the reference %s: %w", reference.Name, err)
		}
		source.References = append(source.References, codec.Reference{
			Name: reference.Name, Subject: reference.Subject, Version: stored.Version, Source: stored.Source,
		})
	}
	return compile(source)
}

// Lookup returns a schema with the id that it has in a subject, and changes nothing.
func (r *Registry) Lookup(ctx context.Context, subject string, schema *Schema) (*Schema, error) {
	return compileStored(r.client.Lookup(ctx, subject, schema.source))
}

// Register is [Registry.Lookup], but adds the schema to the subject if it is not there. The files that it refers to are
// registered too, each under the name that it is referred to by.
func (r *Registry) Register(ctx context.Context, subject string, schema *Schema) (*Schema, error) {
	return compileStored(r.client.Register(ctx, subject, schema.source))
}

func compileStored(stored registry.Stored, err error) (*Schema, error) {
	if err != nil {
		return nil, err
	}
	schema, err := compile(stored.Source)
	if err != nil {
		return nil, fmt.Errorf("the registry's schema cannot be used: %w", err)
	}
	schema.id = stored.ID
	schema.registered = true
	return schema, nil
}

func (r *Registry) schemaOf(ctx context.Context, id schemaID) (*Schema, error) {
	if schema := (*r.known.Load())[id]; schema != nil {
		return schema, nil
	}
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// A schema may be registered later, and records that are noise may name any number of ids.
	if time.Since(r.unusableSince) > time.Minute || len(r.unusable) > 10_000 {
		r.unusable = map[schemaID]error{}
		r.unusableSince = time.Now()
	}
	known := *r.known.Load()
	if known[id] != nil || r.unusable[id] != nil {
		return known[id], r.unusable[id]
	}

	schema, err := compileStored(r.fetch(ctx, id))
	switch {
	case err == nil:
		known = maps.Clone(known)
		known[id] = schema
		r.known.Store(&known)
	case ctx.Err() == nil && !errors.Is(err, ErrUnavailable):
		r.unusable[id] = err
	}
	return schema, err
}

func (r *Registry) fetch(ctx context.Context, id schemaID) (registry.Stored, error) {
	if id.guid != [16]byte{} {
		return r.client.ByGUID(ctx, id.String())
	}
	return r.client.ByID(ctx, int(id.number))
}
