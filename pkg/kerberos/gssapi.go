package kerberos

import (
	"context"
	"encoding/asn1"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/chksumtype"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
	"github.com/segmentio/kafka-go/sasl"
)

// mechanism is SASL GSSAPI (RFC 4752), with no security layer, which is all that Kafka offers.
type mechanism struct{ tickets *tickets }

func (mechanism) Name() string { return "GSSAPI" }

func (m mechanism) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	owner, granted, err := m.tickets.forHost(ctx, sasl.MetadataFromContext(ctx).Host)
	if err != nil {
		return nil, nil, err
	}
	message, err := initialToken(owner, granted)
	return &exchange{ticket: granted}, message, err
}

// initialToken is the AP-REQ in the framing of RFC 4121, section 4.1.
func initialToken(owner identity, granted ticket) ([]byte, error) {
	authenticator, err := types.NewAuthenticator(owner.realm, owner.name())
	if err != nil {
		return nil, err
	}
	const bindingsSize = 16 // There are no channel bindings, so they are zeros.
	checksum := binary.LittleEndian.AppendUint32(nil, bindingsSize)
	checksum = append(checksum, make([]byte, bindingsSize)...)
	checksum = binary.LittleEndian.AppendUint32(checksum, gssapi.ContextFlagInteg|gssapi.ContextFlagConf)
	authenticator.Cksum = types.Checksum{CksumType: chksumtype.GSSAPI, Checksum: checksum}

	request, err := messages.NewAPReq(granted.Ticket, granted.key, authenticator)
	if err != nil {
		return nil, err
	}
	encoded, err := request.Marshal()
	if err != nil {
		return nil, err
	}
	kerberos5, err := asn1.Marshal(asn1.ObjectIdentifier(gssapi.OIDKRB5.OID()))
	if err != nil {
		return nil, err
	}
	const tokenID = "\x01\x00"
	content := slices.Concat(kerberos5, []byte(tokenID), encoded)
	return asn1.Marshal(asn1.RawValue{Class: asn1.ClassApplication, IsCompound: true, Bytes: content})
}

// exchange follows the AP-REQ: the broker offers its security layers, signed with the session key, which proves that
// it could open the ticket. The client chooses none.
type exchange struct {
	ticket   ticket
	answered bool
}

func (e *exchange) Next(_ context.Context, challenge []byte) (done bool, answer []byte, err error) {
	const noSecurityLayer = 1
	if e.answered {
		return true, nil, nil
	}
	var offer gssapi.WrapToken
	if err := offer.Unmarshal(challenge, true); err != nil {
		return false, nil, fmt.Errorf("the broker's reply is no GSSAPI token: %w", err)
	}
	if signed, _ := offer.Verify(e.ticket.key, keyusage.GSSAPI_ACCEPTOR_SEAL); !signed {
		return false, nil, errors.New("the broker has not proved that it is " + e.service())
	}
	if len(offer.Payload) == 0 || offer.Payload[0]&noSecurityLayer == 0 {
		return false, nil, errors.New("the broker wants a GSSAPI security layer, which is not supported")
	}
	choice, err := gssapi.NewInitiatorWrapToken([]byte{noSecurityLayer, 0, 0, 0}, e.ticket.key)
	if err != nil {
		return false, nil, err
	}
	e.answered = true
	answer, err = choice.Marshal()
	return false, answer, err
}

// RefusalHint implements auth.Hinter. A broker does not say why it refuses a ticket.
func (e *exchange) RefusalHint() string {
	return "the ticket is for " + e.service() + "; check that this is the broker's principal " +
		"(sasl.kerberos.service.name), and that its clock agrees with this machine's"
}

func (e *exchange) service() string {
	return e.ticket.SName.PrincipalNameString() + "@" + e.ticket.Realm
}
