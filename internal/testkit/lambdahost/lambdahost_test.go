package lambdahost_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"

	"clusterform/internal/testkit/lambdahost"
)

const ballast = 64 << 20

// TestMain lets the test binary be the hosted function.
func TestMain(m *testing.M) {
	if os.Getenv("AWS_LAMBDA_RUNTIME_API") != "" {
		lambda.Start(obey)
	}
	os.Exit(m.Run())
}

func obey(ctx context.Context, order string) (string, error) {
	fmt.Println("told to", order)
	switch order {
	case "fail":
		return "", errors.New("as ordered")
	case "panic":
		panic("as ordered")
	case "exit":
		os.Exit(3)
	case "hang":
		time.Sleep(time.Hour)
	case "grow":
		runtime.KeepAlive(bytes.Repeat([]byte{1}, ballast))
	}
	call, _ := lambdacontext.FromContext(ctx)
	deadline, _ := ctx.Deadline()
	return fmt.Sprint(call.InvokedFunctionArn, " ", os.Getenv("GIVEN"), os.Getenv("WITHHELD"), " ", time.Until(deadline).Round(time.Hour)), nil
}

func hosted(timeout time.Duration) lambdahost.Function {
	return lambdahost.Function{Command: os.Args[:1], Env: []string{"GIVEN=given"}, ARN: "arn", Timeout: timeout}
}

func TestFunctionGetsItsSettingsAndNothingElse(t *testing.T) {
	t.Setenv("WITHHELD", "withheld")
	result, err := hosted(time.Hour).Invoke(t.Context(), []byte(`"report"`))
	if want := `"arn given 1h0m0s"`; err != nil || string(result.Response) != want {
		t.Errorf("got %s, %v; want %s", result.Response, err, want)
	}
	if !strings.Contains(result.Log, "told to report") || result.Duration <= 0 {
		t.Errorf("result = %+v", result)
	}
}

func TestFailuresAreToldApart(t *testing.T) {
	for _, order := range []string{`"fail"`, `"panic"`} {
		_, err := hosted(0).Invoke(t.Context(), []byte(order))
		if reported, ok := errors.AsType[*lambdahost.FunctionError](err); !ok || reported.Message != "as ordered" {
			t.Errorf("%s: error = %v", order, err)
		}
	}
	if _, err := hosted(0).Invoke(t.Context(), []byte(`"exit"`)); err == nil || !strings.Contains(err.Error(), "exit status 3") {
		t.Errorf("exit: error = %v", err)
	}
	if _, err := hosted(100*time.Millisecond).Invoke(t.Context(), []byte(`"hang"`)); !errors.Is(err, lambdahost.ErrTimeout) {
		t.Errorf("hang: error = %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := hosted(0).Invoke(ctx, []byte(`"hang"`)); !errors.Is(err, context.Canceled) {
		t.Errorf("killed: error = %v", err)
	}
}

func TestUsageIsTheFunctionsOwn(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("memory is measured on Linux only")
	}
	hostBallast := bytes.Repeat([]byte{1}, 2*ballast)
	small, _ := hosted(0).Invoke(t.Context(), []byte(`"report"`))
	large, _ := hosted(0).Invoke(t.Context(), []byte(`"grow"`))
	runtime.KeepAlive(hostBallast)
	if small.PeakMemory <= 0 || small.PeakMemory >= ballast || large.PeakMemory < ballast || large.CPU <= 0 {
		t.Errorf("peaks are %d and %d bytes, CPU is %s", small.PeakMemory, large.PeakMemory, large.CPU)
	}
}
