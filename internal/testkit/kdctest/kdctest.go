// Package kdctest runs MIT Kerberos's KDC on loopback, for tests.
package kdctest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

// KDC serves one realm until it is stopped or its test ends.
type KDC struct {
	Realm, Address string
	// Conf is the path of a krb5.conf that knows only this KDC, and looks nothing up in DNS.
	Conf string

	t       testing.TB
	dir     string
	process *exec.Cmd
}

const conf = `[libdefaults]
  default_realm = %[1]s
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
[realms]
  %[1]s = {
    kdc = %[2]s
    database_name = %[3]s/principals
    key_stash_file = %[3]s/stash
    kdc_listen = %[2]s
    kdc_tcp_listen = %[2]s
    supported_enctypes = aes256-cts:normal aes128-cts:normal aes256-sha2:normal
  }
[logging]
  kdc = FILE:%[3]s/log
`

// Start skips the test on a machine without the KDC's programs.
func Start(t testing.TB, realm string) *KDC {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	kafkatest.Must(t, listener.Close())
	k := &KDC{Realm: realm, Address: listener.Addr().String(), t: t, dir: t.TempDir()}
	k.Conf = filepath.Join(k.dir, "krb5.conf")
	kafkatest.Must(t, os.WriteFile(k.Conf, fmt.Appendf(nil, conf, realm, k.Address, k.dir), 0o600))
	k.run("kdb5_util", "create", "-s", "-P", "master")
	t.Cleanup(k.Stop)
	k.Restart("")
	return k
}

// Restart runs the KDC with its clock set off by skew, such as +1h, or with the true time if that is empty.
func (k *KDC) Restart(skew string) {
	k.t.Helper()
	k.Stop()
	k.process = k.command("krb5kdc", "-n")
	if skew != "" {
		// The faketime program would stand between the test and the KDC's process, so only its library is used.
		library := strings.TrimSpace(k.run("faketime", "now", "printenv", "LD_PRELOAD"))
		k.process.Env = append(k.process.Env, "LD_PRELOAD="+library, "FAKETIME="+skew)
	}
	kafkatest.Must(k.t, k.process.Start())
	kafkatest.Eventually(k.t, "the KDC listens", func() bool {
		conn, err := net.Dial("tcp", k.Address)
		return err == nil && conn.Close() == nil
	})
}

// Stop ends the KDC's process.
func (k *KDC) Stop() {
	if k.process != nil {
		_ = k.process.Process.Kill()
		_ = k.process.Wait()
		k.process = nil
	}
}

// Admin runs one of kadmin's commands.
func (k *KDC) Admin(words ...string) {
	k.t.Helper()
	k.run("kadmin.local", words...)
}

// Add creates a principal, with options of kadmin's addprinc, and returns the path of its keytab.
func (k *KDC) Add(principal string, options ...string) (keytab string) {
	k.t.Helper()
	keytab = filepath.Join(k.t.TempDir(), "keytab")
	k.Admin(append(append([]string{"addprinc", "-randkey"}, options...), principal)...)
	k.Admin("ktadd", "-norandkey", "-k", keytab, principal)
	return keytab
}

// Kinit logs a principal in, with options of kinit, and returns the path of its ticket cache.
func (k *KDC) Kinit(principal, keytab string, options ...string) (cache string) {
	k.t.Helper()
	cache = filepath.Join(k.t.TempDir(), "cache")
	k.run("kinit", append(options, "-c", "FILE:"+cache, "-k", "-t", keytab, principal)...)
	return cache
}

func (k *KDC) run(program string, args ...string) string {
	k.t.Helper()
	out, err := k.command(program, args...).CombinedOutput()
	if err != nil {
		k.t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}

func (k *KDC) command(program string, args ...string) *exec.Cmd {
	k.t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		path, err = exec.LookPath("/usr/sbin/" + program)
	}
	if err != nil {
		k.t.Skipf("needs %s: on Debian, install krb5-kdc, krb5-admin-server, krb5-user and faketime", program)
	}
	command := exec.Command(path, args...)
	command.Env = append(os.Environ(), "KRB5_CONFIG="+k.Conf, "KRB5_KDC_PROFILE="+k.Conf,
		"KRB5CCNAME=FILE:"+filepath.Join(k.dir, "cache"), "KRB5RCACHETYPE=none")
	return command
}
