package lookup

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
)

const webTimeout = 5 * time.Second

// Download returns an error unless a web server offers a file at the URL. The request goes through the SDK's
// HTTP client, and so through its proxy. No error holds the URL, which may carry a token.
func (v *View) Download(address string) error {
	return exists(v, topic{noun: "the web"}, address, func(ctx context.Context) (any, error) {
		limited, cancel := context.WithTimeout(ctx, webTimeout)
		defer cancel()
		err := v.account.get(limited, address)
		var transport *url.Error
		switch {
		case err == nil:
			return nil, nil
		case limited.Err() != nil:
			err = fmt.Errorf("no answer within %s", webTimeout)
		case errors.As(err, &transport):
			err = transport.Err
		}
		return nil, refusal{fmt.Errorf("the download failed: %w", err)}
	})
}

// get does not use HEAD, which a presigned URL is not signed for.
func (a *Account) get(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	client := a.cfg.HTTPClient
	if client == nil {
		client = awshttp.NewBuildableClient()
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("the server answers %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
