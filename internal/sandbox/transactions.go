package sandbox

import "github.com/twmb/franz-go/pkg/kmsg"

// listTransactions makes a pattern match whole ids, as Kafka does.
func listTransactions(request *kmsg.ListTransactionsRequest) func(*kmsg.ListTransactionsResponse) {
	if pattern := request.TransactionalIDPattern; pattern != nil && *pattern != "" {
		request.TransactionalIDPattern = new("^(?:" + *pattern + ")$")
	}
	return func(*kmsg.ListTransactionsResponse) {}
}
