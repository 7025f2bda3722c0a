package configs

import (
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func (o *options) loadQuotaOrPasswords() (err error) {
	keys := slices.AppendSeq(slices.Clone(o.change.Delete), maps.Keys(o.change.Set))
	quotaKeys := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return strings.HasPrefix(key, "SCRAM-") })
	switch {
	case len(quotaKeys) == len(keys):
		o.limits, err = parseLimits(o.change.Set)
	case len(quotaKeys) > 0:
		err = cli.Misuse("quotas and SCRAM credentials cannot be changed in one command")
	case !o.mayHaveCredentials():
		err = cli.Misuse("only a named user can have SCRAM credentials")
	default:
		o.passwords, err = parsePasswords(o.change.Set)
	}
	return err
}

func parseLimits(settings map[string]string) (map[string]float64, error) {
	limits := map[string]float64{}
	for key, text := range settings {
		limit, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(limit) || math.IsInf(limit, 0) {
			return nil, cli.Misuse("the quota " + key + " must be a number")
		}
		limits[key] = limit
	}
	return limits, nil
}

func parsePasswords(settings map[string]string) (passwords []admin.Password, err error) {
	form := regexp.MustCompile(`(?s)^(?:iterations=(?:-1|(\d{1,9})),\s*)?password=(.*)$`)
	for _, mechanism := range slices.Sorted(maps.Keys(settings)) {
		parts := form.FindStringSubmatch(settings[mechanism])
		if parts == nil {
			return nil, cli.Misuse(mechanism + " must be [password=…] or [iterations=…,password=…]")
		}
		iterations, _ := strconv.Atoi(parts[1]) // None means the default, as 0 does.
		passwords = append(passwords, admin.Password{Mechanism: mechanism, Text: parts[2], Iterations: iterations})
	}
	return passwords, nil
}

// alterQuota refuses, as Java does, to delete a limit that the entity does not have.
func (o *options) alterQuota(ctx context.Context, a *admin.Admin) error {
	entity, _ := o.quotaEntity()
	absent := slices.Clone(o.change.Delete)
	if len(absent) > 0 {
		present, err := a.DescribeQuotas(ctx, entity)
		if err != nil {
			return err
		}
		absent = slices.DeleteFunc(absent, func(key string) bool { return len(present) > 0 && present[0].Limits[key] != 0 })
	}
	if len(absent) > 0 {
		message := "Invalid config(s): " + strings.Join(absent, ",") + ", which the entity does not have"
		return &client.Error{Code: kafka.InvalidConfiguration, Message: message}
	}
	return a.AlterQuota(ctx, admin.Quota{Entity: entity, Limits: o.limits}, o.change.Delete...)
}

// alterCredentials asks before it deletes one, which nobody could put back without the password.
func (o *options) alterCredentials(ctx context.Context, a *admin.Admin) error {
	if len(o.change.Delete) > 0 {
		what := fmt.Sprintf("delete credentials of user %q", o.names[0])
		if err := o.cluster.Confirm(ctx, what, o.change.Delete...); err != nil {
			return err
		}
	}
	return a.AlterCredentials(ctx, o.names[0], o.passwords, o.change.Delete...)
}
