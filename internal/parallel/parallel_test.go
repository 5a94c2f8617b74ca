package parallel_test

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"clusterform/internal/parallel"
)

func TestEveryTaskRunsAndTheFirstErrorWins(t *testing.T) {
	first, second := errors.New("first"), errors.New("second")
	errs := make([]error, 100)
	errs[40], errs[70] = first, second
	var ran atomic.Int32
	err := parallel.Each(errs, func(_ int, err error) error {
		ran.Add(1)
		return err
	})
	if !errors.Is(err, first) || ran.Load() != 100 {
		t.Errorf("got %v after %d tasks, want %v after 100", err, ran.Load(), first)
	}
}

func TestPanicBecomesAnError(t *testing.T) {
	err := parallel.Do(func() error { panic("boom") })
	if err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("got %v, want the panic", err)
	}
}
