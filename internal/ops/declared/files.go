package declared

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kgo-cli/kgo/internal/textfile"
)

// The limits of what is read. The library parses a whole document before any of it can be checked, at hundreds of
// bytes for each item, so a file's items are counted first.
const (
	maxFileMiB  = 4
	maxItems    = 500_000
	maxTotalMiB = 64
	maxFiles    = 100_000
)

// Read returns what the paths declare together. A path is a file, a folder of *.yaml and *.yml files at any depth, or
// - for stdin. Every mistake is named with its file and line.
func Read(ctx context.Context, paths []string, stdin io.Reader) (State, error) {
	files, err := filesOf(paths)
	if err != nil {
		return State{}, err
	}
	r := newReader()
	total := 0
	for _, path := range files {
		text, err := readFile(path, stdin)
		total += len(text)
		switch {
		case ctx.Err() != nil:
			return State{}, ctx.Err()
		case err != nil:
			return State{}, err
		case total > maxTotalMiB<<20:
			return State{}, fmt.Errorf("the files are larger than %d MiB together", maxTotalMiB)
		}
		if err := r.addFile(path, text); err != nil {
			return State{}, err
		}
	}
	// With --prune, a file that a failed step left empty would otherwise delete everything.
	if r.documents == 0 {
		return State{}, fmt.Errorf("nothing is declared in %s: there is no document in kgo's format (version: 1), "+
			"and no KafkaTopic or KafkaUser", strings.Join(paths, ", "))
	}
	return r.state, nil
}

// filesOf lists each file once. In folders it passes over hidden files and folders, such as .git and .github.
func filesOf(paths []string) (files []string, err error) {
	seen := map[string]bool{}
	add := func(path string) {
		if !seen[filepath.Clean(path)] {
			files = append(files, path)
		}
		seen[filepath.Clean(path)] = true
	}
	for _, path := range paths {
		if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
			add(path)
			continue
		}
		root := path + string(filepath.Separator) // This follows a link to a folder.
		err := filepath.WalkDir(root, func(found string, entry fs.DirEntry, err error) error {
			if err != nil || found == root {
				return err
			}
			extension := strings.ToLower(filepath.Ext(found))
			switch hidden := strings.HasPrefix(entry.Name(), "."); {
			case hidden && entry.IsDir():
				return fs.SkipDir
			case len(files) > maxFiles:
				return fmt.Errorf("%s has more than %d files", path, maxFiles)
			case !hidden && !entry.IsDir() && (extension == ".yaml" || extension == ".yml"):
				add(found)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func readFile(path string, stdin io.Reader) ([]byte, error) {
	if path != "-" {
		return textfile.Parse(path, maxFileMiB, func(text []byte) ([]byte, error) { return text, nil })
	}
	text, err := textfile.Read(stdin, maxFileMiB)
	if err != nil {
		return nil, fmt.Errorf("standard input: %w", err)
	}
	return text, nil
}

func (r *reader) addFile(path string, text []byte) error {
	r.file = path
	if path == "-" {
		r.file = "standard input"
	}
	if bytes.Count(text, []byte("\n"))+bytes.Count(text, []byte(","))+bytes.Count(text, []byte("- ")) > maxItems {
		return fmt.Errorf("%s has more than %d lines and list items; split it into several files", r.file, maxItems)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for r.err == nil {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return explainSyntax(r.file, text, err)
		}
		r.addDocument(document.Content[0])
	}
	return r.err
}

// explainSyntax puts the file's name and the line before the cause.
func explainSyntax(file string, text []byte, err error) error {
	if line, cause := textfile.YAMLSlip(text); line > 0 {
		return fmt.Errorf("%v: %s", Position{File: file, Line: line}, cause)
	}
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, hasLine := strings.CutPrefix(cause, "line "); hasLine {
		return fmt.Errorf("%s:%s", file, rest)
	}
	return fmt.Errorf("%s: %s", file, cause)
}
