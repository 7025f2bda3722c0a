package kerberos

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jcmturner/gokrb5/v8/krberror"

	"github.com/kgo-cli/kgo/internal/security/auth"
)

var errUnknownService = errors.New("the KDC knows no service")

// explain names the cause of a failed exchange with the KDC. The library keeps the KDC's error codes only as text.
func (t *tickets) explain(err error, who identity, service string) error {
	failure, _ := errors.AsType[krberror.Krberror](err)
	cause := err.Error()
	if len(failure.EText) > 0 {
		cause = failure.EText[len(failure.EText)-1]
	}
	says := func(words string) bool { return strings.Contains(cause, words) }
	_, realm, _ := strings.Cut(service, "@")
	switch {
	case says("KRB_AP_ERR_SKEW"), says("clock skew"), says("KRB_AP_ERR_TKT_NYV"), says("KDC_ERR_NEVER_VALID"):
		return errors.New("this machine's clock and the KDC's are too far apart (clock skew); set both by NTP")
	case says("KDC_ERR_S_PRINCIPAL_UNKNOWN") && strings.HasPrefix(service, "krbtgt/"):
		return fmt.Errorf("the KDC has no %s, so the realms do not trust each other; check [domain_realm] in %s",
			service, t.login.conf.name)
	case says("KDC_ERR_S_PRINCIPAL_UNKNOWN"):
		return fmt.Errorf("%w %s; check sasl.kerberos.service.name, and connect by the host name in the broker's "+
			"principal", errUnknownService, service)
	case says("KDC_ERR_C_PRINCIPAL_UNKNOWN"):
		return fmt.Errorf("the KDC knows no principal %s", who)
	case says("KDC_ERR_CLIENT_REVOKED"), says("KDC_ERR_NAME_EXP"), says("KDC_ERR_KEY_EXPIRED"):
		return fmt.Errorf("the account %s is locked or has expired", who)
	case says("KDC_ERR_PREAUTH_FAILED"), says("error decrypting EncPart"), says("matching key not found"):
		return fmt.Errorf("the KDC does not accept the key of %s in %s; it may be from before a change of password",
			who, t.login.keytab)
	case says("KRB_AP_ERR_TKT_EXPIRED"):
		return fmt.Errorf("the KDC finds the ticket of %s expired; run kinit, and check this machine's clock", who)
	case says("does not have any defined KDCs"), says("no KDCs defined"):
		return fmt.Errorf("%s names no kdc for the realm %s", t.login.conf.name, realm)
	case failure.RootCause == krberror.NetworkingError && t.hasWorked:
		return fmt.Errorf("the KDC of %s is %w: %s", realm, auth.ErrUnavailable, cause)
	case failure.RootCause == krberror.NetworkingError:
		return fmt.Errorf("no KDC of the realm %s answers; check its kdc in %s (%s)", realm, t.login.conf.name, cause)
	default:
		return fmt.Errorf("asking the KDC for %s: %s", service, cause)
	}
}
