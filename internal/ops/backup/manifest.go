// Package backup keeps topics in a folder: a manifest, and files of record batches as the brokers stored them.
// docs/moving.md describes the format.
//
// Files only grow, and the manifest says how much of each counts. It is replaced in one step after the files are on
// disk, so a crash at any moment leaves the last good state.
package backup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/ops/move"
)

const (
	formatVersion = 1
	manifestName  = "manifest.json"
	pendingName   = "manifest.json.new"
	lockName      = "lock"
	// maxManifest has room for some 200,000 files.
	maxManifest = 64 << 20
)

// ErrDamaged marks a backup that does not fit its own checksums or manifest.
var ErrDamaged = errors.New("the backup is damaged")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// envelope is manifest.json. The checksum is over Backup without the spaces between its tokens.
type envelope struct {
	Version int             `json:"version"`
	CRC32C  uint32          `json:"crc32c"`
	Backup  json.RawMessage `json:"backup"`
}

type manifest struct {
	Cluster string    `json:"cluster"`
	Filter  string    `json:"filter"`
	Updated time.Time `json:"updated"`
	// Finished is false if the last run did not reach its end.
	Finished bool `json:"finished"`
	// Topics are in the order of their folders.
	Topics []*storedTopic `json:"topics"`
	Groups []storedGroup  `json:"groups"`
}

type storedTopic struct {
	move.Topic
	Logs []*storedLog `json:"logs"` // by partition
}

type storedLog struct {
	move.Progress
	Files []storedFile `json:"files"`
}

type storedFile struct {
	// From and To are the offsets of its batches, without To.
	From         int64  `json:"from"`
	To           int64  `json:"to"`
	Records      int64  `json:"records"`
	MaxTimestamp int64  `json:"maxTimestamp"`
	Bytes        int64  `json:"bytes"`
	CRC32C       uint32 `json:"crc32c"`
}

type storedGroup struct {
	ID      string         `json:"id"`
	Offsets []storedOffset `json:"offsets"`
}

type storedOffset struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
}

// Paths are made of numbers alone, so that no name from a cluster or a manifest can lead anywhere.
func topicFolder(topic int) string { return fmt.Sprintf("topic-%d", topic) }

func filePath(topic int, partition int32, file int) string {
	return fmt.Sprintf("%s/partition-%d-%06d.batches", topicFolder(topic), partition, file)
}

func extendCRC(crc uint32, data []byte) uint32 {
	return crc32.Update(crc, crc32.MakeTable(crc32.Castagnoli), data)
}

func readManifest(root *os.Root) (*manifest, error) {
	file, err := root.Open(manifestName)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxManifest+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxManifest {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", manifestName, maxManifest>>20)
	}
	var outer envelope
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &outer); err != nil {
		return nil, damaged("%s: %v", manifestName, err)
	}
	if outer.Version != formatVersion {
		return nil, fmt.Errorf("%s has version %d, and this kgo reads version %d",
			manifestName, outer.Version, formatVersion)
	}
	var compact bytes.Buffer
	if json.Compact(&compact, outer.Backup) != nil || extendCRC(0, compact.Bytes()) != outer.CRC32C {
		return nil, damaged("%s does not match its checksum", manifestName)
	}
	m := &manifest{}
	if err := json.Unmarshal(outer.Backup, m); err != nil {
		return nil, damaged("%s: %v", manifestName, err)
	}
	return m, m.validate()
}

func (m *manifest) validate() error {
	names := map[string]bool{}
	for _, topic := range m.Topics {
		if topic == nil || topicpattern.Check(topic.Name) != nil || names[topic.Name] {
			return damaged("%s has a topic whose name is not legal, or is there twice", manifestName)
		}
		names[topic.Name] = true
		if topic.Partitions < 1 || int(topic.Partitions) != len(topic.Logs) {
			return damaged("%s lacks partitions of topic %q", manifestName, topic.Name)
		}
		for partition, log := range topic.Logs {
			if log == nil || !log.inOrder() {
				return damaged("%s has the offsets of %s-%d out of order", manifestName, topic.Name, partition)
			}
		}
	}
	return nil
}

func (l *storedLog) inOrder() bool {
	next := l.Start
	for _, file := range l.Files {
		if file.From < next || file.To <= file.From || file.Bytes <= 0 {
			return false
		}
		next = file.To
	}
	return 0 <= l.Start && next <= l.Next
}

// save replaces the manifest in one step, and returns when that is on disk.
func (m *manifest) save(root *os.Root) error {
	m.Updated = time.Now().UTC().Truncate(time.Second)
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(envelope{Version: formatVersion, CRC32C: extendCRC(0, body), Backup: body}, "", " ")
	if err != nil {
		return err
	}
	if len(text) >= maxManifest {
		return fmt.Errorf("the manifest would pass its limit of %d MiB: go on in another folder", maxManifest>>20)
	}
	if err := root.WriteFile(pendingName, append(text, '\n'), 0o600); err != nil {
		return err
	}
	if err := syncPath(root, pendingName, os.O_WRONLY); err != nil {
		return err
	}
	if err := root.Rename(pendingName, manifestName); err != nil {
		return err
	}
	return syncFolder(root, ".")
}

func syncPath(root *os.Root, path string, mode int) error {
	file, err := root.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	err = file.Sync()
	closeErr := file.Close()
	return errors.Join(err, closeErr)
}

func syncFolder(root *os.Root, path string) error {
	if runtime.GOOS == "windows" { // It cannot sync a folder.
		return nil
	}
	return syncPath(root, path, os.O_RDONLY)
}
