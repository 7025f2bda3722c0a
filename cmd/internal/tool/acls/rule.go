package acls

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// rule is an ACL in a JSON document.
type rule struct {
	ResourceType admin.ACLResourceType `json:"resource_type"`
	Name         string                `json:"name"`
	PatternType  admin.ACLPatternType  `json:"pattern_type"`
	Principal    string                `json:"principal"`
	Host         string                `json:"host"`
	Operation    admin.ACLOperation    `json:"operation"`
	Permission   admin.ACLPermission   `json:"permission"`
}

func ruleOf(acl admin.ACL) rule {
	return rule{
		ResourceType: acl.Type, Name: acl.Name, PatternType: acl.PatternType,
		Principal: acl.Principal, Host: acl.Host, Operation: acl.Operation, Permission: acl.Permission,
	}
}

func titles() []string { return []string{"Resource", "Principal", "Host", "Operation", "Permission"} }

func cells(acl admin.ACL) []string {
	resource := strings.ToLower(string(acl.Type)) + " " + acl.Name
	if acl.PatternType == admin.ACLPrefixed {
		resource += " (prefix)"
	}
	return []string{resource, acl.Principal, acl.Host, string(acl.Operation), string(acl.Permission)}
}

func javaPattern(p admin.ResourcePattern) string {
	return fmt.Sprintf("ResourcePattern(resourceType=%s, name=%s, patternType=%s)",
		p.Type, p.Name, cmp.Or(p.PatternType, "ANY"))
}

func javaEntry(e admin.ACLEntry) string {
	return fmt.Sprintf("(principal=%s, host=%s, operation=%s, permissionType=%s)",
		e.Principal, e.Host, e.Operation, e.Permission)
}

// javaEntries has a line for each.
func javaEntries(entries []admin.ACLEntry) string {
	return strings.Join(output.Map(entries, func(e admin.ACLEntry) string { return "\t" + javaEntry(e) + "\n" }), "")
}

// byPattern groups sorted ACLs.
func byPattern(acls []admin.ACL) (groups []target) {
	for _, acl := range acls {
		if len(groups) == 0 || groups[len(groups)-1].pattern != acl.ResourcePattern {
			groups = append(groups, target{pattern: acl.ResourcePattern})
		}
		last := &groups[len(groups)-1]
		last.entries = append(last.entries, acl.ACLEntry)
	}
	return groups
}

// change is what became of one ACL.
type change struct {
	rule
	output.Status
	acl admin.ACL
}

func changeOf(acl admin.ACL, err error, success string) change {
	return change{rule: ruleOf(acl), Status: output.StatusOf(err, success), acl: acl}
}

func changeTable(changes []change) *output.Table {
	table := output.NewTable(append(titles(), "Status")...)
	for _, c := range changes {
		table.Add(append(cells(c.acl), c.Status.Status)...)
	}
	return table
}
