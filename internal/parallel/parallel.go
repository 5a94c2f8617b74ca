// Package parallel runs independent steps at once.
package parallel

import (
	"fmt"
	"runtime/debug"
	"sync"
)

// width bounds the connections and memory of one call to Do.
const width = 16

// PanicError is a task's panic. Its stack belongs in the log, and not in a reply.
type PanicError struct {
	Cause any
	Stack string
}

func (e *PanicError) Error() string {
	return fmt.Sprintf("internal error, please report it: %v", e.Cause)
}

// Do runs every task to its end and returns the first error in the order given.
// A panic comes back as an error: in a bare goroutine it would end the process with the request unanswered.
func Do(tasks ...func() error) error {
	errs := make([]error, len(tasks))
	slots := make(chan struct{}, width)
	var group sync.WaitGroup
	for i, task := range tasks {
		slots <- struct{}{}
		group.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					errs[i] = &PanicError{Cause: cause, Stack: string(debug.Stack())}
				}
				<-slots
			}()
			errs[i] = task()
		})
	}
	group.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// Each is Do with one task for each item.
func Each[T any](items []T, task func(index int, item T) error) error {
	tasks := make([]func() error, len(items))
	for i, item := range items {
		tasks[i] = func() error { return task(i, item) }
	}
	return Do(tasks...)
}
