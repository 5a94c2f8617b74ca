// Livecheck tries a build on a real AWS account, with what emulators cannot show: nodes that boot, and IAM.
// `make live-check` runs it, and docs/live-check.md lists its steps.
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/clock"
	"clusterform/internal/release"
)

func main() {
	c := &check{clock: clock.System{}, out: os.Stdout, official: describeWithPcluster}
	flag.StringVar(&c.directory, "package", "build/package", "the directory that `make package` wrote")
	flag.StringVar(&c.subnet, "subnet", "", "a subnet with a route to the internet")
	flag.StringVar(&c.release, "release", release.Newest().Version, "the ParallelCluster release")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal skips to the clean-up, and a second one ends the program.
	context.AfterFunc(ctx, stop)
	var err error
	if c.aws, err = config.LoadDefaultConfig(ctx); err == nil {
		err = c.askAndRun(ctx, os.Stdin)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "livecheck:", err)
		os.Exit(1)
	}
}

func (c *check) askAndRun(ctx context.Context, in io.Reader) error {
	if _, err := release.Find(c.release); err != nil {
		return err
	}
	if c.subnet == "" || c.aws.Region == "" {
		return errors.New("give -subnet, and set AWS_REGION to that subnet's region")
	}
	caller, err := sts.NewFromConfig(c.aws).GetCallerIdentity(ctx, nil)
	if err != nil {
		return awserr.Wrap(err, "ask which account the credentials are for")
	}
	account := aws.ToString(caller.Account)
	c.name = "clusterform-check-" + c.clock.Now().UTC().Format("0102150405")
	c.printf("This creates a bucket, IAM roles and three stacks named %s* in account %s, %s.\n"+
		"They run two small instances for about an hour, at your cost, and are then deleted.\n"+
		"Type the account's id to go on: ", c.name, account, c.aws.Region)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in).ReadString('\n')
		answer <- strings.TrimSpace(line)
	}()
	select {
	case <-ctx.Done():
	case given := <-answer:
		if given == account {
			return c.run(ctx)
		}
	}
	return errors.New("not confirmed, and nothing was created")
}
