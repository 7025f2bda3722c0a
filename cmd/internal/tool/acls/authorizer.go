package acls

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kgo-cli/kgo/pkg/admin"
)

const superUsersCaveat = "A principal in super.users may do everything, and brokers do not tell who is in it."

// authorizer is a broker's settings. A broker lists the authorizer's own only if they are set, and hides their values.
type authorizer struct {
	settings map[string]admin.Config
	err      error // why they could not be read
}

func readAuthorizer(ctx context.Context, a *admin.Admin) authorizer {
	brokers, err := a.ListResources(ctx, admin.BrokerResource)
	if err == nil && len(brokers) == 0 {
		err = errors.New("the cluster lists no broker")
	}
	if err != nil {
		return authorizer{err: err}
	}
	described := a.DescribeConfigs(ctx, admin.Resource{Type: admin.BrokerResource, Name: brokers[0]})[0]
	settings := map[string]admin.Config{}
	for _, config := range described.Configs {
		settings[config.Name] = config
	}
	return authorizer{settings: settings, err: described.Err}
}

// allowsEveryone takes the user's word, if there is one, for a setting that the broker may hide.
func (a authorizer) allowsEveryone(given string) (bool, error) {
	const remedy = "give --allow-everyone-if-no-acl-found true or false"
	setting, isSet := a.settings[allowEveryoneKey]
	switch {
	case given != "":
		return given == "true", nil
	case a.err != nil:
		return false, fmt.Errorf("%s decides, which cannot be read (%w); %s", allowEveryoneKey, a.err, remedy)
	case isSet && setting.Null:
		return false, fmt.Errorf("%s decides, which the brokers set but hide; %s", allowEveryoneKey, remedy)
	default:
		return strings.EqualFold(setting.Value, "true"), nil
	}
}

func (a authorizer) caveats() []string {
	caveats := []string{}
	if _, isSet := a.settings["super.users"]; isSet || a.err != nil {
		caveats = append(caveats, superUsersCaveat)
	}
	class := a.settings["authorizer.class.name"].Value
	if class != "" && !strings.HasPrefix(class, "kafka.") && !strings.HasPrefix(class, "org.apache.kafka.") {
		caveats = append(caveats, "The brokers' authorizer is "+class+", which may have rules other than ACLs.")
	}
	return caveats
}
