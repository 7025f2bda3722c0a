package link

import (
	"debug/buildinfo"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
)

const (
	shell = "/bin/sh"
	// header marks the scripts that kgo may replace.
	header = "#!" + shell + "\n# Made by kgo link.\n"
)

var errTaken = errors.New("it exists and is not a link to kgo, so it was left as it is")

// place makes path run self as the named Java tool. It is a shell script, because users also call Kafka's with bash,
// sh or source. Where there is no shell it is a symbolic link.
func place(self, script, path string) error {
	if _, err := os.Lstat(path); err == nil && !isOurs(path) {
		return errTaken
	}
	// Renaming replaces a link, where writing would follow it into the binary. It also leaves no moment without the tool.
	staging, err := os.MkdirTemp(filepath.Dir(path), ".kgo-link-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	staged := filepath.Join(staging, script)
	if _, noShell := os.Stat(shell); noShell != nil || runtime.GOOS == "windows" {
		err = os.Symlink(self, staged)
	} else {
		err = os.WriteFile(staged, []byte(launcher(self, script)), 0o777)
	}
	if err != nil {
		return err
	}
	return os.Rename(staged, path)
}

// launcher hands its process over to kgo, so that signals reach that. If it is sourced, the caller's shell lives on.
func launcher(self, script string) string {
	call := "'" + strings.ReplaceAll(self, "'", `'\''`) + "' " + script + ` "$@"`
	return header + "case ${0##*/} in " + script + " | " + script + ".sh) exec " + call + " ;; esac\n" + call + "\n"
}

// isOurs is true for a launcher, and for a symbolic link to any build of kgo or to where one was.
func isOurs(path string) bool {
	target, err := os.Readlink(path)
	if err != nil {
		return isLauncher(path)
	}
	theirs, err := buildinfo.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return strings.TrimSuffix(filepath.Base(target), ".exe") == "kgo"
	}
	ours, known := debug.ReadBuildInfo()
	return err == nil && known && theirs.Path == ours.Path
}

func isLauncher(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, len(header))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == header
}
