package main

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"clusterform/internal/localcloud"
)

func TestOnlyACallThatWaitsStartsARound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		counter := &roundCounter{last: "CreateStack"}
		call := func(operation string) { _ = counter.hook(localcloud.Call{Operation: operation}) }
		call("First")
		go call("Beside")
		time.Sleep(latency / 2)
		call("Overlapping")
		call("Then")
		call("CreateStack")
		call("Later")
		if got, want := fmt.Sprint(counter.rounds), "[[First] [Beside Overlapping] [Then]]"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
