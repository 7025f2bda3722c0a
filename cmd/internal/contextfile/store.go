package contextfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/internal/suggest"
	"github.com/kgo-cli/kgo/internal/textfile"
)

const (
	extension = ".properties"

	maxFileMiB    = 4 // as for any file of properties
	maxNameLength = 100
	// MaxContexts bounds the work of a command, which reads them all to learn whether its cluster is protected.
	MaxContexts = 1000
)

// Store is a user's contexts.
type Store struct {
	// dir is empty if the environment names no home. Such a store has no contexts, and takes none.
	dir string
}

// Open finds the store by the environment. It touches no file.
func Open(getenv func(string) string) Store {
	switch {
	case getenv("XDG_CONFIG_HOME") != "":
		return Store{filepath.Join(getenv("XDG_CONFIG_HOME"), "kgo")}
	case runtime.GOOS == "windows" && getenv("AppData") != "":
		return Store{filepath.Join(getenv("AppData"), "kgo")}
	case getenv("HOME") != "":
		return Store{filepath.Join(getenv("HOME"), ".config", "kgo")}
	default:
		return Store{}
	}
}

// CheckName accepts what is a plain file name on every system, and one word in every shell.
func CheckName(name string) error {
	isIllegal := func(c rune) bool {
		return !('a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.ContainsRune("._-", c))
	}
	if name == "" || len(name) > maxNameLength || strings.ContainsFunc(name, isIllegal) ||
		strings.IndexAny(name, "._-") == 0 {
		return fmt.Errorf("%.120q cannot name a context: use up to %d letters, digits, dots, dashes and underscores, "+
			"and begin with a letter or digit", name, maxNameLength)
	}
	return nil
}

func (s Store) contextsDir() string { return filepath.Join(s.dir, "contexts") }
func (s Store) currentPath() string { return filepath.Join(s.dir, "current-context") }

// Path is the file of the named context.
func (s Store) Path(name string) string { return filepath.Join(s.contextsDir(), name+extension) }

// Names lists the contexts in order. Other files, such as editors' backups, are passed over.
//
// A folder that cannot be listed holds none. Containers often run with the home of another user, and commands that
// are given their cluster must work there.
func (s Store) Names() (names []string) {
	if s.dir == "" {
		return nil
	}
	entries, _ := os.ReadDir(s.contextsDir())
	for _, entry := range entries {
		name, isContext := strings.CutSuffix(entry.Name(), extension)
		if isContext && !entry.IsDir() && CheckName(name) == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Has reports whether a context's file is there. Where names ignore case, that may be the file of another spelling.
func (s Store) Has(name string) bool {
	_, err := os.Lstat(s.Path(name))
	return s.dir != "" && err == nil
}

// find returns nil if the context has a file, whatever is in it, and else an error that helps.
func (s Store) find(name string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	names := s.Names()
	if slices.Contains(names, name) {
		return nil
	}
	if _, err := os.Stat(s.Path(name)); s.dir != "" && errors.Is(err, fs.ErrPermission) {
		return err
	}
	hint := suggest.Hint(name, names)
	if hint == "" {
		hint = "; see 'kgo context list'"
	}
	return fmt.Errorf("there is no context %q%s", name, hint)
}

// Load reads a context. A relative path in it starts from the folder of contexts.
func (s Store) Load(name string) (Context, error) {
	if err := s.find(name); err != nil {
		return Context{}, err
	}
	c, err := s.read(name)
	if err != nil {
		return Context{}, err
	}
	c.Properties, err = WithAbsolutePaths(c.Properties, s.contextsDir())
	return c, err
}

func (s Store) read(name string) (Context, error) {
	c, err := textfile.Parse(s.Path(name), maxFileMiB, parse)
	c.Name = name
	if err != nil {
		return c, fmt.Errorf("context %q: %w", name, err)
	}
	return c, nil
}

// Entry is a context, or only its name and why it cannot be read.
type Entry struct {
	Context
	Err error
}

// List reads every context. It fails only if there are too many.
func (s Store) List() (entries []Entry, err error) {
	names := s.Names()
	if len(names) > MaxContexts {
		return nil, fmt.Errorf("%s has %d contexts, and the limit is %d", s.contextsDir(), len(names), MaxContexts)
	}
	for _, name := range names {
		c, err := s.read(name)
		entries = append(entries, Entry{Context: c, Err: err})
	}
	return entries, nil
}

// Save writes a context, in place of any that has its name.
func (s Store) Save(c Context) error {
	if err := CheckName(c.Name); err != nil {
		return err
	}
	if names := s.Names(); len(names) >= MaxContexts && !slices.Contains(names, c.Name) {
		return fmt.Errorf("there are %d contexts, which is the limit", len(names))
	}
	text, err := c.format()
	if err != nil {
		return err
	}
	return s.write(s.Path(c.Name), text)
}

// Remove deletes a context. If it was the current one, none is then.
func (s Store) Remove(name string) error {
	if err := s.find(name); err != nil {
		return err
	}
	if current, _ := s.Current(); current == name {
		if err := s.UseNone(); err != nil {
			return err
		}
	}
	return os.Remove(s.Path(name))
}

// Current is the name that [Store.Use] was last given, or empty.
func (s Store) Current() (string, error) {
	if _, err := os.Stat(s.currentPath()); s.dir == "" || err != nil {
		return "", nil // As in Names.
	}
	return textfile.Parse(s.currentPath(), 1, func(text []byte) (string, error) {
		name := strings.TrimSpace(string(text))
		if name == "" {
			return "", nil
		}
		return name, CheckName(name)
	})
}

// Use makes a context the current one.
func (s Store) Use(name string) error { return s.write(s.currentPath(), []byte(name+"\n")) }

// UseNone leaves no context current.
func (s Store) UseNone() error {
	if s.dir == "" {
		return nil
	}
	err := os.Remove(s.currentPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// write replaces a file at once, so that no command reads half of it. Only its owner may read it.
func (s Store) write(path string, text []byte) error {
	if s.dir == "" {
		return errors.New("there is no folder for contexts: set XDG_CONFIG_HOME or HOME")
	}
	if target, err := filepath.EvalSymlinks(path); err == nil { // A link into a folder of dotfiles stays one.
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, writeErr := file.Write(text)
	syncErr := file.Sync()
	closeErr := file.Close()
	if err := errors.Join(writeErr, syncErr, closeErr); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
