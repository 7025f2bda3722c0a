package codec

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/internal/schema/avro"
	"github.com/kgo-cli/kgo/internal/schema/jsonschema"
	"github.com/kgo-cli/kgo/internal/schema/protobuf"
	"github.com/kgo-cli/kgo/internal/textfile"
)

// ReadFile reads a schema, and from the files around it the schemas that it refers to, unless given has them. One
// that is not found is left for [Source.Compile] to miss. If format is empty, the file's name or text tells it.
func ReadFile(name string, format Format, given []Reference) (*Source, error) {
	r := fileReader{format: format, given: given, read: map[string]*Source{}}
	source, err := r.source(name)
	if err != nil {
		return nil, err
	}
	for _, reference := range given {
		if !slices.Contains(r.used, reference.Name) {
			source.References = append(source.References, reference)
		}
	}
	return source, nil
}

type fileReader struct {
	format Format
	given  []Reference
	used   []string
	// read has nil for a file whose references are being read.
	read map[string]*Source
}

func (r *fileReader) source(name string) (*Source, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	switch source, seen := r.read[absolute]; {
	case source != nil:
		return source, nil
	case seen:
		return nil, fmt.Errorf("%s and a schema that it refers to need each other, which registries do not allow", name)
	case len(r.read) > MaxSchemas:
		return nil, ErrTooManySchemas
	}
	r.read[absolute] = nil
	text, err := textfile.Parse(name, MaxMiB, func(text []byte) (string, error) { return string(text), nil })
	if err != nil {
		return nil, err
	}
	if r.format == "" {
		r.format = formatOf(name, text)
	}
	source := &Source{Format: r.format, Text: text}
	for _, wanted := range source.wants() {
		if err := r.refer(source, wanted, absolute); err != nil {
			return nil, err
		}
	}
	r.read[absolute] = source
	return source, nil
}

func formatOf(name, text string) Format {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".avsc":
		return Avro
	case ".proto":
		return Protobuf
	case ".json":
		if Guess(text) == Protobuf { // It begins with something else than JSON, such as a comment.
			return JSONSchema
		}
	}
	return Guess(text)
}

func (s *Source) wants() []string {
	switch s.Format {
	case Avro:
		return avro.Undefined(s.Text)
	case Protobuf:
		return protobuf.Imports(s.Text)
	}
	return jsonschema.References(s.Text)
}

func (r *fileReader) refer(source *Source, wanted, from string) error {
	if at := slices.IndexFunc(r.given, func(given Reference) bool { return given.Name == wanted }); at >= 0 {
		r.used = append(r.used, wanted)
		source.References = append(source.References, r.given[at])
		return nil
	}
	for _, candidate := range r.candidates(wanted, filepath.Dir(from)) {
		if info, err := os.Stat(candidate); err != nil || !info.Mode().IsRegular() || candidate == from {
			continue
		}
		other, err := r.source(candidate)
		source.References = append(source.References, Reference{Name: wanted, Source: other})
		return err
	}
	return nil
}

// candidates are the files that may hold what a schema in dir refers to.
func (r *fileReader) candidates(wanted, dir string) (files []string) {
	switch r.format {
	case Avro:
		short := wanted[strings.LastIndexByte(wanted, '.')+1:]
		for _, name := range []string{wanted, short, strings.ToLower(short)} {
			files = append(files, filepath.Join(dir, name+".avsc"))
		}
	case Protobuf: // Imports start at a root, which may be any folder above.
		for last := ""; dir != last; dir = filepath.Dir(dir) {
			files = append(files, filepath.Join(dir, wanted))
			last = dir
		}
	default:
		files = []string{filepath.Join(dir, wanted), filepath.Join(dir, path.Base(wanted))}
	}
	return files
}
