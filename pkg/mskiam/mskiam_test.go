package mskiam_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/mskiam"
)

// signedBy checks a Signature Version 4 by the specification, without Amazon's code.
// Each key's secret is its id and "-secret".
func signedBy(host string, query url.Values) (keyID string) {
	signature := query.Get("X-Amz-Signature")
	query.Del("X-Amz-Signature")
	query.Del("User-Agent")
	keyID, scope, _ := strings.Cut(query.Get("X-Amz-Credential"), "/")
	request := fmt.Appendf(nil, "GET\n/\n%s\nhost:%s\n\nhost\n%x", query.Encode(), host, sha256.Sum256(nil))
	signed := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", query.Get("X-Amz-Date"), scope, sha256.Sum256(request))
	key := []byte("AWS4" + keyID + "-secret")
	for _, part := range append(strings.Split(scope, "/"), signed) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	if hex.EncodeToString(key) != signature || query.Get("Action") != "kafka-cluster:Connect" ||
		!strings.HasSuffix(scope, "/eu-west-1/kafka-cluster/aws4_request") {
		return ""
	}
	return keyID
}

func sender(message []byte) (keyID string) {
	if _, token, isBearer := strings.Cut(string(message), "auth=Bearer "); isBearer {
		text, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(token, "\x01"))
		if signed, err := url.Parse(string(text)); err == nil && signed.Host == "kafka.eu-west-1.amazonaws.com" {
			return signedBy(signed.Host, signed.Query())
		}
	}
	fields := map[string]string{}
	query := url.Values{}
	_ = json.Unmarshal(message, &fields)
	for _, name := range []string{
		"Action", "X-Amz-Algorithm", "X-Amz-Credential", "X-Amz-Date", "X-Amz-Expires", "X-Amz-Security-Token",
		"X-Amz-SignedHeaders", "X-Amz-Signature",
	} {
		if value := fields[strings.ToLower(name)]; value != "" && fields["version"] == "2020_10_22" {
			query.Set(name, value)
		}
	}
	return signedBy(fields["host"], query)
}

// admitting is a cluster that lets in only that key.
func admitting(t *testing.T, keyID string) (address string) {
	proxy := kafkatest.NewProxy(t, kafkatest.Sandbox(t).Addresses())
	proxy.Inject(kafkatest.Fault{Key: kmsg.ApiVersions, Do: kafkatest.Edit(func(reply *kmsg.ApiVersionsResponse) {
		for _, key := range []kmsg.Key{kmsg.SASLHandshake, kmsg.SASLAuthenticate} {
			reply.ApiKeys = append(reply.ApiKeys, kmsg.ApiVersionsResponseApiKey{ApiKey: key.Int16(), MaxVersion: 1})
		}
	})})
	agree := func(e *kafkatest.Exchange) { e.Reply(e.Request.ResponseKind()) }
	proxy.Inject(kafkatest.Fault{Key: kmsg.SASLHandshake, Do: agree})
	proxy.Inject(kafkatest.Fault{Key: kmsg.SASLAuthenticate, Do: func(e *kafkatest.Exchange) {
		reply := e.Request.ResponseKind().(*kmsg.SASLAuthenticateResponse)
		if sender(e.Request.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes) != keyID {
			reply.ErrorCode = int16(kafka.SASLAuthenticationFailed)
		}
		e.Reply(reply)
	}})
	return proxy.Addresses[0]
}

// isolate keeps Amazon's SDK from the machine's own credentials and from the metadata service.
func isolate(t *testing.T, variables map[string]string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_REGION", "eu-west-1")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	for name, value := range variables {
		t.Setenv(name, value)
	}
}

func enabled(t *testing.T, address, mechanism, options string) client.Config {
	config, err := client.ConfigFromProperties(client.Properties{
		"bootstrap.servers": address, "security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": mechanism,
		"sasl.jaas.config":                  "software.amazon.msk.auth.iam.IAMLoginModule required " + options + ";",
		"sasl.login.callback.handler.class": "software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler",
	})
	kafkatest.Must(t, err)
	kafkatest.Must(t, mskiam.Enable(t.Context(), &config))
	return config
}

func TestEachSourceOfCredentialsSignsValidly(t *testing.T) {
	const assumed = `<AssumeRoleResponse><AssumeRoleResult><Credentials>
		<AccessKeyId>%s</AccessKeyId><SecretAccessKey>%[1]s-secret</SecretAccessKey>
		<SessionToken>a+b/c=</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
		</Credentials></AssumeRoleResult></AssumeRoleResponse>`
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, assumed, filepath.Base(r.FormValue("RoleArn")))
	}))
	defer sts.Close()
	profiles := filepath.Join(t.TempDir(), "credentials")
	const profile = "[ops]\naws_access_key_id=OPS\naws_secret_access_key=OPS-secret\n"
	kafkatest.Must(t, os.WriteFile(profiles, []byte(profile), 0o600))
	isolate(t, map[string]string{
		"AWS_ENDPOINT_URL": sts.URL, "AWS_SHARED_CREDENTIALS_FILE": profiles,
		"AWS_ACCESS_KEY_ID": "ENV", "AWS_SECRET_ACCESS_KEY": "ENV-secret",
	})

	for _, c := range []struct{ mechanism, options, admitted, failure string }{
		{"AWS_MSK_IAM", "", "ENV", ""},
		{"OAUTHBEARER", "", "ENV", ""},
		{"AWS_MSK_IAM", `awsProfileName="ops"`, "OPS", ""},
		{"AWS_MSK_IAM", `awsRoleArn="arn:aws:iam::123456789012:role/ROLE"`, "ROLE", ""},
		{"OAUTHBEARER", `awsRoleArn="arn:aws:iam::123456789012:role/ROLE"`, "ROLE", ""},
		{"AWS_MSK_IAM", "", "OPS", "does not accept"},
	} {
		config := enabled(t, admitting(t, c.admitted), c.mechanism, c.options)
		_, err := kafkatest.Client(t, config).Metadata(t.Context(), client.MetadataQuery{})
		if (err == nil) != (c.failure == "") || !strings.Contains(fmt.Sprint(err), c.failure) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func ExampleEnable() {
	config, err := client.ConfigFromProperties(client.Properties{
		"bootstrap.servers": "b-1.demo.kafka.eu-west-1.amazonaws.com:9098",
		"security.protocol": "SASL_SSL", "sasl.mechanism": "AWS_MSK_IAM",
	})
	if err == nil {
		err = mskiam.Enable(context.Background(), &config) // It connects to nothing yet.
	}
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(config.SASL.Name())
	// Output: AWS_MSK_IAM
}
