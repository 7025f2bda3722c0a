package quorum

import (
	"bytes"
	"cmp"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// voterOf reads a controller's own properties, and the meta.properties in its metadata directory.
func voterOf(properties client.Properties) (voter admin.Voter, err error) {
	id, err := strconv.ParseUint(strings.TrimSpace(properties["node.id"]), 10, 31)
	if err != nil {
		return voter, notAController("has no node.id from 0 up")
	}
	if !strings.Contains(properties["process.roles"], "controller") {
		return voter, notAController("lacks controller among its process.roles")
	}
	voter.ID = int32(id)
	voter.Listeners, err = controllerListeners(properties)
	if err != nil {
		return voter, err
	}
	voter.Directory, err = directoryID(properties)
	return voter, err
}

func notAController(flaw string) error {
	return fmt.Errorf("--command-config must be a controller's own properties file, and this one %s", flaw)
}

func directoryID(properties client.Properties) (admin.DirectoryID, error) {
	firstLogDir, _, _ := strings.Cut(cmp.Or(properties["log.dirs"], properties["log.dir"]), ",")
	dir := strings.TrimSpace(cmp.Or(properties["metadata.log.dir"], firstLogDir))
	if dir == "" {
		return admin.DirectoryID{}, notAController("has neither metadata.log.dir nor log.dirs")
	}
	path := filepath.Join(dir, "meta.properties")
	text, err := os.ReadFile(path)
	if err != nil {
		return admin.DirectoryID{}, fmt.Errorf("%w; run this on the controller's machine, after formatting its storage", err)
	}
	meta, err := client.ReadProperties(bytes.NewReader(text))
	if err != nil {
		return admin.DirectoryID{}, fmt.Errorf("%s: %w", path, err)
	}
	id, err := admin.ParseDirectoryID(strings.TrimSpace(meta["directory.id"]))
	if err != nil {
		return id, fmt.Errorf("%s: directory.id: %w", path, err)
	}
	return id, nil
}

// controllerListeners are as advertised, or else as bound.
func controllerListeners(properties client.Properties) (listeners []admin.Listener, err error) {
	byName := map[string]admin.Listener{}
	for _, text := range cli.Words(properties["listeners"] + "," + properties["advertised.listeners"]) {
		name, address, _ := strings.Cut(text, "://")
		host, portText, splitErr := net.SplitHostPort(address)
		port, portErr := strconv.ParseUint(portText, 10, 16)
		if splitErr != nil || portErr != nil {
			return nil, fmt.Errorf("the listener %q is not such as CONTROLLER://host:9093", text)
		}
		listener := admin.Listener{Name: strings.ToUpper(name), Host: cmp.Or(host, "localhost"), Port: uint16(port)}
		byName[listener.Name] = listener
	}
	for _, name := range cli.Words(strings.ToUpper(properties["controller.listener.names"])) {
		listener, known := byName[name]
		if !known {
			return nil, notAController("has no listener named " + name)
		}
		listeners = append(listeners, listener)
	}
	if len(listeners) == 0 {
		return nil, notAController("has no controller.listener.names")
	}
	return listeners, nil
}
