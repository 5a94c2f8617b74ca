package lookup_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/check/lookup"
	"clusterform/internal/clock"
	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/facts"
	"clusterform/internal/localcloud"
	"clusterform/internal/parallel"
	"clusterform/internal/release"
)

type object = map[string]any

const small = `
Image: {Os: alinux2023}
HeadNode: {InstanceType: m5.xlarge, Networking: {SubnetId: subnet-0000000a}}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: batch
      Networking: {SubnetIds: [subnet-0000000b]}
      ComputeResources: [{Name: cpu, InstanceType: c5.2xlarge}]
`

const loginNodes = `
LoginNodes:
  Pools: [{Name: login, InstanceType: m5.large, Count: 1, Networking: {SubnetIds: [subnet-0000000c]}}]
`

// cluster decodes a config, with each pair of texts replaced.
func cluster(t *testing.T, text string, replacements ...string) *config.Cluster {
	t.Helper()
	node, err := document.Parse([]byte(strings.NewReplacer(replacements...).Replace(text)))
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := config.DecodeFor(release.Default(), node)
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func start(t *testing.T) (*localcloud.Cloud, *lookup.Account) {
	cloud := localcloud.New(clock.System{})
	t.Cleanup(cloud.Close)
	cfg := cloud.Config()
	cfg.RetryMaxAttempts = 1
	return cloud, lookup.New(cfg)
}

func mustFind(t *testing.T, account *lookup.Account, c *config.Cluster, pinnedImage string) facts.Facts {
	t.Helper()
	found, err := account.Facts(t.Context(), c, pinnedImage)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func answer(cloud *localcloud.Cloud, operation string, fields object) {
	cloud.Answer(operation, func(localcloud.Call) object { return fields })
}

func TestFactsHoldEverythingThatAConfigNames(t *testing.T) {
	const profile = "arn:aws:iam::123456789012:instance-profile/hpc/nodes"
	_, account := start(t)
	got := mustFind(t, account, cluster(t, small+loginNodes+`
SharedStorage:
  - {Name: a, MountDir: /a, StorageType: FsxLustre, FsxLustreSettings: {FileSystemId: fs-0000000000000000a}}
  - {Name: b, MountDir: /b, StorageType: FsxOntap, FsxOntapSettings: {VolumeId: fsvol-0000000000000000b}}
  - {Name: c, MountDir: /c, StorageType: FileCache, FileCacheSettings: {FileCacheId: fc-0000000c}}
  - {Name: d, MountDir: /d, StorageType: FsxLustre, FsxLustreSettings: {StorageCapacity: 1200}}`,
		"SubnetId: ", "ElasticIp: 192.0.2.7, SubnetId: ",
		"  SlurmQueues:", "  SlurmSettings: {Dns: {HostedZoneId: Z1}}\n  SlurmQueues:",
		"Name: batch", "Name: batch\n      Image: {CustomAmi: ami-0000000b}\n      Iam: {InstanceProfile: '"+profile+"'}",
		"InstanceType: c5.2xlarge", "CapacityReservationTarget: {CapacityReservationId: cr-1}"), "")
	for _, check := range []struct{ got, want any }{
		{got.Images[got.OfficialImage].RootDevice, "/dev/xvda"},
		{got.Images["ami-0000000b"].RootSize, 45},
		{len(got.InstanceTypes), 3},
		{got.InstanceTypes[got.Reservations["cr-1"].InstanceType].VCPUs, 4},
		{got.Subnets["subnet-0000000b"], facts.Subnet{Zone: "us-east-1b", VPC: "vpc-0123456789abcdef0", CIDR: "10.0.0.0/20"}},
		{got.Routes, map[string]facts.Routes{"subnet-0000000c": {Public: true}}},
		{got.Addresses["192.0.2.7"].AllocationID, "eipalloc-0123456789abcdef0"},
		{got.InstanceProfiles[profile].RoleName, "nodes-role"},
		{got.HostedZones["Z1"].Name, "cluster.example."},
		{len(got.FileSystems), 2},
		{got.FileSystems["fs-0000000000000000a"].MountName, "lustre"},
		{got.FileCaches["fc-0000000c"].DNSName, "fc-0000000c.fsx.us-east-1.example"},
		{got.StorageMachines[got.FsxVolumes["fsvol-0000000000000000b"].StorageMachine].DNSName, "svm-0123456789abcdef0.fsx.us-east-1.example"},
	} {
		if !reflect.DeepEqual(check.got, check.want) {
			t.Errorf("got %v, want %v", check.got, check.want)
		}
	}
}

func TestUsualFactsTakeOneRoundOfThreeCalls(t *testing.T) {
	for _, headNode := range []string{"m5.xlarge", "g4dn.xlarge", "c7gn.large", "g5g.xlarge"} {
		cloud, account := start(t)
		// No call is answered before all three have come.
		var arrived atomic.Int32
		together := make(chan struct{})
		cloud.Before(func(localcloud.Call) error {
			if arrived.Add(1) == 3 {
				close(together)
			}
			select {
			case <-together:
			case <-time.After(10 * time.Second):
				t.Errorf("%s: a call waited for the answer to another", headNode)
			}
			return nil
		})
		c := cluster(t, small, "m5.xlarge", headNode)
		err := parallel.Each(make([]int, 4), func(int, int) error {
			_, err := account.Facts(t.Context(), c, "")
			return err
		})
		if err != nil || len(cloud.Calls()) != 3 {
			t.Errorf("%s: got %d calls and error %v", headNode, len(cloud.Calls()), err)
		}
	}
}

func TestManyIDsAreBatchedAndEachMissingOneIsNamed(t *testing.T) {
	ids := make([]string, 120)
	for i := range ids {
		ids[i] = fmt.Sprintf("subnet-%08d", i)
	}
	c := cluster(t, small, "subnet-0000000b", strings.Join(ids, ", "))
	cloud, account := start(t)
	if got := mustFind(t, account, c, ""); len(got.Subnets) != 121 || cloud.Count("DescribeSubnets") != 3 {
		t.Errorf("got %d subnets from %d calls", len(got.Subnets), cloud.Count("DescribeSubnets"))
	}

	cloud, account = start(t)
	cloud.MarkMissing(ids[7], ids[8])
	_, err := account.Facts(t.Context(), c, "")
	const line = "Scheduling.SlurmQueues[0].Networking.SubnetIds[%d]: subnet %s does not exist in us-east-1: correct it, or check the account and the region"
	if want := fmt.Sprintf(line+"\n"+line, 7, ids[7], 8, ids[8]); !errors.Is(err, lookup.ErrMissing) || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestPagesAreFollowed(t *testing.T) {
	cloud, account := start(t)
	cloud.Answer("DescribeSubnets", func(call localcloud.Call) object {
		if call.Input.Has("NextToken") {
			return object{"SubnetSet": []object{{"SubnetId": "subnet-0000000b"}}}
		}
		return object{"SubnetSet": []object{{"SubnetId": "subnet-0000000a"}}, "NextToken": "more"}
	})
	if got := mustFind(t, account, cluster(t, small), ""); len(got.Subnets) != 2 {
		t.Errorf("got %v", got.Subnets)
	}
}

func TestDeniedIsNotMissing(t *testing.T) {
	cloud, account := start(t)
	cloud.Before(localcloud.On("DescribeSubnets", 0, localcloud.ErrDenied))
	_, err := account.Facts(t.Context(), cluster(t, small), "")
	if err == nil || errors.Is(err, lookup.ErrMissing) || awserr.Transient(err) || strings.Count(err.Error(), "grant ec2:DescribeSubnets") != 1 {
		t.Errorf("got %v", err)
	}
}

func TestThrottlingPassesAndIsNotRemembered(t *testing.T) {
	cloud, account := start(t)
	cloud.Before(localcloud.On("DescribeImages", 1, localcloud.ErrThrottled))
	if _, err := account.Facts(t.Context(), cluster(t, small), ""); !awserr.Transient(err) {
		t.Errorf("got %v, want a transient error", err)
	}
	if got := mustFind(t, account, cluster(t, small), ""); got.OfficialImage == "" || cloud.Count("DescribeSubnets") != 1 {
		t.Errorf("got AMI %q, and %d look-ups of the subnets", got.OfficialImage, cloud.Count("DescribeSubnets"))
	}
}

func TestOfficialImageIsTheNewestThatIsNotDeprecated(t *testing.T) {
	const past, future = "2020-01-01T00:00:00.000Z", "2999-01-01T00:00:00.000Z"
	for want, deprecations := range map[string][]string{"ami-1": {"", future, past}, "ami-2": {past, past, past}} {
		cloud, account := start(t)
		var images []object
		for i, since := range deprecations {
			images = append(images, object{"ImageId": fmt.Sprint("ami-", i), "CreationDate": fmt.Sprintf("2019-0%d-01T00:00:00.000Z", i+1), "DeprecationTime": since})
		}
		answer(cloud, "DescribeImages", object{"ImagesSet": images})
		if got := mustFind(t, account, cluster(t, small), "").OfficialImage; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestImageSearchFollowsTheConfig(t *testing.T) {
	cloud, account := start(t)
	// The name of this type does not tell its architecture.
	mustFind(t, account, cluster(t, small+`
DevSettings:
  AmiSearchFilters: {Owner: self, Tags: [{Key: stage, Value: beta}]}
  InstanceTypesData: '{"a1.large": {"ProcessorInfo": {"SupportedArchitectures": ["arm64"]}}}'`, "m5.xlarge", "a1.large", "alinux2023", "ubuntu2204"), "")
	var searches []string
	for _, call := range cloud.Calls() {
		if call.Operation == "DescribeImages" {
			searches = append(searches, call.Input.Texts("Owner")...)
			for _, filter := range call.Input.Children("Filter") {
				searches = append(searches, filter.Text("Name")+"="+filter.Texts("Value")[0])
			}
		}
	}
	if got, want := strings.Join(searches, " "), "self name=aws-parallelcluster-3.14.2-ubuntu-2204-lts-hvm-arm64* state=available tag:stage=beta"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPinnedImageOutlastsANewerOne(t *testing.T) {
	cloud, account := start(t)
	deployed := cloud.PublishImage()
	cloud.PublishImage()
	if got := mustFind(t, account, cluster(t, small), deployed); got.OfficialImage != deployed || got.Images[deployed].RootSize == 0 {
		t.Errorf("got %s and %v, want %s", got.OfficialImage, got.Images, deployed)
	}
}

func TestOfficialImageMayBeAbsentOnlyIfUnused(t *testing.T) {
	cloud, account := start(t)
	custom := cluster(t, small, "Os: alinux2023", "Os: rocky9, CustomAmi: ami-0000000a")
	if got := mustFind(t, account, custom, "").OfficialImage; got == "" || got == "ami-0000000a" {
		t.Errorf("got official AMI %q", got)
	}

	cloud.Answer("DescribeImages", func(call localcloud.Call) object {
		if call.Input.Has("Filter") {
			return object{}
		}
		return nil
	})
	account = lookup.New(cloud.Config())
	if got := mustFind(t, account, custom, "").OfficialImage; got != "" {
		t.Errorf("got official AMI %q, want none", got)
	}
	if _, err := account.Facts(t.Context(), cluster(t, small), ""); !strings.HasPrefix(fmt.Sprint(err), "Image.Os: us-east-1 has no official AMI") {
		t.Errorf("got %v", err)
	}
}

func TestRecordHoldsWhatEC2SaidAndNoMore(t *testing.T) {
	cloud, account := start(t)
	record := object{
		"InstanceType": "m5.xlarge", "BareMetal": false, "ProcessorInfo": object{"SupportedArchitectures": []any{"i386", "x86_64"}, "SustainedClockSpeedInGhz": 3.1},
		"MemoryInfo": object{"SizeInMiB": 25165824}, "NetworkInfo": object{"NetworkCards": []any{object{"NetworkCardIndex": 0}}},
	}
	answer(cloud, "DescribeInstanceTypes", object{"InstanceTypeSet": []object{record}})
	got := mustFind(t, account, cluster(t, small, "c5.2xlarge", "m5.xlarge"), "").InstanceTypes["m5.xlarge"]
	if want, _ := json.Marshal(record); string(got.Record) != string(want) || got.Architecture != "x86_64" {
		t.Errorf("got %s for %s, want %s", got.Record, got.Architecture, want)
	}
}

func TestSubnetWithoutARouteTableHasTheMainOne(t *testing.T) {
	cloud, account := start(t)
	cloud.Answer("DescribeRouteTables", func(call localcloud.Call) object {
		if filters := call.Input.Children("Filter"); filters[len(filters)-1].Text("Name") != "association.main" {
			return object{}
		}
		return nil
	})
	if got := mustFind(t, account, cluster(t, small+loginNodes), ""); !got.Routes["subnet-0000000c"].Public {
		t.Errorf("got %v", got.Routes)
	}
}

func TestOnlyARunningUltraserverHasABlock(t *testing.T) {
	cloud, account := start(t)
	block := func(id string) object {
		return object{"CapacityReservationId": id, "InstanceType": "p6e-gb200.36xlarge", "ReservationType": "capacity-block"}
	}
	answer(cloud, "DescribeCapacityReservations", object{"CapacityReservationSet": []object{block("cr-1"), block("cr-2")}})
	answer(cloud, "DescribeCapacityBlockStatus", object{"CapacityBlockStatusSet": []object{
		{"TotalCapacity": 18, "InterconnectStatus": "ok", "CapacityReservationStatusSet": []object{{"CapacityReservationId": "cr-1"}}},
	}})
	got := mustFind(t, account, cluster(t, small, "InstanceType: c5.2xlarge",
		"CapacityReservationTarget: {CapacityReservationId: cr-1}}, {Name: later, CapacityReservationTarget: {CapacityReservationId: cr-2}"), "")
	if want := map[string]facts.CapacityBlock{"cr-1": {Size: 18, Interconnect: "ok"}}; !reflect.DeepEqual(got.CapacityBlocks, want) {
		t.Errorf("got %v, want %v", got.CapacityBlocks, want)
	}
}

func TestAnEmptyInstanceTypeIsNamed(t *testing.T) {
	_, account := start(t)
	_, err := account.Facts(t.Context(), cluster(t, small+loginNodes, "m5.large", `""`), "")
	if !strings.HasPrefix(fmt.Sprint(err), "LoginNodes.Pools[0].InstanceType: ") {
		t.Errorf("got %v", err)
	}
}
