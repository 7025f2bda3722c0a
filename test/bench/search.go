//go:build linux

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

// search looks for one order among JSON records.
func (b *bench) search(ctx context.Context) error {
	topic := b.name("searched")
	records := b.records(2e6)
	load := b.kgo("produce", "--topic "+topic)
	load.stdin = b.file("orders")
	if err := writeOrders(load.stdin, records); err != nil {
		return err
	}
	const filter = "id == 4711"
	search := b.kgo("consume", "--until-end --topic "+topic)
	kcat := b.kcat("-C -e -t " + topic + " " + kcatUnhindered)
	reading := search.with("--from-beginning").named("Limit: kgo consume, with no search")
	return b.compare(ctx, comparison{
		title: fmt.Sprintf("Finding one of %d JSON records of 50 to 300 B", records),
		contenders: []command{
			search.with("--filter", ".value."+filter).named("kgo consume --filter"),
			program("kcat into jq", "sh", "-c").with(`"$@" | jq -c 'select(.`+filter+`)'`, "sh").with(kcat.args...),
			search.with("--filter", ".value."+filter+" + 0").named("kgo consume --filter, with arithmetic"),
			search.with("--grep", `"id":4711,`).named("kgo consume --grep"),
		},
		limit: &reading,
		setUp: append(b.create(topic), load), tearDown: b.delete(topic), warmUps: 2,
	})
}

func writeOrders(path string, count int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	for id := range count {
		items := strings.Repeat(fmt.Sprintf(`,{"sku":"SKU-%05d","count":%d,"price":%d.95}`, id%9973, id%7, id%80), id%6)
		_, _ = fmt.Fprintf(out, `{"customer":"c-%d","id":%d,"state":"paid","items":[%s]}`+"\n",
			id%1000, id, strings.TrimPrefix(items, ","))
	}
	err = out.Flush()
	return errors.Join(err, file.Close())
}
