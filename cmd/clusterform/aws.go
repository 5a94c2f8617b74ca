package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/builder"
	"clusterform/internal/check/validate"
)

// The SDK alone would wait for ever on an endpoint that never answers. API Gateway gives up after 29 s.
const (
	connectTimeout = 5 * time.Second
	requestTimeout = 35 * time.Second
)

// regionFor returns the region that the flag or a config names, if either does.
func (a *app) regionFor(f *file) (string, error) {
	own := f.doc.Get("Region").Scalar()
	if a.region != "" && own != "" && own != a.region {
		message := fmt.Sprintf("is %s, but --region is %s; make them agree", own, a.region)
		return "", findings{{f.placeOf("Region"), level(validate.Error), "Schema", "Region", message}}
	}
	return cmp.Or(a.region, own), nil
}

// connect finds credentials as the AWS CLI does. An empty region stands for the environment's or the profile's.
func (a *app) connect(ctx context.Context, region string) (aws.Config, error) {
	client := awshttp.NewBuildableClient().WithTimeout(requestTimeout).
		WithDialerOptions(func(dialer *net.Dialer) { dialer.Timeout = connectTimeout })
	cfg, err := awsconfig.LoadDefaultConfig(ctx,
		awsconfig.WithRegion(region), awsconfig.WithSharedConfigProfile(a.profile), awsconfig.WithLogger(logging.Nop{}),
		awsconfig.WithAssumeRoleCredentialOptions(func(options *stscreds.AssumeRoleOptions) {
			options.TokenProvider = func() (string, error) { return a.ask(ctx, "MFA code:", "the profile needs an MFA code") }
		}),
		awsconfig.WithHTTPClient(client),
	)
	if err != nil {
		return cfg, misuse("read the AWS settings: %w", err)
	}
	if cfg.Region == "" {
		return cfg, misuse("no region is set: pass --region, or set AWS_REGION")
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return cfg, fmt.Errorf("found no AWS credentials: pass --profile, set AWS_PROFILE, or sign in with the AWS CLI\n(%w)", err)
	}
	return cfg, nil
}

// connectFor connects to the region of a config.
func (a *app) connectFor(ctx context.Context, f *file) (aws.Config, error) {
	region, err := a.regionFor(f)
	if err != nil {
		return aws.Config{}, err
	}
	return a.connect(ctx, region)
}

// ask reads an answer from the terminal. Without one it fails with the given reason, and never waits.
func (a *app) ask(ctx context.Context, question, withoutTerminal string) (string, error) {
	if !isTerminal(os.Stdin) {
		return "", misuse("there is no terminal to ask on: %s", withoutTerminal)
	}
	a.log.write([]byte(harmless(question) + " "))
	return interruptibly(ctx, func() (string, error) {
		// The end of input is an empty answer.
		line := bufio.NewScanner(os.Stdin)
		line.Scan()
		return strings.TrimSpace(line.Text()), line.Err()
	})
}

// newRequest describes a cluster in the caller's account.
func newRequest(ctx context.Context, cfg aws.Config, name string, f *file) (builder.Request, error) {
	identity, err := sts.NewFromConfig(cfg).GetCallerIdentity(ctx, nil)
	if err != nil {
		return builder.Request{}, awserr.Wrap(err, "ask which account the credentials are for")
	}
	caller, err := arn.Parse(aws.ToString(identity.Arn))
	if err != nil {
		return builder.Request{}, fmt.Errorf("ask which account the credentials are for: %w", err)
	}
	return builder.Request{Name: name, Region: cfg.Region, Account: caller.AccountID, Partition: caller.Partition, Config: f.doc}, nil
}
