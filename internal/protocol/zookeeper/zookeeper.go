// Package zookeeper finds the brokers of a cluster that still runs on ZooKeeper.
package zookeeper

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"path"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/kgo-cli/kgo/internal/request/backoff"
)

const maxReplyBytes = 4 << 20

var errNoBrokers = errors.New("no broker is registered there; check the path after the port")

// Brokers returns the addresses of the listeners that have the security protocol.
// connect is host:port[,host:port][/chroot].
// Until ctx ends, it waits for ZooKeeper to come up and for a broker to register.
func Brokers(ctx context.Context, connect, protocol string) ([]string, error) {
	servers, chroot, _ := strings.Cut(strings.ReplaceAll(connect, " ", ""), "/")
	var last error
	for failures := 1; ; failures++ {
		registrations, err := read(ctx, strings.Split(servers, ","), path.Join("/", chroot, "brokers/ids"))
		if err == nil {
			return listeners(registrations, protocol)
		}
		if ctx.Err() == nil || last == nil {
			last = err
		}
		if errors.Is(err, zk.ErrNoAuth) || !backoff.Sleep(ctx, backoff.Delay(100*time.Millisecond, time.Second, failures)) {
			return nil, fmt.Errorf("ZooKeeper at %s: %w (a cluster without ZooKeeper needs --bootstrap-server)", connect, last)
		}
	}
}

type registration struct {
	Endpoints []string
	Protocols map[string]string `json:"listener_security_protocol_map"`
}

func read(ctx context.Context, servers []string, ids string) (registrations []registration, err error) {
	conn, _, err := zk.Connect(servers, 10*time.Second,
		zk.WithLogger(log.New(io.Discard, "", 0)), zk.WithMaxBufferSize(maxReplyBytes))
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Close)()

	children, _, err := conn.Children(ids)
	if errors.Is(err, zk.ErrNoNode) || err == nil && len(children) == 0 {
		return nil, errNoBrokers
	}
	for i := 0; i < len(children) && err == nil; i++ {
		var data []byte
		if data, _, err = conn.Get(path.Join(ids, children[i])); err == nil {
			registrations = append(registrations, registration{})
			err = json.Unmarshal(data, &registrations[i])
		}
	}
	return registrations, err
}

func listeners(registrations []registration, protocol string) (addresses []string, err error) {
	for _, broker := range registrations {
		for _, endpoint := range broker.Endpoints {
			name, address, _ := strings.Cut(endpoint, "://")
			if strings.EqualFold(cmp.Or(broker.Protocols[name], name), protocol) {
				addresses = append(addresses, address)
			}
		}
	}
	if len(addresses) == 0 {
		return nil, fmt.Errorf("the brokers in ZooKeeper have no %s listener, only such as %v; "+
			"set security.protocol in --command-config", protocol, registrations[0].Endpoints)
	}
	return addresses, nil
}
