package main

import (
	"testing"

	"clusterform/internal/cluster/tags"
	"clusterform/internal/config"
	"clusterform/internal/localcloud"
	"clusterform/internal/provider/records"
)

func TestListShowsOnlyTheRegionsClusters(t *testing.T) {
	s := newShell(t).withParent()
	s.run(exitOK, "list").prints("no clusters in us-east-1")
	s.run(exitOK, "list", "--output", "json").prints(`"clusters": []`)

	s.apply(s.edited()).succeeds()
	s.cloud.AddStack(localcloud.StackSpec{Name: "image", Tags: map[string]string{"parallelcluster:version": "3.9.0", "parallelcluster:image_id": "x"}})
	s.cloud.AddStack(localcloud.StackSpec{Name: "far", Region: "eu-west-1", Tags: map[string]string{"parallelcluster:version": "3.9.0"}})
	s.cloud.AddStack(localcloud.StackSpec{Name: "cli", Tags: map[string]string{"parallelcluster:version": "3.9.0"}})
	s.cloud.AddStack(localcloud.StackSpec{Name: "old", Tags: map[string]string{"parallelcluster:version": "3.13.0", config.CustomResourceTag: "cluster"}})
	s.cloud.SetResource("research", "Official", officialType, "old")
	s.cloud.SetFleet("old", "STOPPED")
	const want = `NAME  RELEASE  STATUS           FLEET    OWNER
cli   3.9.0    CREATE_COMPLETE  RUNNING  -
hpc   3.14.2   CREATE_COMPLETE  RUNNING  research (Cluster)
old   3.13.0   CREATE_COMPLETE  STOPPED  research (Official)
`
	if got := s.run(exitOK, "list").stdout; got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
	s.run(exitOK, "doctor", "research").prints("has 2 clusters")

	s.cloud.Before(localcloud.On("GetItem", 0, localcloud.ErrDenied))
	s.run(exitOK, "list").prints("UNKNOWN", "research (Cluster)").warns("dynamodb:GetItem")
	s.wantNoChange()
}

func TestListFollowsAdoptionAndRetention(t *testing.T) {
	s := newShell(t).withParent()
	s.deploy(s.edited(), s.ownerTags())
	s.run(exitOK, "list").prints("research (Cluster)")

	s.share(records.Shared{Released: true})
	s.run(exitOK, "list", "--output", "json").prints(`"owner": null`)

	adopter := s.cloud.AddStack(localcloud.StackSpec{Name: "adopter", Region: "eu-west-1"})
	s.share(records.Shared{Owner: tags.Owner{Parent: adopter, Resource: "Adopted"}})
	s.run(exitOK, "list").prints("adopter (Adopted)")
}
