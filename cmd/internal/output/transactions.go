package output

import (
	"fmt"

	"github.com/kgo-cli/kgo/internal/ops/health"
)

// OpenTransactions tells people what holds read_committed consumers back, and prints nothing if nothing does. It is
// no table, so that the commands can be copied whole.
func (p *Printer) OpenTransactions(transactions []health.OpenTransaction) {
	const shown, named = 10, 3
	for _, t := range transactions[:min(len(transactions), shown)] {
		partitions := Join(t.Partitions[:min(len(t.Partitions), named)], ", ")
		if len(t.Partitions) > named {
			partitions += fmt.Sprintf(" and %d more", len(t.Partitions)-named)
		}
		p.Println(Harmless(transactionTitle(t)))
		p.Println(Harmless("  It holds back read_committed consumers of " + partitions + "."))
		if t.Command != "" {
			p.Println("  To abort it:")
			p.Println(Harmless("    " + t.Command))
		}
	}
	if len(transactions) > shown {
		p.Printf("--output json also has the %s.\n", Count(len(transactions)-shown, "younger open transaction"))
	}
}

func transactionTitle(t health.OpenTransaction) string {
	title := "Open transaction"
	if t.Hanging {
		title = "Hanging transaction"
	}
	switch {
	case t.TransactionalID != nil:
		title += " " + *t.TransactionalID
	case t.ProducerID != nil:
		title += " of producer " + Number(*t.ProducerID)
	default:
		title += " of a producer that the brokers do not name"
	}
	if t.AgeSeconds != nil {
		title += ", " + Duration(t.Age()) + " old"
	}
	return title + "."
}
