package clusterapi

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"clusterform/internal/aws/awserr"
)

const (
	signingName = "execute-api"
	// callTimeout is well over API Gateway's usual 29 s, since an account can raise that.
	callTimeout  = 3 * time.Minute
	largestReply = 8 << 20
)

// errNoAnswer marks a request that was sent, and whose outcome is not known.
var errNoAnswer = errors.New("no answer from the ParallelCluster API")

// client makes signed calls about the clusters of one region.
type client struct {
	base          *url.URL
	region        string
	signingRegion string
	credentials   aws.CredentialsProvider
	http          *http.Client
}

func newClient(cfg aws.Config, address, roleARN string) (*client, error) {
	base, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	credentials := cfg.Credentials
	if roleARN != "" {
		credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), roleARN,
			func(options *stscreds.AssumeRoleOptions) { options.RoleSessionName = "clusterform" }))
	}
	return &client{
		base: base, region: cfg.Region, signingRegion: signingRegion(base.Hostname(), cfg.Region), credentials: credentials,
		http: &http.Client{
			Timeout: callTimeout,
			// A redirect would take the config and a session token to an address that nobody gave.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// parseAddress never quotes the address, which may hold a password.
func parseAddress(address string) (*url.URL, error) {
	const example = "as in https://abc123.execute-api.us-east-1.amazonaws.com/prod"
	base, err := url.Parse(address)
	switch {
	case err != nil || base.Hostname() == "":
		return nil, errors.New("ApiUrl is not a URL: give the API's invoke URL, " + example)
	case base.User != nil || base.RawQuery != "" || base.Fragment != "":
		return nil, errors.New("ApiUrl must have no user, query or fragment, " + example)
	case base.Scheme != "https" && (base.Scheme != "http" || !isLoopback(base.Hostname())):
		return nil, errors.New("ApiUrl must use HTTPS, " + example)
	}
	return base, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// signingRegion reads the API's own region from its host name, since one API serves clusters in every region.
// A custom domain does not tell, and is taken to be in the cluster's.
func signingRegion(host, fallback string) string {
	labels := strings.Split(host, ".")
	if i := slices.Index(labels, signingName); i >= 0 && i+2 < len(labels) && strings.Contains(host, ".amazonaws.") {
		return labels[i+1]
	}
	return fallback
}

// A call is one request. Its path is below /v3.
type call struct {
	method, path string
	query        url.Values
	body         map[string]string
}

// do returns whatever the API answers. Where a gateway answers in its place, or nobody does, the error is errNoAnswer.
func (c *client) do(ctx context.Context, call call) (*reply, error) {
	request, err := c.sign(ctx, call)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if neverSent(err) {
		return nil, awserr.Wrap(err, "connect to ApiUrl")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s", errNoAnswer, awserr.Wrap(err, "%s /v3/%s", call.method, call.path).Error())
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, largestReply))
	if err != nil {
		return nil, fmt.Errorf("%w: its reply broke off: %s", errNoAnswer, err.Error())
	}
	if slices.Contains([]int{http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}, response.StatusCode) {
		return nil, fmt.Errorf("%w: its gateway says %s", errNoAnswer, response.Status)
	}
	return newReply(response.StatusCode, body), nil
}

func (c *client) sign(ctx context.Context, call call) (*http.Request, error) {
	target := c.base.JoinPath("v3", call.path)
	target.RawQuery = "region=" + url.QueryEscape(c.region)
	if len(call.query) > 0 {
		target.RawQuery += "&" + call.query.Encode()
	}
	var body []byte
	if call.body != nil {
		body, _ = json.Marshal(call.body) // A map of strings always encodes.
	}
	request, err := http.NewRequestWithContext(ctx, call.method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("make a request to ApiUrl: %w", err)
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	credentials, err := c.credentials.Retrieve(ctx)
	if err != nil {
		return nil, awserr.Wrap(err, "get credentials for the ParallelCluster API, from ApiRoleArn if it is set")
	}
	hash := sha256.Sum256(body)
	err = v4.NewSigner().SignHTTP(ctx, credentials, request, hex.EncodeToString(hash[:]), signingName, c.signingRegion, time.Now())
	return request, awserr.Wrap(err, "sign a request to ApiUrl")
}

func neverSent(err error) bool {
	network, isNetwork := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || errors.Is(err, http.ErrSchemeMismatch) || isNetwork && (network.Op == "dial" || network.Op == "proxyconnect")
}

// ask is do for a call that can be repeated without harm. Anything but success is an error.
func (c *client) ask(ctx context.Context, call call) (*reply, error) {
	answer, err := c.do(ctx, call)
	switch {
	case errors.Is(err, errNoAnswer):
		return nil, fmt.Errorf("%w: %w", awserr.ErrTransient, err)
	case err != nil:
		return nil, err
	case !answer.succeeded():
		return nil, answer.failure()
	}
	return answer, nil
}
