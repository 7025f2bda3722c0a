// Package tokens is kgo delegation-tokens, which stands in for kafka-delegation-tokens.
package tokens

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type options struct {
	env                          *cli.Env
	cluster                      connect.Cluster
	owners, renewers             []string
	maxLife, renewFor, expiresIn int64
	encodedHMAC                  string

	hmac []byte
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env, cluster: connect.Cluster{Env: env}}
	return cli.Command{
		Use:   "delegation-tokens --create|--renew|--expire|--describe",
		Short: "Create, renew, expire and show delegation tokens (kafka-delegation-tokens)",
		Example: `  kgo delegation-tokens --create --max-life-time-period 7d --renewer-principal User:scheduler
  kgo delegation-tokens --renew --hmac "$HMAC" --renew-time-period -1
  kgo delegation-tokens --describe --output table`,
		Actions: []cli.Action{
			{Flag: "create", Help: "create a token, and print it with its secret", DryRun: cli.Validate, Admin: o.create},
			{Flag: "renew", Help: "make a token last longer", DryRun: cli.Validate, Admin: o.renew},
			{Flag: "expire", Help: "end a token", DryRun: cli.Validate, Destructive: true, Admin: o.expire},
			{Flag: "describe", Help: "print the tokens that the user may see", ReadOnly: true, Admin: o.describe},
		},
		Flags:           o.addFlags,
		Rules:           o.check,
		Cluster:         &o.cluster,
		FailureDocument: true,
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.owners, "owner-principal", nil,
		"`principal` to create a token for, or whose tokens to describe, such as User:alice")
	flags.StringArrayVar(&o.renewers, "renewer-principal", nil, "`principal` who may renew the token; may be repeated")
	flags.Int64Var(&o.maxLife, "max-life-time-period", 0,
		"`milliseconds` for which the token can be renewed; -1 for the brokers' limit")
	flags.Int64Var(&o.renewFor, "renew-time-period", 0,
		"`milliseconds` that the token lasts from now; -1 for the brokers' default")
	flags.Int64Var(&o.expiresIn, "expiry-time-period", 0, "`milliseconds` until the token ends; -1 for at once")
	flags.StringVar(&o.encodedHMAC, "hmac", "", "the token's `secret` in Base64, as --create prints it")
}

func (o *options) check(rules *cli.Rules) {
	for _, pair := range [][2]string{
		{"create", "max-life-time-period"}, {"renew", "renew-time-period"}, {"expire", "expiry-time-period"},
	} {
		rules.Needs(pair[0], pair[1])
		rules.Needs(pair[1], pair[0])
	}
	rules.Needs("renew", "hmac")
	rules.Needs("expire", "hmac")
	rules.Needs("hmac", "renew", "expire")
	rules.Needs("owner-principal", "create", "describe")
	rules.Needs("renewer-principal", "create")
	rules.Check(!rules.Has("create") || len(o.owners) <= 1, "a token has only one --owner-principal")
	for _, principals := range [][]string{o.owners, o.renewers} {
		for i := range principals {
			principals[i] = strings.TrimSpace(principals[i])
			name, isUser := strings.CutPrefix(principals[i], "User:")
			rules.Check(isUser && name != "", fmt.Sprintf("the principal %.100q is not User:NAME", principals[i]))
		}
	}
	var err error
	o.hmac, err = base64.StdEncoding.DecodeString(strings.TrimSpace(o.encodedHMAC))
	rules.Check(!rules.Has("hmac") || err == nil && len(o.hmac) > 0, "--hmac must be Base64, as --create prints it")
}

// period turns Java's -1 into the library's 0.
func period(millis int64) time.Duration { return cli.Millis(max(millis, 0)) }

func (o *options) create(ctx context.Context, a *admin.Admin) (output.Result, error) {
	o.env.SayAsJava(fmt.Sprintf("Calling create token operation with renewers :%s , max-life-time-period :%d",
		javaList(o.renewers), o.maxLife))
	token, err := a.CreateDelegationToken(ctx, admin.NewDelegationToken{
		Owner: strings.Join(o.owners, ""), Renewers: o.renewers, MaxLifetime: period(o.maxLife),
	})
	if err != nil {
		return nil, err
	}
	return created{Status: o.env.Done("created"), Token: documentOf(token)}, nil
}

func (o *options) describe(ctx context.Context, a *admin.Admin) (output.Result, error) {
	if len(o.owners) == 0 {
		o.env.SayAsJava("Calling describe token operation for current user.")
	} else {
		o.env.SayAsJava("Calling describe token operation for owners: " + javaList(o.owners))
	}
	tokens, err := a.DescribeDelegationTokens(ctx, o.owners...)
	if err != nil {
		return nil, err
	}
	return listing{Tokens: output.Map(tokens, documentOf)}, nil
}

// Java's tool repeats the HMAC in the first line of a renewal and of an expiry, which would put it in logs.
const hiddenHMAC = "[hidden]"

func (o *options) renew(ctx context.Context, a *admin.Admin) (output.Result, error) {
	o.env.SayAsJava(fmt.Sprintf("Calling renew token operation with hmac :%s , renew-time-period :%d",
		hiddenHMAC, o.renewFor))
	expires, err := a.RenewDelegationToken(ctx, o.hmac, period(o.renewFor))
	if err != nil {
		return nil, err
	}
	return newExpiry{Status: o.env.Done("renewed"), Expires: expires, operation: "renew"}, nil
}

func (o *options) expire(ctx context.Context, a *admin.Admin) (output.Result, error) {
	if err := o.cluster.Confirm(ctx, "end a delegation token"); err != nil {
		return nil, err
	}
	o.env.SayAsJava(fmt.Sprintf("Calling expire token operation with hmac :%s , expire-time-period :%d",
		hiddenHMAC, o.expiresIn))
	expires, err := a.ExpireDelegationToken(ctx, o.hmac, period(o.expiresIn))
	if err != nil {
		return nil, err
	}
	return newExpiry{Status: o.env.Done("set to expire"), Expires: expires, operation: "expire"}, nil
}
