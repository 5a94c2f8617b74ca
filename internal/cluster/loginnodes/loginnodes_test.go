package loginnodes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"clusterform/internal/aws/stack"
	"clusterform/internal/clock"
	"clusterform/internal/document"
	"clusterform/internal/localcloud"
)

// newAccount has the cluster lab, with a running and a stopped pool, among more load balancers than fit one batch.
func newAccount(t *testing.T) (*localcloud.Cloud, *Pools, *stack.Stack) {
	t.Helper()
	cloud := localcloud.New(clock.System{})
	t.Cleanup(cloud.Close)
	for _, name := range []string{"lab", "lab-2"} {
		cloud.AddStack(localcloud.StackSpec{Name: name, Tags: map[string]string{"parallelcluster:version": "3.14.2"}})
	}
	cloud.SetLoginNodes("lab", "open", 2)
	cloud.SetLoginNodes("lab", "shut", 0)
	for i := range 2 * tagBatch {
		cloud.SetLoginNodes("lab-2", fmt.Sprint("other", i), 1)
	}
	return cloud, New(cloud.Config()), &stack.Stack{Name: "lab"}
}

func TestOnlyTheClustersOwnPoolsCount(t *testing.T) {
	_, pools, lab := newAccount(t)
	if running, err := pools.Running(t.Context(), lab); err != nil || !slices.Equal(running, []string{"open"}) {
		t.Errorf("got %v, %v", running, err)
	}
	addresses, err := pools.Addresses(t.Context(), lab)
	if err != nil || len(addresses) != 2 || addresses["open"] == "" || addresses["open"] == addresses["shut"] {
		t.Errorf("got %v, %v", addresses, err)
	}
}

func TestALoadBalancerThatVanishesSpoilsNoOther(t *testing.T) {
	cloud, pools, lab := newAccount(t)
	cloud.Before(func(call localcloud.Call) error {
		if call.Operation == "DescribeTags" && strings.Contains(fmt.Sprint(call.Input), "other") {
			return &localcloud.Error{Status: 400, Code: "LoadBalancerNotFound"}
		}
		return nil
	})
	if running, err := pools.Running(t.Context(), lab); err != nil || !slices.Equal(running, []string{"open"}) || cloud.Count("DescribeTags") <= 3 {
		t.Errorf("got %v, %v in %d calls", running, err, cloud.Count("DescribeTags"))
	}
}

func TestADeniedLookUpIsNotAStoppedPool(t *testing.T) {
	for _, operation := range []string{"DescribeLoadBalancers", "DescribeTags", "DescribeTargetGroups", "DescribeTargetHealth"} {
		cloud, pools, lab := newAccount(t)
		cloud.Before(localcloud.On(operation, 0, localcloud.ErrDenied))
		if running, err := pools.Running(t.Context(), lab); err == nil {
			t.Errorf("without %s: got %v", operation, running)
		}
	}
}

func TestNamesKeepTheConfigsOrder(t *testing.T) {
	config, err := document.Parse([]byte("LoginNodes: {Pools: [{Name: b}, {Name: a}]}"))
	if got := Names(config); err != nil || !slices.Equal(got, []string{"b", "a"}) || Names(nil) != nil {
		t.Errorf("got %v, %v", got, err)
	}
}
