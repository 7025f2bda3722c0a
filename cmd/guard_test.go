package cmd

import (
	"bytes"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/contextfile"
	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

const (
	guardLines  = "../testdata/guard.txt"
	refusal     = `refused: context "prod" makes `
	unconfirmed = "not confirmed"
)

// actionsOf lists what a command and those below it can do to a cluster, each as its words and its action's flag.
func actionsOf(command *cobra.Command) (actions []string) {
	for _, child := range command.Commands() {
		actions = append(actions, actionsOf(child)...)
	}
	if command.Flags().Lookup("bootstrap-server") == nil && command.Flags().Lookup("context") == nil {
		return actions
	}
	flags := strings.Fields(command.Annotations[cli.ActionsAnnotation])
	if len(flags) == 0 {
		return append(actions, command.CommandPath())
	}
	for _, flag := range flags {
		actions = append(actions, command.CommandPath()+" --"+flag)
	}
	return actions
}

func TestNoCommandGetsPastAProtection(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(guardLines)
	kafkatest.Must(t, err)
	root := newRoot(&cli.Env{})
	unknown := actionsOf(root)
	unchanging := newFixture(t)
	for entry := range strings.Lines(string(text)) {
		words := strings.Fields(entry)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		kind, line := words[0], strings.Join(words[1:], " ")
		command, _, _ := root.Find(words[1:])
		unknown = slices.DeleteFunc(unknown, func(action string) bool {
			path, flag, hasFlag := strings.Cut(action, " --")
			return path == command.CommandPath() && (!hasFlag || slices.Contains(words, "--"+flag))
		})
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			hasDryRun := command.Flags().Lookup("dry-run") != nil
			checkReadOnly(t, unchanging.guard(t, contextfile.ReadOnly), kind, line, hasDryRun)
			if kind == "changes" || kind == "destroys" || kind == "asks" {
				checkConfirm(t, kind, line)
			}
		})
	}
	for _, action := range unknown {
		t.Errorf("%s has no line for %s", guardLines, action)
	}
}

func checkReadOnly(t *testing.T, g *guarded, kind, line string, hasDryRun bool) {
	code, printed := g.run(kafkatest.Context(t), line)
	right := map[string]bool{
		"reads":    code == 0,
		"changes":  code == 1 && strings.Contains(printed, refusal),
		"destroys": code == 1 && strings.Contains(printed, refusal),
		"asks":     code == 1,
		"fails":    code == 1,
	}
	if !right[kind] {
		t.Errorf("it %s, and on a read-only cluster exits with %d:\n%s", kind, code, printed)
	}
	if hasDryRun && kind != "reads" {
		if _, printed := g.run(kafkatest.Context(t), line+" --dry-run"); strings.Contains(printed, refusal) {
			t.Errorf("its dry run is refused:\n%s", printed)
		}
	}
	if changes := g.arrived(); len(changes) > 0 {
		t.Errorf("the read-only cluster got %v", changes)
	}
}

func checkConfirm(t *testing.T, kind, line string) {
	g := newFixture(t).guard(t, contextfile.Confirm)
	if kind != "changes" {
		changed, printed := g.runUntilAChange(line)
		if changed || !strings.Contains(printed, unconfirmed) || !strings.Contains(printed, "This will ") {
			t.Fatalf("without --yes the cluster got %v:\n%s", g.arrived(), printed)
		}
		line += " --yes"
	}
	changed, printed := g.runUntilAChange(line)
	if strings.Contains(printed, unconfirmed) {
		t.Errorf("%s wants to be confirmed:\n%s", line, printed)
	}
	if !changed && kind != "asks" {
		t.Errorf("%s changes nothing on a cluster that only wants confirmation:\n%s", line, printed)
	}
}

// asSent returns a request as the source in the table has it, and as kafka-go has it if a program could send that.
func asSent(request kmsg.Request) (messages []protocol.Message) {
	key := protocol.ApiKey(request.Key())
	api, _ := wire.Lookup(key)
	switch {
	case key == protocol.Produce:
		messages = append(messages, &wire.Produce{Acks: -1})
	case key == protocol.Fetch:
		messages = append(messages, &wire.Fetch{})
	case api.Source != wire.FromKafkaGo:
		messages = append(messages, wire.Kmsg{Request: request})
	}
	if api.Source != wire.FromKafkaGo && key.MaxVersion() == 0 { // kafka-go may lack it, and would panic.
		return messages
	}
	request.SetVersion(key.MaxVersion())
	frame := kmsg.NewRequestFormatter().AppendRequest(nil, request, 1)
	if _, _, _, theirs, _ := protocol.ReadRequest(bytes.NewReader(frame)); theirs != nil {
		messages = append(messages, theirs)
	}
	return messages
}

// everyRequest has each kind that Kafka has, and again with each content that decides whether it is a change.
func everyRequest() (requests []kmsg.Request) {
	for key := range int16(kmsg.MaxKey + 1) {
		request := kmsg.RequestForKey(key)
		if request == nil {
			continue
		}
		requests = append(requests, request)
		validating := kmsg.RequestForKey(key)
		if field := reflect.ValueOf(validating).Elem().FieldByName("ValidateOnly"); field.IsValid() {
			field.SetBool(true)
			requests = append(requests, validating)
		}
	}
	missing := []kmsg.MetadataRequestTopic{{Topic: kmsg.StringPtr("missing")}}
	return append(requests,
		&kmsg.MetadataRequest{Topics: missing}, &kmsg.MetadataRequest{Topics: missing, AllowAutoTopicCreation: true})
}

func TestNoMessageGetsPastReadOnly(t *testing.T) {
	t.Parallel()
	g := newFixture(t).guard(t, contextfile.ReadOnly)
	// Only the client's own requests need an answer. The others are empty.
	isEmpty := func(request kmsg.Request) bool {
		handshake, isHandshake := request.(*kmsg.ApiVersionsRequest)
		return request.Key() != kmsg.Metadata.Int16() && (!isHandshake || handshake.ClientSoftwareName == "")
	}
	g.proxy.Inject(kafkatest.Fault{Key: kafkatest.AnyKey, When: isEmpty, Do: (*kafkatest.Exchange).Cut})
	cluster := &connect.Cluster{Env: &cli.Env{Getenv: g.getenv}}
	defer cluster.Close()
	c, err := cluster.Client(t.Context())
	kafkatest.Must(t, err)

	for _, request := range everyRequest() {
		_, listed := wire.Lookup(protocol.ApiKey(request.Key()))
		messages := asSent(request)
		if len(messages) == 0 {
			t.Errorf("there is no %s to send", kmsg.NameForKey(request.Key()))
		}
		for _, message := range messages {
			conn, err := c.Connect(t.Context(), client.BrokerID(1))
			kafkatest.Must(t, err)
			err = conn.Send(t.Context(), client.Call{Request: message, Done: func(protocol.Message, error) {}})
			conn.Close()
			// What the table does not list is refused, whatever it is.
			refused := err != nil && strings.Contains(err.Error(), refusal)
			if allowed := listed && onlyReads(request); refused == allowed || refused && client.Retriable(err) {
				t.Errorf("%s as %T, %+v: %v", kmsg.NameForKey(request.Key()), message, request, err)
			}
		}
	}
	if changes := g.arrived(); len(changes) > 0 {
		t.Errorf("the read-only cluster got %v", changes)
	}
}
