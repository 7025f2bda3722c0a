package client

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync"
)

// Check is one step of connecting to one address.
type Check struct {
	Address string
	// Broker is the id that advertises the address, or -1 for a bootstrap address.
	Broker int32
	// Step is name, tcp, tls, kafka, sasl or metadata.
	Step string
	// Detail says what was found, if Err is nil.
	Detail string
	Err    error
}

// Diagnose tries each bootstrap address once, and then each address that the cluster advertises. The steps for an
// address end with the first that fails.
func (c *Client) Diagnose(ctx context.Context) []Check {
	var targets []Check
	for _, address := range c.bootstrap {
		targets = append(targets, Check{Address: address, Broker: -1})
	}
	checks, brokers := c.checkAll(ctx, targets)
	targets = nil
	for _, broker := range brokers {
		targets = append(targets, Check{Address: broker.Address(), Broker: broker.ID})
	}
	advertised, _ := c.checkAll(ctx, targets)
	return append(checks, advertised...)
}

func (c *Client) checkAll(ctx context.Context, targets []Check) (checks []Check, brokers []Broker) {
	steps, found := make([][]Check, len(targets)), make([][]Broker, len(targets))
	var checking sync.WaitGroup
	for i, target := range targets {
		checking.Go(func() { steps[i], found[i] = c.check(ctx, target) })
	}
	checking.Wait()
	for i := range targets {
		checks = append(checks, steps[i]...)
		if brokers == nil {
			brokers = found[i]
		}
	}
	return checks, brokers
}

func (c *Client) check(ctx context.Context, target Check) (checks []Check, brokers []Broker) {
	d := &dialer{config: &c.config, address: target.Address, step: "name"}
	d.onPass = func(step, detail string) {
		checks = append(checks, Check{Address: target.Address, Broker: target.Broker, Step: step, Detail: detail})
	}
	brokers, err := d.check(ctx)
	if err == nil {
		return checks, brokers
	}
	if target.Broker >= 0 {
		err = c.unreachable(target.Broker, err)
	}
	return append(checks, Check{Address: target.Address, Broker: target.Broker, Step: d.step, Err: err}), nil
}

func (d *dialer) check(ctx context.Context) ([]Broker, error) {
	if host, _, _ := net.SplitHostPort(d.address); d.config.Dial == nil {
		bounded, cancel := context.WithTimeout(ctx, d.config.DialTimeout)
		defer cancel()
		addresses, err := net.DefaultResolver.LookupHost(bounded, host)
		if err != nil {
			return nil, err
		}
		d.passed("name", strings.Join(addresses, ", "))
	}
	conn, err := d.dial(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()

	d.step = "metadata"
	metadata, err := conn.askView(ctx, MetadataQuery{})
	if err != nil {
		explained := explainHangUp(ctx, conn, err)
		if !Retriable(explained) && Retriable(err) {
			d.step = "sasl"
		}
		return nil, explained
	}
	d.passed("metadata", fmt.Sprintf("cluster %s with %d brokers", metadata.ClusterID, len(metadata.Brokers)))
	return metadata.Brokers, nil
}
