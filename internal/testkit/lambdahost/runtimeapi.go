package lambdahost

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

// outcome is how an invocation ended.
type outcome struct {
	response []byte
	err      error
}

// runtimeAPI serves one invocation.
type runtimeAPI struct {
	*http.ServeMux
	outcomes chan outcome
}

func newRuntimeAPI(payload []byte, arn string, deadline time.Time) runtimeAPI {
	api := runtimeAPI{ServeMux: http.NewServeMux(), outcomes: make(chan outcome, 1)}
	id := rand.Text()
	var taken atomic.Bool
	api.HandleFunc("GET /2018-06-01/runtime/invocation/next", func(w http.ResponseWriter, r *http.Request) {
		if taken.Swap(true) {
			<-r.Context().Done()
			return
		}
		w.Header().Set("Lambda-Runtime-Aws-Request-Id", id)
		w.Header().Set("Lambda-Runtime-Deadline-Ms", strconv.FormatInt(deadline.UnixMilli(), 10))
		w.Header().Set("Lambda-Runtime-Invoked-Function-Arn", arn)
		_, _ = w.Write(payload)
	})
	api.Handle("POST /2018-06-01/runtime/invocation/"+id+"/response", api.receive(succeeded))
	api.Handle("POST /2018-06-01/runtime/invocation/"+id+"/error", api.receive(failed))
	api.Handle("POST /2018-06-01/runtime/init/error", api.receive(failed))
	return api
}

// receive keeps the first outcome only.
func (a runtimeAPI) receive(read func(body []byte) outcome) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		select {
		case a.outcomes <- read(body):
		default:
		}
		w.WriteHeader(http.StatusAccepted)
	}
}

// lastWord is what a process that has ended reported first, as after a panic, or else the error given.
func (a runtimeAPI) lastWord(otherwise error) outcome {
	select {
	case reported := <-a.outcomes:
		return reported
	default:
		return outcome{err: otherwise}
	}
}

func succeeded(body []byte) outcome { return outcome{response: body} }

func failed(body []byte) outcome {
	var reported FunctionError
	if json.Unmarshal(body, &reported) != nil {
		reported.Message = string(body)
	}
	return outcome{err: &reported}
}
