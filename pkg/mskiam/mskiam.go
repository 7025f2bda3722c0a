// Package mskiam authenticates to Amazon MSK with IAM. It is apart from package client, so that only programs that
// want it link Amazon's SDK. That finds credentials in its usual places: the environment, profiles and roles.
package mskiam

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/segmentio/kafka-go/sasl"

	"github.com/kgo-cli/kgo/internal/security/auth"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Enable completes a config whose properties asked for AWS_MSK_IAM, or for OAUTHBEARER with Amazon's handler. It leaves
// any other as it is.
func Enable(ctx context.Context, config *client.Config) error {
	wanted, ok := config.SASL.(auth.IAM)
	if !ok {
		return nil
	}
	options := wanted.Options
	settings, err := awsconfig.LoadDefaultConfig(ctx, awsconfig.WithSharedConfigProfile(options["awsProfileName"]))
	if err != nil {
		return fmt.Errorf("MSK IAM: %w", err)
	}
	provider := settings.Credentials
	if options["awsRoleArn"] != "" {
		provider = assumeRole(settings, options, regionOf(strings.Join(config.BootstrapServers, ",")))
	}
	retrying, err := newRetrying(provider, options)
	if err != nil {
		return fmt.Errorf("MSK IAM: %w", err)
	}
	s := signer{credentials: retrying, region: settings.Region}
	config.SASL = s
	if wanted.Mechanism == "OAUTHBEARER" {
		config.SASL = auth.Bearer{Token: s.token}
	}
	return nil
}

func regionOf(hosts string) string {
	name := regexp.MustCompile(`\.kafka(?:-serverless)?\.([a-z0-9-]+)\.amazonaws\.com`)
	if parts := name.FindStringSubmatch(hosts); parts != nil {
		return parts[1]
	}
	return ""
}

// signer is the mechanism AWS_MSK_IAM.
type signer struct {
	credentials aws.CredentialsProvider
	region      string // for a host whose name has none
}

func (signer) Name() string { return "AWS_MSK_IAM" }

func (s signer) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	signed, err := s.presign(ctx, func(string) string { return sasl.MetadataFromContext(ctx).Host })
	if err != nil {
		return nil, nil, err
	}
	fields := map[string]string{"version": "2020_10_22", "host": signed.Host, "user-agent": "kgo"}
	for key, values := range signed.Query() {
		fields[strings.ToLower(key)] = values[0]
	}
	message, err := json.Marshal(fields)
	return auth.Steps(func([]byte) (bool, []byte, error) { return true, nil, nil }), message, err
}

func (s signer) token(ctx context.Context) (string, error) {
	signed, err := s.presign(ctx, func(region string) string { return "kafka." + region + ".amazonaws.com" })
	if err != nil {
		return "", err
	}
	return base64.RawURLEncoding.EncodeToString([]byte(signed.String() + "&User-Agent=kgo")), nil
}

// presign signs a request that is never sent: the broker checks the signature.
func (s signer) presign(ctx context.Context, hostIn func(region string) string) (*url.URL, error) {
	const hashOfNothing = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	region := cmp.Or(regionOf(sasl.MetadataFromContext(ctx).Host), s.region)
	if region == "" {
		return nil, errors.New("the broker's name does not tell its AWS region; set AWS_REGION")
	}
	keys, err := s.credentials.Retrieve(ctx)
	if err != nil {
		return nil, err
	}
	const query = "Action=kafka-cluster%3AConnect&X-Amz-Expires=900"
	address := &url.URL{Scheme: "https", Host: hostIn(region), Path: "/", RawQuery: query}
	request := &http.Request{Method: http.MethodGet, Header: http.Header{}, URL: address}
	signed, _, err := v4.NewSigner().PresignHTTP(ctx, keys, request, hashOfNothing, "kafka-cluster", region, time.Now())
	if err != nil {
		return nil, err
	}
	return url.Parse(signed)
}
