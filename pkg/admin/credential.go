package admin

import (
	"cmp"
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"
	alterscram "github.com/segmentio/kafka-go/protocol/alteruserscramcredentials"
	describescram "github.com/segmentio/kafka-go/protocol/describeuserscramcredentials"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// The bounds that brokers put on a credential's iterations.
const leastIterations, mostIterations = 4096, 16384

// Credential is what a cluster tells of a SCRAM password.
type Credential struct {
	User string
	// Mechanism is SCRAM-SHA-256 or SCRAM-SHA-512.
	Mechanism  string
	Iterations int
}

// Password is a credential to set. Only a salted hash of the Text leaves the process.
type Password struct {
	Mechanism, Text string
	// Iterations is 4096 if it is 0.
	Iterations int
}

// mechanisms is indexed by the protocol's numbers.
func mechanisms() []string { return []string{"UNKNOWN", "SCRAM-SHA-256", "SCRAM-SHA-512"} }

// DescribeCredentials returns those of the users, or of all if none is named, sorted. It needs Kafka 2.7.
func (a *Admin) DescribeCredentials(ctx context.Context, users ...string) ([]Credential, error) {
	credentials, err := retried(ctx, a, func(ctx context.Context) ([]Credential, error) {
		return a.askCredentials(ctx, client.AnyBroker(), users)
	})
	slices.SortFunc(credentials, func(a, b Credential) int {
		return cmp.Or(cmp.Compare(a.User, b.User), cmp.Compare(a.Mechanism, b.Mechanism))
	})
	return credentials, err
}

func (a *Admin) askCredentials(ctx context.Context, to client.Route, users []string) ([]Credential, error) {
	request := &describescram.Request{}
	for _, user := range users {
		request.Users = append(request.Users, describescram.RequestUser{Name: user})
	}
	reply, err := wire.Call[*describescram.Response](ctx, a.transport(), to, request)
	if err != nil {
		return nil, err
	}
	var credentials []Credential
	err = client.ErrorFor(reply.ErrorCode, reply.ErrorMessage)
	for _, user := range reply.Results {
		if kafka.Error(user.ErrorCode) != kafka.ResourceNotFound {
			err = cmp.Or(err, client.ErrorFor(user.ErrorCode, user.ErrorMessage))
		}
		for _, info := range user.CredentialInfos {
			if info.Mechanism < 0 || int(info.Mechanism) >= len(mechanisms()) {
				info.Mechanism = 0
			}
			credentials = append(credentials,
				Credential{User: user.User, Mechanism: mechanisms()[info.Mechanism], Iterations: int(info.Iterations)})
		}
	}
	return credentials, err
}

// AlterCredentials sets a user's passwords, deletes those of the named mechanisms, and waits briefly until the
// brokers list them so.
func (a *Admin) AlterCredentials(ctx context.Context, user string, set []Password, remove ...string) error {
	var requests []*alterscram.Request // A controller takes only one change of a user in each.
	for _, name := range remove {
		mechanism, err := mechanismNumber(name)
		if err != nil {
			return err
		}
		deletions := []alterscram.RequestUserScramCredentialsDeletion{{Name: user, Mechanism: mechanism}}
		requests = append(requests, &alterscram.Request{Deletions: deletions})
	}
	for _, password := range set {
		salted, err := password.salted(user)
		if err != nil {
			return err
		}
		requests = append(requests, &alterscram.Request{Upsertions: []upsertion{salted}})
	}
	if a.dryRun {
		return a.checkAlterCredentials(ctx, user, remove)
	}
	for _, request := range requests {
		err := a.client.Retry(ctx, func(ctx context.Context) error {
			reply, err := wire.Call[*alterscram.Response](ctx, a.transport(), client.Controller(), request)
			if err != nil || len(reply.Results) == 0 {
				return cmp.Or(err, wire.ErrMalformed)
			}
			return client.ErrorFor(reply.Results[0].ErrorCode, reply.Results[0].ErrorMessage)
		})
		if err != nil {
			return err
		}
	}
	a.awaitEveryBroker(ctx, func(ctx context.Context, broker client.Route) (lags bool) {
		shown, err := a.askCredentials(ctx, broker, []string{user})
		removed := func(c Credential) bool { return slices.Contains(remove, c.Mechanism) }
		missing := func(p Password) bool {
			return !slices.Contains(shown, Credential{User: user, Mechanism: p.Mechanism, Iterations: p.iterations()})
		}
		return err == nil && (slices.ContainsFunc(shown, removed) || slices.ContainsFunc(set, missing))
	})
	return nil
}

func (a *Admin) checkAlterCredentials(ctx context.Context, user string, remove []string) error {
	if err := a.mayOnCluster(ctx, kmsg.ACLOperationAlter); err != nil {
		return err
	}
	if user == "" {
		return &client.Error{Code: kafka.UnacceptableCredential, Message: "the user's name is empty"}
	}
	existing, err := a.DescribeCredentials(ctx, user)
	if err != nil {
		return err
	}
	for _, mechanism := range remove {
		if !slices.ContainsFunc(existing, func(c Credential) bool { return c.Mechanism == mechanism }) {
			message := fmt.Sprintf("the %s credential of user %q does not exist", mechanism, user)
			return &client.Error{Code: kafka.ResourceNotFound, Message: message}
		}
	}
	return nil
}

func mechanismNumber(name string) (int8, error) {
	number := slices.Index(mechanisms(), name)
	if number < 1 {
		return 0, &client.Error{
			Code: kafka.UnsupportedSASLMechanism, Message: fmt.Sprintf("%q is not SCRAM-SHA-256 or SCRAM-SHA-512", name),
		}
	}
	return int8(number), nil
}

func (p Password) iterations() int { return cmp.Or(p.Iterations, leastIterations) }

type upsertion = alterscram.RequestUserScramCredentialsUpsertion

func (p Password) salted(user string) (upsertion, error) {
	mechanism, err := mechanismNumber(p.Mechanism)
	if err != nil {
		return upsertion{}, err
	}
	if p.iterations() < leastIterations || p.iterations() > mostIterations || p.Text == "" {
		return upsertion{}, fmt.Errorf("%s needs a password, and %d to %d iterations",
			p.Mechanism, leastIterations, mostIterations)
	}
	newHash := sha256.New
	if p.Mechanism == "SCRAM-SHA-512" {
		newHash = sha512.New
	}
	u := upsertion{Name: user, Mechanism: mechanism, Iterations: int32(p.iterations()), Salt: []byte(rand.Text())}
	u.SaltedPassword, err = pbkdf2.Key(newHash, p.Text, u.Salt, p.iterations(), newHash().Size())
	return u, err
}
