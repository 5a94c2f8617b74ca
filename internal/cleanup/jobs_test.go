package cleanup

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"clusterform/internal/localcloud"
)

func TestFleetIncludesLateAndStoppedNodes(t *testing.T) {
	a := newAccount(t)
	stopped := nodeOf("hpc")
	stopped.State = "stopped"
	a.AddInstance(stopped)
	other := a.AddInstance(nodeOf("hpc2"))
	a.After(func(call localcloud.Call) error {
		if call.Operation == "TerminateInstances" && a.Count(call.Operation) == 1 {
			a.AddInstance(nodeOf("hpc"))
		}
		return nil
	})
	a.mustDelete(fleetJob)
	for _, instance := range a.Instances() {
		if (instance.State == "running") != (instance.ID == other) || instance.State == "shutting-down" {
			t.Errorf("%s of %v is %s", instance.ID, instance.Tags, instance.State)
		}
	}
}

func TestFleetNamesAProtectedNode(t *testing.T) {
	a := newAccount(t)
	protected := nodeOf("hpc")
	protected.Protected = true
	a.mustFail(fleetJob, a.AddInstance(protected))
}

func TestFleetThatIsSlowToShutDownIsNoFailure(t *testing.T) {
	a := newAccount(t)
	a.SetPace(2 * time.Hour)
	started := a.handler.clock.Now()
	a.mustDelete(fleetJob)
	if waited, state := a.handler.clock.Now().Sub(started), a.Instances()[0].State; state != "shutting-down" || waited < 14*time.Minute {
		t.Errorf("the node is %s after %s", state, waited)
	}
}

func TestFleetThatKeepsGrowingIsAFailure(t *testing.T) {
	a := newAccount(t)
	a.After(func(localcloud.Call) error {
		a.AddInstance(nodeOf("hpc"))
		return nil
	})
	a.mustFail(fleetJob, "keeps creating")
}

func TestFleetWaitsForItsPlacementGroup(t *testing.T) {
	a := newAccount(t)
	a.Answer("DescribeInstances", func(localcloud.Call) map[string]any {
		instances := []map[string]any{{
			"InstanceId": "i-1", "InstanceState": map[string]any{"Name": "shutting-down"}, "Placement": map[string]any{"GroupName": "close"},
		}}
		if a.Count("DescribeInstances") > 1 {
			instances = nil
		}
		return map[string]any{"ReservationSet": []map[string]any{{"InstancesSet": instances}}}
	})
	started := a.handler.clock.Now()
	a.mustDelete(fleetJob)
	if waited := a.handler.clock.Now().Sub(started); waited < placementGroupLag || waited > 2*placementGroupLag {
		t.Errorf("waited %s", waited)
	}
}

func TestRecordsOfOthersInASharedZoneStay(t *testing.T) {
	a := newAccount(t)
	kept := []localcloud.Record{
		{Name: "alias.hpc.example.", Type: "CNAME", Value: "example."},
		{Name: "example.", Type: "SOA", Value: "soa"},
		address("hpc.example."),
		address("node.myhpc.example."),
	}
	for _, record := range kept {
		a.AddRecord(zone, record)
	}
	for i := range 1100 {
		a.AddRecord(zone, address(fmt.Sprintf("node-%d.hpc.example.", i)))
	}
	job := recordsJob
	job.ClusterDNSDomain = "HPC.example"
	a.mustDelete(job)
	if got := a.Records(zone); !slices.Equal(got, kept) {
		t.Errorf("left: %v", got)
	}
}

func TestRecordsOfTheClustersOwnZoneAllGo(t *testing.T) {
	a := newAccount(t)
	soa := localcloud.Record{Name: "hpc.example.", Type: "SOA", Value: "soa"}
	a.AddRecord(zone, soa)
	a.AddRecord(zone, address("hpc.example."))
	a.mustDelete(recordsJob)
	if got := a.Records(zone); !slices.Equal(got, []localcloud.Record{soa}) {
		t.Errorf("left: %v", got)
	}
}

func TestRecordsThatRoute53KeepsRefusingAreReported(t *testing.T) {
	a := newAccount(t)
	a.Before(localcloud.On("ChangeResourceRecordSets", 0, &localcloud.Error{Status: 400, Code: "InvalidChangeBatch", Message: "no"}))
	a.mustFail(recordsJob, "InvalidChangeBatch")
}

func TestWhatIsGoneAlreadyIsASuccess(t *testing.T) {
	a := newAccount(t)
	a.MarkMissing(zone)
	a.mustDelete(recordsJob)
	job := filesJob
	job.ResourcesS3Bucket = "deleted"
	a.mustDelete(job)
}

func TestFilesGoWithEveryVersionAndNoNeighbour(t *testing.T) {
	for _, unversioned := range []bool{false, true} {
		a := newAccount(t)
		job := filesJob
		job.ResourcesS3Bucket = "custom"
		a.AddBucket(localcloud.Bucket{Name: job.ResourcesS3Bucket, Unversioned: unversioned})
		kept := []string{directory + "0/configs/a", "parallelcluster/clusterform/build/cleanup.zip"}
		for _, key := range kept {
			a.Put(job.ResourcesS3Bucket, key, []byte("x"))
		}
		for i := range 2200 {
			a.Put(job.ResourcesS3Bucket, fmt.Sprintf("%s/%d", directory, i/2), []byte("x"))
		}
		hidden := &s3.DeleteObjectInput{Bucket: &job.ResourcesS3Bucket, Key: new(directory + "/0")}
		if _, err := s3.NewFromConfig(a.Config()).DeleteObject(t.Context(), hidden); err != nil {
			t.Fatal(err)
		}
		a.mustDelete(job)
		if keys, versions := a.Keys(job.ResourcesS3Bucket, ""), a.Versions(job.ResourcesS3Bucket, ""); !slices.Equal(keys, kept) || versions != 2 {
			t.Errorf("unversioned=%t: %d versions of %d keys are left", unversioned, versions, len(keys))
		}
	}
}

func TestFilesAreErasedOnlyInAClustersDirectory(t *testing.T) {
	a := newAccount(t)
	job := filesJob
	for _, job.ArtifactS3RootDirectory = range []string{
		"", "/", "parallelcluster", "parallelcluster/3.14.2", "parallelcluster/3.14.2/clusters", "parallelcluster/3.14.2/clusters/",
		"parallelcluster/3.14.2/clusters/..", "parallelcluster/clusterform/build",
	} {
		a.mustFail(job, "nothing was erased")
	}
	if calls := a.Count("ListObjectVersions"); calls > 0 {
		t.Errorf("%d directories were listed", calls)
	}
}

func TestFilesThatS3RefusesOneByOneAreReported(t *testing.T) {
	a := newAccount(t)
	a.handler.aws.HTTPClient = transport(func(request *http.Request) (*http.Response, error) {
		if !request.URL.Query().Has("delete") {
			return a.Config().HTTPClient.Do(request)
		}
		const refusal = "<DeleteResult><Error><Key>locked</Key><Code>AccessDenied</Code></Error></DeleteResult>"
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(refusal))}, nil
	})
	a.mustFail(filesJob, "s3://artifacts/locked: AccessDenied")
}
