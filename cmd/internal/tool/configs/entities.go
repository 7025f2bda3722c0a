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

func kinds() []kind {
	return []kind{
		{"topics", "topic", admin.TopicResource, "", false},
		{"clients", "client", 0, "client-id", true},
		{"users", "user", 0, "user", true},
		{"brokers", "broker", admin.BrokerResource, "", true},
		{"broker-loggers", "broker-logger", admin.BrokerLoggerResource, "", false},
		{"ips", "ip", 0, "ip", true},
		{"client-metrics", "client-metrics", admin.ClientMetricsResource, "", false},
		{"groups", "group", admin.GroupResource, "", false},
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
	l.names, l.blankName = append(l.names, name), l.blankName || name == ""
	return nil
}
func (nameList) String() string { return "" }
func (nameList) Type() string   { return "string" }

func (e *entities) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&e.types, "entity-type", nil, "`type`: topics, brokers, broker-loggers, groups, client-metrics, users, clients or ips; users and clients may both be given")
	flags.Var(nameList{e}, "entity-name", "`name` of the entity of each type, in the same order")
	cli.Repeatable(flags, "entity-name")
	flags.BoolFunc("entity-default", "stands for a name: all entities that have no setting of their own", func(string) error {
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

func (e *entities) check(rules *cli.Rules, alter bool) {
	for _, suffix := range []string{"", "-defaults"} {
		for _, k := range kinds() {
			if flag := k.flag + suffix; (suffix == "" || k.hasDefault) && rules.Has(flag) {
				rules.Excludes(flag, "entity-type", "entity-name", "entity-default")
				if e.types = append(e.types, k.plural); suffix == "" {
					_ = nameList{e}.Set(rules.Value(flag))
				} else {
					e.names = append(e.names, "")
				}
			}
		}
	}
	both := slices.Equal(slices.Sorted(slices.Values(e.types)), []string{"clients", "users"})
	rules.Check(len(e.types) == 1 || both, "give one entity type, or both users and clients")
	rules.Check(len(e.names) <= len(e.types), "there are more entity names than types")
	rules.Check(!alter || len(e.names) == len(e.types), "--alter needs a name or the default for each entity type")
	rules.Check(!e.blankName, "an entity's name is empty; --entity-default stands for the default")
	for i := range e.types {
		e.checkOne(rules, i)
	}
}

func (e *entities) checkOne(rules *cli.Rules, i int) {
	k := kindOf(e.types[i])
	rules.Check(k.plural != "", "--entity-type "+e.types[i]+" is not one of topics, brokers, broker-loggers, groups, client-metrics, users, clients and ips")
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
