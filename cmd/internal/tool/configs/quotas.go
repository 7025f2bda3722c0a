package configs

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/java/hashorder"
	"github.com/kgo-cli/kgo/internal/java/javafloat"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) describeQuotas(ctx context.Context, a *admin.Admin) (output.Result, error) {
	named, unnamed := o.quotaEntity()
	found, err := a.DescribeQuotas(ctx, named, unnamed...)
	if err != nil {
		return nil, err
	}
	var credentials []admin.Credential
	if o.mayHaveCredentials() {
		credentials, err = a.DescribeCredentials(ctx, o.names...)
	}
	return quotas{
		Quotas:      output.Map(found, func(quota admin.Quota) quotaEntry { return quotaEntry(quota) }),
		Credentials: output.Map(credentials, func(c admin.Credential) credentialEntry { return credentialEntry(c) }),
	}, err
}

type quotas struct {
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

func (q quotas) Java(p *output.Printer) {
	for _, row := range q.rows() {
		p.Printf("%s configs for %s are %s\n", row.kind, row.entity, strings.Join(row.settings, ", "))
	}
}

func (q quotas) Table(p *output.Printer) {
	table := output.NewTable("Kind", "Entity", "Settings")
	for _, row := range q.rows() {
		table.Add(row.kind, row.entity, strings.Join(row.settings, ", "))
	}
	p.Table(table)
}

type quotaRow struct {
	kind, entity string
	settings     []string
}

func (q quotas) rows() (rows []quotaRow) {
	for _, quota := range q.Quotas {
		row := quotaRow{kind: "Quota", entity: whose(quota.Entity)}
		for _, key := range hashorder.SortedFitted(slices.Sorted(maps.Keys(quota.Limits))) {
			row.settings = append(row.settings, key+"="+javafloat.Format(quota.Limits[key], 64))
		}
		rows = append(rows, row)
	}
	for i, c := range q.Credentials {
		if i == 0 || q.Credentials[i-1].User != c.User {
			rows = append(rows, quotaRow{kind: "SCRAM credential", entity: whose(admin.QuotaEntity{"user": c.User})})
		}
		row := &rows[len(rows)-1]
		row.settings = append(row.settings, fmt.Sprintf("%s=iterations=%d", c.Mechanism, c.Iterations))
	}
	return rows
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
