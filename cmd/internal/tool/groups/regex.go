package groups

import (
	"fmt"
	"regexp"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
)

type regexDocument struct {
	Regex string `json:"regex"`
	cli.Status
}

// validateRegex checks a pattern for a KIP-848 subscription. Brokers read those as RE2, like Go.
func (o *options) validateRegex() error {
	_, err := regexp.Compile(o.regex)
	switch {
	case o.output == cli.JSON:
		cli.PrintJSON(o.env, regexDocument{o.regex, cli.StatusOf(err, "valid")})
	case err == nil:
		o.env.Println(fmt.Sprintf("The regular expression `%s` is valid.", o.regex))
	default:
		o.env.Println(fmt.Sprintf("The regular expression `%s` is invalid: %v.", o.regex, err))
	}
	if err != nil {
		return cli.Failed
	}
	return nil
}
