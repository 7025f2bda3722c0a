package registry

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/kgo-cli/kgo/internal/schema/codec"
)

// Latest stands for a subject's newest version.
const Latest = -1

// Stored is a schema in a registry, with all that it refers to. Subject and Version are set if it was found by them.
type Stored struct {
	Subject string
	Version int
	ID      int
	*codec.Source
}

type subjectVersion struct {
	subject string
	version int
}

// ByID fetches a schema.
func (c *Client) ByID(ctx context.Context, id int) (Stored, error) {
	return c.fetch(ctx, fmt.Sprint("schema ", id), nil, func(s *sr.Client) (sr.SubjectSchema, error) {
		schema, err := s.SchemaByID(ctx, id)
		return sr.SubjectSchema{ID: id, Schema: schema}, err
	})
}

// ByGUID fetches a schema, without its id.
func (c *Client) ByGUID(ctx context.Context, guid string) (Stored, error) {
	return c.fetch(ctx, "schema "+guid, nil, func(s *sr.Client) (sr.SubjectSchema, error) {
		schema, err := s.SchemaByGUID(ctx, guid)
		if hasNoRoute(err) {
			err = errors.New("it does not find schemas by GUID, which Confluent's registry does from 8.0 on")
		}
		return schema, err
	})
}

// Version fetches a version of a subject, which may be [Latest].
func (c *Client) Version(ctx context.Context, subject string, version int) (Stored, error) {
	return c.version(ctx, subjectVersion{subject, version}, nil)
}

// version is given the references that led to the one wanted.
func (c *Client) version(ctx context.Context, wanted subjectVersion, path []subjectVersion) (Stored, error) {
	name := fmt.Sprintf("subject %q", wanted.subject)
	if wanted.version != Latest {
		name = fmt.Sprintf("version %d of %s", wanted.version, name)
	}
	return c.fetch(ctx, name, append(path, wanted), func(s *sr.Client) (sr.SubjectSchema, error) {
		return s.SchemaByVersion(ctx, wanted.subject, wanted.version)
	})
}

func (c *Client) fetch(
	ctx context.Context, name string, path []subjectVersion, ask func(*sr.Client) (sr.SubjectSchema, error),
) (Stored, error) {
	found, err := call(ctx, c, func(s *sr.Client) (sr.SubjectSchema, error) {
		found, err := ask(s)
		if err == nil && found.Schema.Schema == "" {
			err = errNoSchema
		}
		return found, err
	})
	if err != nil {
		return Stored{}, fmt.Errorf("%s: %w", name, err)
	}
	source, err := c.resolve(ctx, found.Schema, path)
	if err != nil {
		return Stored{}, fmt.Errorf("%s: %w", name, err)
	}
	if source.Format == codec.Avro { // That is also what a registry seems to say if it leaves the type out.
		source.Format = codec.Guess(source.Text)
	}
	return Stored{Subject: found.Subject, Version: found.Version, ID: found.ID, Source: source}, nil
}

// Resolve fetches what a schema refers to.
func (c *Client) Resolve(ctx context.Context, schema sr.Schema) (*codec.Source, error) {
	return c.resolve(ctx, schema, nil)
}

func (c *Client) resolve(ctx context.Context, schema sr.Schema, path []subjectVersion) (*codec.Source, error) {
	source := &codec.Source{Format: codec.Format(schema.Type.String()), Text: schema.Schema}
	for _, r := range schema.References {
		referred, err := c.referredTo(ctx, subjectVersion{r.Subject, r.Version}, path)
		if err != nil {
			return nil, err
		}
		reference := codec.Reference{Name: r.Name, Subject: r.Subject, Version: r.Version, Source: referred}
		source.References = append(source.References, reference)
	}
	return source, nil
}

// referredTo fetches each schema once, however many others refer to it.
func (c *Client) referredTo(ctx context.Context, wanted subjectVersion, path []subjectVersion) (*codec.Source, error) {
	c.mu.Lock()
	source := c.referred[wanted]
	c.mu.Unlock()
	switch {
	case source != nil:
		return source, nil
	case slices.Contains(path, wanted):
		return nil, fmt.Errorf("its references lead back to subject %q", wanted.subject)
	case len(path) > codec.MaxSchemas:
		return nil, codec.ErrTooManySchemas
	}
	// What a deleted schema refers to may be deleted too, while its records are still there.
	stored, err := c.version(sr.WithParams(ctx, sr.ShowDeleted), wanted, path)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.referred[wanted] = stored.Source
	return stored.Source, nil
}

// Subjects returns the names in order.
func (c *Client) Subjects(ctx context.Context) ([]string, error) {
	subjects, err := call(ctx, c, func(s *sr.Client) ([]string, error) { return s.Subjects(ctx) })
	slices.Sort(subjects)
	return subjects, err
}

// Versions returns a subject's versions in order. With deleted, those that can still be deleted for good count too.
func (c *Client) Versions(ctx context.Context, subject string, deleted bool) ([]int, error) {
	if deleted {
		ctx = sr.WithParams(ctx, sr.ShowDeleted)
	}
	versions, err := call(ctx, c, func(s *sr.Client) ([]int, error) { return s.SubjectVersions(ctx, subject) })
	slices.Sort(versions)
	return versions, about(subject, err)
}

func about(subject string, err error) error {
	if err == nil || subject == "" {
		return err
	}
	return fmt.Errorf("subject %q: %w", subject, err)
}
