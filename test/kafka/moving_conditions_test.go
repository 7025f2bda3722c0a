//go:build kafka

package kafka_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// The ACLs are those that docs/moving.md lists.
func TestCopyWithTheFewestACLs(t *testing.T) {
	t.Parallel()
	reader, writer := newRestrictedUser(t), newRestrictedUser(t)
	source := newSourceTopic(t, 2, nil)
	source.Fill(t, 1, 3000, 500)
	group := unique("moved")
	source.Scatter(t, 1, group)
	target, flags := copyOf(t, source)
	flags = strings.TrimPrefix(flags, " --bootstrap-server "+cluster.Bootstrap())
	_, progress, _ := strings.Cut(flags, "--progress-topic ")
	line := fmt.Sprintf("copy%s%s--to-bootstrap-server %s --to-command-config %s --groups %s",
		flags, reader.flags, cluster.SASLAddresses[0], writer.file, group)

	wantWords(t, runKgo(t, 1, line), "AuthorizationException")
	reader.allow("topic", source.Name, "Read", "DescribeConfigs")
	reader.allow("group", group, "Describe")
	writer.allow("topic", target.Name, "Create", "Write", "Read", "DescribeConfigs")
	writer.allow("topic", progress, "Create", "Write", "Read", "DescribeConfigs")
	writer.allow("group", group, "Read")
	writer.allow("group", "kgo-copy-*", "Read")
	wantWords(t, runKgo(t, 1, line), "AuthorizationException")
	writer.allow("transactional-id", "kgo-copy-*", "Write")
	runKgo(t, 0, line)
	runKgo(t, 0, line+" --verify")
	source.Digest(t, nil, group).MustEqual(t, target.Digest(t, nil, group))
}

// fullDisk puts a good backup on a small file system that only it sees, and adds to it there. Each size lets the
// backup get further, until it all fits.
const fullDisk = `disk=$1 kept=$2; shift 2
mount -t tmpfs -o size=128k none "$disk" && cp -R "$kept" "$disk/backup" || exit
for size in 192 256 320 384 512 65536; do
	"$@" --dir "$disk/backup"
	echo "backup: $?"
	"$1" backup --verify --dir "$disk/backup"
	echo "verify: $?"
	mount -o remount,size=${size}k "$disk"
done
"$@" --dir "$disk/backup" && cp -R "$disk/backup/." "$kept"`

func TestBackupOnADiskThatFills(t *testing.T) {
	t.Parallel()
	inNamespace := func(args ...string) *exec.Cmd {
		return exec.CommandContext(t.Context(), "unshare", append([]string{"--map-root-user", "--mount"}, args...)...)
	}
	if err := inNamespace("mount", "-t", "tmpfs", "none", t.TempDir()).Run(); err != nil {
		t.Skip("needs a mount namespace: ", err)
	}
	source := newSourceTopic(t, 3, nil)
	source.Fill(t, 1, 500, 100)
	kept := t.TempDir()
	runKgo(t, 0, "backup --bootstrap-server "+cluster.Bootstrap()+" --topic "+source.Name+" --dir "+kept)
	source.Fill(t, 2, 30_000, 2000)
	printed, err := inNamespace("sh", "-c", fullDisk, "sh", t.TempDir(), kept,
		cluster.Kgo, "backup", "--bootstrap-server", cluster.Bootstrap(), "--topic", source.Name).CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, printed)
	}
	for _, words := range []string{"no space left on device", "backup: 1", "verify: 3"} {
		if strings.Count(string(printed), words) < 6 {
			t.Fatalf("%q is missing from some of the six runs:\n%s", words, printed)
		}
	}

	target, flags := copyOf(t, source)
	runKgo(t, 0, "restore --dir "+kept+flags)
	source.Digest(t, nil).MustEqual(t, target.Digest(t, nil))
}
