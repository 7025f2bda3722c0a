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

type quotasDocument struct {
	Quotas      []quotaEntry      `json:"quotas"`
	Credentials []credentialEntry `json:"credentials"`
}

type quotaEntry struct {
	Entity admin.QuotaEntity  `json:"entity"`
	Limits map[string]float64 `json:"limits"`
}

type credentialEntry struct {
	User       string `json:"user"`
	Mechanism  string `json:"mechanism"`
	Iterations int    `json:"iterations"`
}

func (e *entities) quotaEntity() (named admin.QuotaEntity, unnamed []string) {
	named = admin.QuotaEntity{}
	for i, plural := range e.types {
		if key := kindOf(plural).quotaKey; i < len(e.names) {
			named[key] = e.names[i]
		} else {
			unnamed = append(unnamed, key)
		}
	}
	return named, unnamed
}

func (e *entities) mayHaveCredentials() bool {
	return slices.Equal(e.types, []string{"users"}) && !slices.Contains(e.names, "")
}

func (o *options) describeQuotas(ctx context.Context) error {
	named, unnamed := o.quotaEntity()
	quotas, err := o.Admin.DescribeQuotas(ctx, named, unnamed...)
	if err != nil {
		return err
	}
	document := quotasDocument{[]quotaEntry{}, []credentialEntry{}}
	var rows [][]string // of kind, whose and what
	for _, quota := range quotas {
		var limits []string
		for _, key := range cli.InFittedHashMapOrder(slices.Sorted(maps.Keys(quota.Limits))) {
			limits = append(limits, key+"="+cli.JavaFloat(quota.Limits[key], 64))
		}
		document.Quotas, rows = append(document.Quotas, quotaEntry(quota)), append(rows, []string{"Quota", whose(quota.Entity), strings.Join(limits, ", ")})
	}
	var credentials []admin.Credential
	if o.mayHaveCredentials() {
		credentials, err = o.Admin.DescribeCredentials(ctx, o.names...)
	}
	for i, c := range credentials {
		document.Credentials = append(document.Credentials, credentialEntry(c))
		if text := fmt.Sprintf("%s=iterations=%d", c.Mechanism, c.Iterations); i > 0 && credentials[i-1].User == c.User {
			rows[len(rows)-1][2] += ", " + text
		} else {
			rows = append(rows, []string{"SCRAM credential", whose(admin.QuotaEntity{"user": c.User}), text})
		}
	}

	switch o.Output {
	case cli.JSON:
		cli.PrintJSON(o.Env, document)
	case cli.Table:
		o.PrintTable([]string{"Kind", "Entity", "Settings"}, rows)
	default:
		for _, row := range rows {
			o.Println(fmt.Sprintf("%s configs for %s are %s", row[0], row[1], row[2]))
		}
	}
	return err
}

func whose(entity admin.QuotaEntity) string {
	var parts []string
	for _, key := range []string{"user", "client-id", "ip"} {
		title := strings.Replace(key, "user", "user-principal", 1)
		if name, present := entity[key]; present && name == "" {
			parts = append(parts, "the default "+title)
		} else if present {
			parts = append(parts, title+" '"+name+"'")
		}
	}
	return strings.Join(parts, ", ")
}

func (o *options) alterQuotasOrCredentials(ctx context.Context, change admin.ConfigChange) error {
	keys := slices.AppendSeq(slices.Clone(change.Delete), maps.Keys(change.Set))
	switch others := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return strings.HasPrefix(key, "SCRAM-") }); {
	case len(others) == len(keys):
		return o.alterQuota(ctx, change)
	case len(others) > 0:
		return cli.Misuse("quotas and SCRAM credentials cannot be changed in one command")
	case !o.mayHaveCredentials():
		return cli.Misuse("only a named user can have SCRAM credentials")
	}

	var passwords []admin.Password
	for _, mechanism := range slices.Sorted(maps.Keys(change.Set)) {
		parts := regexp.MustCompile(`(?s)^(?:iterations=(?:-1|(\d{1,9})),\s*)?password=(.*)$`).FindStringSubmatch(change.Set[mechanism])
		if parts == nil {
			return cli.Misuse(mechanism + " must be [password=…] or [iterations=…,password=…]")
		}
		iterations, _ := strconv.Atoi(parts[1])
		passwords = append(passwords, admin.Password{Mechanism: mechanism, Text: parts[2], Iterations: iterations})
	}
	return o.Admin.AlterCredentials(ctx, o.names[0], passwords, change.Delete...)
}

func (o *options) alterQuota(ctx context.Context, change admin.ConfigChange) error {
	entity, _ := o.quotaEntity()
	quota := admin.Quota{Entity: entity, Limits: map[string]float64{}}
	for key, text := range change.Set {
		limit, err := strconv.ParseFloat(text, 64)
		if quota.Limits[key] = limit; err != nil || math.IsNaN(limit) || math.IsInf(limit, 0) {
			return cli.Misuse("the quota " + key + " must be a number")
		}
	}
	if len(change.Delete) > 0 {
		present, err := o.Admin.DescribeQuotas(ctx, entity)
		if err != nil {
			return err
		}
		limits := append(present, admin.Quota{})[0].Limits
		if absent := slices.DeleteFunc(slices.Clone(change.Delete), func(key string) bool { return limits[key] != 0 }); len(absent) > 0 {
			return &client.Error{Code: kafka.InvalidConfiguration, Message: "Invalid config(s): " + strings.Join(absent, ",") + ", which the entity does not have"}
		}
	}
	return o.Admin.AlterQuota(ctx, quota, change.Delete...)
}
