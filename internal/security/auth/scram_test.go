package auth_test

import (
	"strings"
	"testing"

	"github.com/segmentio/kafka-go/sasl"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

func startSCRAM(t *testing.T, options string) (steps sasl.StateMachine, clientFirst string) {
	config, err := configure(t, login("SCRAM-SHA-256", "username=u password="+secret+" "+options))
	kafkatest.Must(t, err)
	steps, message, err := config.SASL.Start(t.Context())
	kafkatest.Must(t, err)
	return steps, string(message)
}

func TestADelegationTokenIsMarked(t *testing.T) {
	if _, first := startSCRAM(t, "tokenauth=true"); !strings.HasSuffix(first, ",tokenauth=true") {
		t.Error(first)
	}
}

func TestABrokerThatCannotProveItselfIsRefused(t *testing.T) {
	for _, c := range []struct{ serverFirst, serverFinal, want string }{
		{serverFirst: "r=other,s=c2FsdA==,i=4096", want: "not valid SCRAM"},
		{serverFirst: "r=NONCEx,s=c2FsdA==", want: "not valid SCRAM"},
		{serverFirst: "r=NONCEx,s=c2FsdA==,i=1", want: "1 iterations"},
		{serverFirst: "r=NONCEx,s=c2FsdA==,i=2000000000", want: "2000000000 iterations"},
		{serverFirst: "r=NONCEx,s=c2FsdA==,i=4096", serverFinal: "v=c2FsdA==", want: "has not proved"},
		{serverFirst: "r=NONCEx,s=c2FsdA==,i=4096", serverFinal: "", want: "has not proved"},
	} {
		steps, first := startSCRAM(t, "")
		_, nonce, _ := strings.Cut(first, ",r=")
		_, _, err := steps.Next(t.Context(), []byte(strings.Replace(c.serverFirst, "NONCE", nonce, 1)))
		if err == nil {
			_, _, err = steps.Next(t.Context(), []byte(c.serverFinal))
		}
		expect(t, c.serverFirst, err, c.want)
	}
}
