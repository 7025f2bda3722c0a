package tokens

import (
	"cmp"
	"encoding/base64"
	"strings"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// token is one in a JSON document. That of a dry run has only what the command line gave.
type token struct {
	ID         string    `json:"token_id,omitempty"`
	HMAC       string    `json:"hmac,omitempty"`
	Owner      string    `json:"owner,omitempty"`
	Requester  string    `json:"requester,omitempty"`
	Renewers   []string  `json:"renewers"`
	Issued     time.Time `json:"issued,omitzero"`
	Expires    time.Time `json:"expires,omitzero"`
	MaxExpires time.Time `json:"max_expires,omitzero"`
}

func documentOf(t admin.DelegationToken) token {
	return token{
		ID: t.ID, HMAC: base64.StdEncoding.EncodeToString(t.HMAC), Owner: t.Owner, Requester: t.Requester,
		Renewers: output.List(t.Renewers), Issued: t.Issued, Expires: t.Expires, MaxExpires: t.MaxExpires,
	}
}

func date(t time.Time) string { return t.Format("2006-01-02T15:04") }

func javaList(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func printAsJava(p *output.Printer, tokens ...token) {
	const row = "\n%-15s %-30s %-15s %-15s %-25s %-15s %-15s %-15s\n"
	p.Printf(row, "TOKENID", "HMAC", "OWNER", "REQUESTER", "RENEWERS", "ISSUEDATE", "EXPIRYDATE", "MAXDATE")
	for _, t := range tokens {
		p.Printf(row, t.ID, t.HMAC, t.Owner, t.Requester, javaList(t.Renewers),
			date(t.Issued), date(t.Expires), date(t.MaxExpires))
	}
}

// tableOf leaves out the secrets.
func tableOf(tokens ...token) *output.Table {
	table := output.NewTable("Token id", "Owner", "Renewers", "Expires", "Renewable until")
	for _, t := range tokens {
		table.Add(t.ID, t.Owner, cmp.Or(strings.Join(t.Renewers, " "), output.Missing), date(t.Expires), date(t.MaxExpires))
	}
	return table
}

type created struct {
	Status string `json:"status"`
	Token  token  `json:"token"`
}

func (c created) Java(p *output.Printer) {
	p.Println("Created delegation token with tokenId : " + c.Token.ID)
	printAsJava(p, c.Token)
}

// Table has the secret on a line of its own, where it is never wrapped.
func (c created) Table(p *output.Printer) {
	if c.Token.ID == "" {
		p.Println("A token " + c.Status + ".")
		return
	}
	p.Table(tableOf(c.Token))
	p.Println("HMAC: " + c.Token.HMAC)
}

type listing struct {
	Tokens []token `json:"tokens"`
}

func (l listing) Java(p *output.Printer) {
	p.Printf("Total number of tokens : %d", len(l.Tokens))
	printAsJava(p, l.Tokens...)
}

func (l listing) Table(p *output.Printer) {
	if len(l.Tokens) == 0 {
		p.Println("There is no token that this user may see.")
		return
	}
	p.Table(tableOf(l.Tokens...))
}

type newExpiry struct {
	Status  string    `json:"status"`
	Expires time.Time `json:"expires,omitzero"`

	operation string
}

// Java ends without a line break, as that tool does.
func (e newExpiry) Java(p *output.Printer) {
	p.Printf("Completed %s operation. New expiry date : %s", e.operation, date(e.Expires))
}

func (e newExpiry) Table(p *output.Printer) {
	table := output.NewTable("Status", "Expires")
	if e.Expires.IsZero() {
		table.Add(e.Status, "after the brokers' default")
	} else {
		table.Add(e.Status, date(e.Expires))
	}
	p.Table(table)
}
