package registry

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/kgo-cli/kgo/internal/schema/codec"
)

// Register adds a schema to a subject, unless it is there. Schemas that it refers to and that came from files are
// registered first, each under the name that it is referred to by, as Confluent's serializers do.
func (c *Client) Register(ctx context.Context, subject string, source *codec.Source) (Stored, error) {
	return (&uploader{Client: c, register: true}).store(ctx, subject, source)
}

// Lookup finds a schema among a subject's versions.
func (c *Client) Lookup(ctx context.Context, subject string, source *codec.Source) (Stored, error) {
	return (&uploader{Client: c}).store(ctx, subject, source)
}

// uploader puts a schema into requests.
type uploader struct {
	*Client
	register bool
	versions map[codec.Reference]int // of the files that are referred to
}

func (u *uploader) store(ctx context.Context, subject string, source *codec.Source) (Stored, error) {
	schema, err := u.request(ctx, source)
	if err != nil {
		return Stored{}, err
	}
	found, err := call(ctx, u.Client, func(s *sr.Client) (sr.SubjectSchema, error) {
		if u.register {
			if _, err := s.RegisterSchema(ctx, subject, schema, -1, -1); err != nil {
				return sr.SubjectSchema{}, err
			}
		}
		found, err := s.LookupSchema(ctx, subject, schema)
		if err == nil && found.Version == 0 {
			err = errNoSchema
		}
		return found, err
	})
	return Stored{Subject: subject, Version: found.Version, ID: found.ID, Source: source}, about(subject, err)
}

func (u *uploader) request(ctx context.Context, source *codec.Source) (schema sr.Schema, err error) {
	schema.Schema = source.Text
	if err := schema.Type.UnmarshalText([]byte(source.Format)); err != nil {
		return schema, err
	}
	for _, reference := range source.References {
		r := sr.SchemaReference{Name: reference.Name, Subject: reference.Subject, Version: reference.Version}
		if r.Subject == "" {
			r.Subject = r.Name
			r.Version, err = u.versionOf(ctx, reference)
		}
		if err != nil {
			return schema, fmt.Errorf("a schema that it refers to: %w", err)
		}
		schema.References = append(schema.References, r)
	}
	return schema, nil
}

func (u *uploader) versionOf(ctx context.Context, file codec.Reference) (int, error) {
	if version, ok := u.versions[file]; ok {
		return version, nil
	}
	stored, err := u.store(ctx, file.Name, file.Source)
	if u.versions == nil {
		u.versions = map[codec.Reference]int{}
	}
	u.versions[file] = stored.Version
	return stored.Version, err
}

// Verdict says whether a subject would take a schema.
type Verdict struct {
	Compatible bool
	// Reasons may be empty, since not all registries give any.
	Reasons []string
	// First is true if the subject has no versions to compare with.
	First bool
}

// Check asks whether a schema is compatible with a version of a subject, or, for 0, with those that the subject's level
// demands. What the schema refers to must be registered.
func (c *Client) Check(ctx context.Context, subject string, version int, source *codec.Source) (Verdict, error) {
	schema, err := (&uploader{Client: c}).request(ctx, source)
	if err != nil {
		return Verdict{}, err
	}
	versions := []int{version}
	if version == 0 {
		versions, err = c.Versions(ctx, subject, false)
	}
	if hasCode(err, sr.ErrSubjectNotFound) {
		return Verdict{Compatible: true, First: true}, nil
	}
	if err == nil && version == 0 {
		versions, err = c.demanded(ctx, subject, versions)
	}
	if err != nil {
		return Verdict{}, err
	}

	verdict := Verdict{Compatible: true}
	for _, version := range versions {
		result, err := call(ctx, c, func(s *sr.Client) (sr.CheckCompatibilityResult, error) {
			return s.CheckCompatibility(sr.WithParams(ctx, sr.Verbose), subject, version, schema)
		})
		if err != nil {
			return Verdict{}, about(subject, err)
		}
		verdict.Compatible = verdict.Compatible && result.Is
		verdict.Reasons = append(verdict.Reasons, result.Messages...)
	}
	return verdict, nil
}

// demanded picks the versions to compare with. Only some registries can be asked for all of them at once.
func (c *Client) demanded(ctx context.Context, subject string, versions []int) ([]int, error) {
	level, err := c.Level(ctx, subject)
	if strings.HasSuffix(level, "_TRANSITIVE") && len(versions) > 0 {
		return versions, err
	}
	return []int{Latest}, err
}

// Delete removes a version of a subject, or all of them for 0. Records can still be decoded by a schema's id, until it
// is deleted permanently.
func (c *Client) Delete(ctx context.Context, subject string, version int, permanently bool) error {
	remove := func(how sr.DeleteHow) error {
		_, err := call(ctx, c, func(s *sr.Client) ([]int, error) {
			if version == 0 {
				return s.DeleteSubject(ctx, subject, how)
			}
			return nil, s.DeleteSchema(ctx, subject, version, how)
		})
		return err
	}
	err := remove(sr.SoftDelete)
	if !permanently || err != nil && !errors.Is(err, ErrNotFound) {
		return about(subject, err)
	}
	// The first step may have been taken before, and some registries have no second.
	if second := remove(sr.HardDelete); !errors.Is(second, ErrNotFound) {
		err = second
	}
	return about(subject, err)
}

// Levels are the compatibility levels.
func Levels() []string {
	return []string{
		"NONE", "BACKWARD", "BACKWARD_TRANSITIVE", "FORWARD", "FORWARD_TRANSITIVE", "FULL", "FULL_TRANSITIVE",
	}
}

// Level returns the compatibility level that holds for a subject, or the registry's default if subject is empty.
func (c *Client) Level(ctx context.Context, subject string) (string, error) {
	level, err := call(ctx, c, func(s *sr.Client) (string, error) {
		result := s.Compatibility(sr.WithParams(ctx, sr.DefaultToGlobal), subject)[0]
		return result.Level.String(), result.Err
	})
	switch {
	case subject != "" && (errors.Is(err, ErrNotFound) || err == nil && level == ""):
		return c.Level(ctx, "")
	case err == nil && level == "":
		err = fmt.Errorf("%w: its answer holds no compatibility level", ErrUnavailable)
	}
	return level, about(subject, err)
}

// SetLevel changes what [Client.Level] returns.
func (c *Client) SetLevel(ctx context.Context, subject, level string) error {
	var change sr.SetCompatibility
	if err := change.Level.UnmarshalText([]byte(level)); err != nil {
		return err
	}
	_, err := call(ctx, c, func(s *sr.Client) (sr.CompatibilityLevel, error) {
		result := s.SetCompatibility(ctx, change, subject)[0]
		return result.Level, result.Err
	})
	return about(subject, err)
}
