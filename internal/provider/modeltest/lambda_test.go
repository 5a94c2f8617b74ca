package modeltest

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-lambda-go/lambdacontext"

	"clusterform/internal/clock"
	"clusterform/internal/localcloud"
)

// scheduler is a clock on which invocations overlap in simulated time. One runs at a time, until it sleeps or ends.
type scheduler struct {
	*clock.Simulated
	mutex  sync.Mutex
	queue  []wakeup
	paused chan struct{}
}

type wakeup struct {
	at     time.Time
	resume func()
}

func (s *scheduler) push(delay time.Duration, resume func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.queue = append(s.queue, wakeup{s.Now().Add(delay), resume})
	slices.SortStableFunc(s.queue, func(a, b wakeup) int { return a.at.Compare(b.at) })
}

// after starts a task later.
func (s *scheduler) after(delay time.Duration, task func()) {
	s.push(delay, func() {
		go func() {
			defer func() { s.paused <- struct{}{} }()
			task()
		}()
	})
}

// Sleep lets the other tasks run.
func (s *scheduler) Sleep(ctx context.Context, delay time.Duration) error {
	if ctx.Err() == nil {
		woken := make(chan struct{})
		s.push(delay, func() { close(woken) })
		s.paused <- struct{}{}
		<-woken
	}
	return ctx.Err()
}

// step runs the next task until it pauses, and reports whether there was one.
func (s *scheduler) step() bool {
	s.mutex.Lock()
	if len(s.queue) == 0 {
		s.mutex.Unlock()
		return false
	}
	next := s.queue[0]
	s.queue = s.queue[1:]
	s.mutex.Unlock()
	_ = s.Simulated.Sleep(context.Background(), next.at.Sub(s.Now()))
	next.resume()
	<-s.paused
	return true
}

// invocation is one run of the function.
type invocation struct {
	kill context.CancelFunc
	// callsLeft counts down to the kill, if it starts above zero.
	callsLeft atomic.Int32
}

type invocationKey struct{}

// invoke plays Lambda, which retries a failed invocation twice. The first try is killed after that many calls, if any.
func (l *life) invoke(delay time.Duration, payload []byte, killAfter int32) {
	var try func(retries int)
	try = func(retries int) {
		ctx, kill := context.WithTimeout(l.t.Context(), l.functionTimeout)
		defer kill()
		running := &invocation{kill: kill}
		if retries == 0 {
			running.callsLeft.Store(killAfter)
		}
		ctx = context.WithValue(ctx, invocationKey{}, running)
		err := l.provider.Handle(lambdacontext.NewContext(ctx, &lambdacontext.LambdaContext{InvokedFunctionArn: localcloud.FunctionARN}), payload)
		if (err != nil || ctx.Err() != nil) && retries < 2 {
			l.clock.after(time.Duration(retries+1)*time.Minute, func() { try(retries + 1) })
		}
		for next, more := l.NextInvocation(); more; next, more = l.NextInvocation() {
			l.checkContinuation(next)
			l.invoke(time.Second, next, 0)
		}
	}
	l.clock.after(delay, func() { try(0) })
}
