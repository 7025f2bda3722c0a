package groups

import (
	"context"
	"regexp"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
)

// validateRegex checks a pattern for a KIP-848 subscription. Brokers read those as RE2, like Go.
func (o *options) validateRegex(context.Context) (output.Result, error) {
	_, err := regexp.Compile(o.regex)
	result := regexVerdict{Regex: o.regex, Status: output.StatusOf(err, "valid")}
	if err != nil {
		return result, cli.Failed
	}
	return result, nil
}

type regexVerdict struct {
	Regex string `json:"regex"`
	output.Status
}

func (v regexVerdict) Java(p *output.Printer) {
	if v.Error == "" {
		p.Printf("The regular expression `%s` is valid.\n", v.Regex)
	} else {
		p.Printf("The regular expression `%s` is invalid: %s.\n", v.Regex, v.Error)
	}
}

func (v regexVerdict) Table(p *output.Printer) { v.Java(p) }
