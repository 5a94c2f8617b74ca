package nodes

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// withoutInterfaces drops the network interfaces from a DescribeInstances response before the SDK decodes it. For a
// node with 32 network cards they are nine tenths of the memory and CPU, and EC2 cannot be asked to leave them out.
func withoutInterfaces(options *ec2.Options) {
	options.APIOptions = append(options.APIOptions, func(stack *middleware.Stack) error {
		return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("WithoutInterfaces", dropInterfaces), middleware.After)
	})
}

func dropInterfaces(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleDeserialize(ctx, in)
	response, ok := out.RawResponse.(*smithyhttp.Response)
	if err != nil || !ok {
		return out, metadata, err
	}
	kept, err := withoutElement(response.Body, "networkInterfaceSet")
	_ = response.Body.Close()
	if response.Body = io.NopCloser(kept); err != nil {
		// The SDK retries this error.
		return out, metadata, &smithyhttp.RequestSendError{Err: err}
	}
	return out, metadata, nil
}

// withoutElement copies XML, less the content of an element that has no attributes and does not nest.
func withoutElement(xml io.Reader, name string) (*bytes.Buffer, error) {
	start, end := []byte("<"+name+">"), []byte("</"+name+">")
	kept, source, inside := new(bytes.Buffer), bufio.NewReader(xml), false
	for {
		piece, err := source.ReadSlice('>')
		switch {
		case !inside:
			kept.Write(piece)
			inside = bytes.HasSuffix(kept.Bytes(), start)
		case bytes.HasSuffix(piece, end):
			kept.Write(end)
			inside = false
		}
		if errors.Is(err, io.EOF) {
			return kept, nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return kept, err
		}
	}
}
