package configs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// kind is a value of --entity-type. It is either a resource or a part of a quota's entity.
type kind struct {
	plural, flag string
	resource     admin.ResourceType
	quotaKey     string
	hasDefault   bool
}

const typeNames = "topics, brokers, broker-loggers, groups, client-metrics, users, clients or ips"

func kinds() []kind {
	return []kind{
		{plural: "topics", flag: "topic", resource: admin.TopicResource},
		{plural: "clients", flag: "client", quotaKey: "client-id", hasDefault: true},
		{plural: "users", flag: "user", quotaKey: "user", hasDefault: true},
		{plural: "brokers", flag: "broker", resource: admin.BrokerResource, hasDefault: true},
		{plural: "broker-loggers", flag: "broker-logger", resource: admin.BrokerLoggerResource},
		{plural: "ips", flag: "ip", quotaKey: "ip", hasDefault: true},
		{plural: "client-metrics", flag: "client-metrics", resource: admin.ClientMetricsResource},
		{plural: "groups", flag: "group", resource: admin.GroupResource},
	}
}

func kindOf(plural string) kind {
	if at := slices.IndexFunc(kinds(), func(k kind) bool { return k.plural == plural }); at >= 0 {
		return kinds()[at]
	}
	return kind{}
}

func (k kind) singular() string { return strings.TrimSuffix(k.plural, "s") }

// entities pairs types and names by their order on the command line. An empty name is the default.
type entities struct {
	types, names []string
	blankName    bool
}

// nameList lets --entity-name be repeated, and keeps its order with --entity-default.
type nameList struct{ *entities }

func (l nameList) Set(name string) error {
	l.addName(name)
	return nil
}
func (nameList) String() string { return "" }
func (nameList) Type() string   { return "string" }

func (e *entities) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&e.types, "entity-type", nil,
		"`type`: "+typeNames+"; users and clients may both be given")
	flags.Var(nameList{e}, "entity-name", "`name` of the entity of each type, in the same order")
	cli.Repeatable(flags, "entity-name")
	const defaultHelp = "stands for a name: all entities that have no setting of their own"
	flags.BoolFunc("entity-default", defaultHelp, func(string) error {
		e.names = append(e.names, "")
		return nil
	})
	for _, k := range kinds() {
		flags.String(k.flag, "", "short for --entity-type "+k.plural+" with this `name`")
		if k.hasDefault {
			flags.Bool(k.flag+"-defaults", false, "short for --entity-type "+k.plural+" --entity-default")
		}
	}
}

// kind is that of the first entity, which only a user and a client share with a second.
func (e *entities) kind() kind { return kindOf(e.types[0]) }

// expandShortFlags turns --topic t and the like into types and names. The defaults come last, as in Java.
func (e *entities) expandShortFlags(rules *cli.Rules) {
	add := func(k kind, flag string) {
		rules.Excludes(flag, "entity-type", "entity-name", "entity-default")
		e.types = append(e.types, k.plural)
	}
	for _, k := range kinds() {
		if rules.Has(k.flag) {
			add(k, k.flag)
			e.addName(rules.Value(k.flag))
		}
	}
	for _, k := range kinds() {
		if k.hasDefault && rules.Has(k.flag+"-defaults") {
			add(k, k.flag+"-defaults")
			e.names = append(e.names, "")
		}
	}
}

func (e *entities) addName(name string) {
	e.names = append(e.names, name)
	e.blankName = e.blankName || name == ""
}

func (e *entities) check(rules *cli.Rules) {
	e.expandShortFlags(rules)
	both := slices.Equal(slices.Sorted(slices.Values(e.types)), []string{"clients", "users"})
	rules.Check(len(e.types) == 1 || both, "give one entity type, or both users and clients")
	rules.Check(len(e.names) <= len(e.types), "there are more entity names than types")
	rules.Check(!rules.Has("alter") || len(e.names) == len(e.types),
		"--alter needs a name or the default for each entity type")
	rules.Check(!e.blankName, "an entity's name is empty; --entity-default stands for the default")
	for i := range e.types {
		e.checkOne(rules, i)
	}
}

func (e *entities) checkOne(rules *cli.Rules, i int) {
	k := kindOf(e.types[i])
	rules.Check(k.plural != "", "--entity-type "+e.types[i]+" is not one of "+typeNames)
	switch {
	case i >= len(e.names):
		rules.Check(k.resource != admin.BrokerLoggerResource, "broker-loggers need a broker's id as their name")
	case e.names[i] == "":
		rules.Check(k.hasDefault, k.plural+" have no default")
	case k.resource == admin.BrokerResource || k.resource == admin.BrokerLoggerResource:
		_, err := strconv.ParseUint(e.names[i], 10, 31)
		rules.Check(err == nil, "the name of "+k.plural+" must be a valid integer broker id")
	}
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
