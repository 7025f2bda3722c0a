package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/config"

	"github.com/kgo-cli/kgo/internal/textfile"
)

const (
	maxConfMiB   = 4
	maxConfFiles = 1000
)

// krb5Conf is a krb5.conf with the files that it includes. The library's own parser follows no include, and fails on
// settings and nested blocks that distributions ship.
type krb5Conf struct {
	name string
	// values has each setting's values in order, under its section, blocks and name, as in "realms A.COM kdc".
	values map[string][]string
	files  map[string]bool // those that were read
}

// findConf reads what the JVM's flags name, or else KRB5_CONFIG, or else the system's file if there is one.
func findConf(system map[string]string, getenv func(string) string) (*krb5Conf, error) {
	named := cmp.Or(withoutType(system["java.security.krb5.conf"]), getenv("KRB5_CONFIG"))
	conf := &krb5Conf{name: cmp.Or(named, "/etc/krb5.conf"), values: map[string][]string{}, files: map[string]bool{}}
	if realm := system["java.security.krb5.realm"]; realm != "" {
		conf.values["libdefaults default_realm"] = []string{realm}
		conf.values["realms "+realm+" kdc"] = flagKDCs(system["java.security.krb5.kdc"])
	}
	paths := filepath.SplitList(conf.name)
	for _, path := range paths {
		_, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) && (named == "" || len(paths) > 1) {
			continue
		}
		if err := conf.addFile(path); err != nil {
			return nil, fmt.Errorf("krb5.conf: %w", err)
		}
	}
	return conf, nil
}

// flagKDCs reads the value of -Djava.security.krb5.kdc, in which colons come before both hosts and ports.
func flagKDCs(list string) (kdcs []string) {
	for _, part := range strings.FieldsFunc(list, func(c rune) bool { return c == ':' }) {
		if _, err := strconv.Atoi(part); err == nil && len(kdcs) > 0 {
			kdcs[len(kdcs)-1] += ":" + part
		} else {
			kdcs = append(kdcs, part)
		}
	}
	return kdcs
}

// addFile reads a file only once, so that files which include each other come to an end.
func (c *krb5Conf) addFile(path string) error {
	if c.files[filepath.Clean(path)] {
		return nil
	}
	c.files[filepath.Clean(path)] = true
	if len(c.files) > maxConfFiles {
		return fmt.Errorf("it includes more than %d files", maxConfFiles)
	}
	_, err := textfile.Parse(path, maxConfMiB, func(text []byte) (*krb5Conf, error) { return c, c.add(string(text)) })
	return err
}

// addDirectory takes the files that MIT Kerberos takes, which leaves out backups and editors' files.
func (c *krb5Conf) addDirectory(path string) error {
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) { // Containers often get the host's krb5.conf alone.
		return nil
	} else if err != nil {
		return err
	}
	taken := regexp.MustCompile(`^([\w-]+|[^.].*\.conf)$`)
	for _, entry := range entries {
		if entry.IsDir() || !taken.MatchString(entry.Name()) {
			continue
		}
		if err := c.addFile(filepath.Join(path, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (c *krb5Conf) add(text string) error {
	var place confPlace
	for i, line := range strings.Split(text, "\n") {
		if err := c.addLine(strings.TrimSpace(line), &place); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if len(place.blocks) > 0 {
		return errors.New("a { is not closed")
	}
	return nil
}

// confPlace is where a line stands in its file.
type confPlace struct {
	section string
	blocks  []string
	// lastName is the name on the line before, whose { may stand on a line of its own.
	lastName string
}

func (c *krb5Conf) addLine(line string, place *confPlace) error {
	const maxDepth = 16
	name, value, isSetting := strings.Cut(line, "=")
	name = strings.TrimSpace(name)
	value, _, _ = strings.Cut(strings.TrimSpace(value), " #")
	value = strings.TrimSpace(value)
	words := strings.Fields(line)
	switch {
	case line == "" || line[0] == '#' || line[0] == ';':
	case words[0] == "include" && !isSetting:
		return c.addFile(strings.TrimSpace(strings.TrimPrefix(line, "include")))
	case words[0] == "includedir" && !isSetting:
		return c.addDirectory(strings.TrimSpace(strings.TrimPrefix(line, "includedir")))
	case line[0] == '[' && len(place.blocks) == 0:
		place.section, _, _ = strings.Cut(strings.ToLower(line[1:]), "]")
	case place.section == "": // Text before the first section is a comment.
	case line[0] == '}' && len(place.blocks) > 0:
		place.blocks = place.blocks[:len(place.blocks)-1]
	case len(place.blocks) == maxDepth:
		return fmt.Errorf("blocks are nested more than %d deep", maxDepth)
	case line == "{":
		place.blocks = append(place.blocks, place.lastName)
	case !isSetting:
		return errors.New("it is not name = value, or a } is missing before it")
	case value == "{":
		place.blocks = append(place.blocks, name)
	case value == "":
		place.lastName = name
	default:
		key := strings.Join(slices.Concat([]string{place.section}, place.blocks, []string{name}), " ")
		c.values[key] = append(c.values[key], strings.Trim(value, `"`))
	}
	return nil
}

// libdefault is the first value of a setting, which is the one that counts.
func (c *krb5Conf) libdefault(name string) string { return cmp.Or(c.values["libdefaults "+name]...) }

func (c *krb5Conf) defaultRealm() string { return c.libdefault("default_realm") }

func (c *krb5Conf) isOff(name string) bool {
	return slices.Contains([]string{"false", "no", "off", "n", "nil", "0"}, strings.ToLower(c.libdefault(name)))
}

// forLibrary has what a client needs of the file.
func (c *krb5Conf) forLibrary() *config.Config {
	converted := config.New()
	defaults := &converted.LibDefaults
	defaults.DefaultRealm = c.defaultRealm()
	defaults.DNSLookupKDC = !c.isOff("dns_lookup_kdc")
	if limit, err := strconv.Atoi(c.libdefault("udp_preference_limit")); err == nil {
		defaults.UDPPreferenceLimit = max(limit, 1)
	}
	if seconds, err := strconv.Atoi(strings.TrimSuffix(c.libdefault("clockskew"), "s")); err == nil {
		defaults.Clockskew = time.Duration(seconds) * time.Second
	}
	for key, values := range c.values {
		switch path := strings.Fields(key); {
		case len(path) == 2 && path[0] == "domain_realm":
			converted.DomainRealm[strings.ToLower(path[1])] = values[0]
		case len(path) == 3 && path[0] == "realms" && path[2] == "kdc":
			converted.Realms = append(converted.Realms, config.Realm{Realm: path[1], KDC: withPorts(values)})
		}
	}
	return converted
}

func withPorts(kdcs []string) (addresses []string) {
	for _, kdc := range strings.Fields(strings.Join(kdcs, " ")) {
		kdc = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(kdc, "tcp/"), "udp/"), "*")
		if _, _, err := net.SplitHostPort(kdc); err != nil {
			kdc = net.JoinHostPort(strings.Trim(kdc, "[]"), "88")
		}
		addresses = append(addresses, kdc)
	}
	return addresses
}
