package localcloud_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/fleet"
	"clusterform/internal/cluster/loginnodes"
	"clusterform/internal/cluster/nodes"
	"clusterform/internal/localcloud"
)

func TestHeadNodeAnswersFleetRequestsWhileAlive(t *testing.T) {
	w := start(t).deploy()
	w.SetFleetDelay(localcloud.Forever)
	w.ok(nil, fleet.New(w.Config(), w.clock.Now).Set(t.Context(), "hpc", fleet.Stopped))
	w.wait(time.Hour)
	w.equal(w.Fleet("hpc"), "STOP_REQUESTED")
	w.SetFleetDelay(time.Minute)
	w.Settle()
	w.equal(w.FleetHistory("hpc"), []string{"RUNNING", "STOP_REQUESTED", "STOPPING", "STOPPED"})
}

func TestInstancesAreFilteredAndTerminated(t *testing.T) {
	w := start(t).deploy()
	client, compute := nodes.New(ec2.NewFromConfig(w.Config())), nodes.Selector{Cluster: "hpc", ComputeOnly: true}
	head, err := client.Describe(t.Context(), w.stack().Resources["HeadNode"].PhysicalID)
	w.ok(head, err)
	w.equal(head.Type+" "+head.State, "t3.large running")

	ids := w.AddComputeNodes("hpc", 2)
	left, err := client.Terminate(t.Context(), compute)
	w.ok(left, err)
	w.equal(left, ids)
	w.Settle()
	left, err = client.Remaining(t.Context(), nodes.Selector{Cluster: "hpc"})
	w.ok(left, err)
	w.equal(left, []string{head.ID})
}

func TestLoginPoolsFollowTheStack(t *testing.T) {
	w := start(t).deploy()
	running := func() []string {
		pools, err := loginnodes.New(w.Config()).Running(t.Context(), &stack.Stack{Name: "hpc"})
		w.ok(pools, err)
		return pools
	}
	w.equal(running(), []string{"login"})
	w.ok(nil, w.update(design{wait: "Wait2", userData: "boot", nodes: "0"}))
	w.Settle()
	w.SetLoginNodes("hpc", "extra", 1)
	w.equal(running(), []string{"extra"})
}

func TestActivityAppearsWhenItsTimeComes(t *testing.T) {
	w := start(t)
	soon := w.clock.Now().Add(time.Minute)
	w.AddScalingActivity(localcloud.ScalingActivity{Status: "Failed", Start: soon})
	for _, message := range []string{"ERROR: no disk", "INFO: fine", "FATAL: no disk", "ERROR: other"} {
		w.AddLogEvent(localcloud.LogEvent{Stream: "chef-client", Message: message, Time: soon})
	}
	counts := func() []int {
		scaling, err := autoscaling.NewFromConfig(w.Config()).DescribeScalingActivities(t.Context(),
			&autoscaling.DescribeScalingActivitiesInput{AutoScalingGroupName: aws.String("group")})
		w.ok(scaling, err)
		logs, err := cloudwatchlogs.NewFromConfig(w.Config()).FilterLogEvents(t.Context(),
			&cloudwatchlogs.FilterLogEventsInput{LogGroupName: aws.String("group"), FilterPattern: aws.String(`?ERROR ?FATAL "no disk"`)})
		w.ok(logs, err)
		return []int{len(scaling.Activities), len(logs.Events)}
	}
	w.equal(counts(), []int{0, 0})
	w.wait(time.Minute)
	w.equal(counts(), []int{1, 2})
}

func TestLookUps(t *testing.T) {
	w := start(t)
	client := ec2.NewFromConfig(w.Config())
	w.MarkMissing("subnet-1")
	w.refused(second(client.DescribeSubnets(t.Context(), &ec2.DescribeSubnetsInput{SubnetIds: []string{"subnet-1"}})), "InvalidSubnetID.NotFound")
	subnets, err := client.DescribeSubnets(t.Context(), &ec2.DescribeSubnetsInput{
		Filters: []types.Filter{{Name: aws.String("subnet-id"), Values: []string{"subnet-1", "subnet-2b"}}},
	})
	w.ok(subnets, err)
	w.equal(len(subnets.Subnets), 1)
	w.equal(*subnets.Subnets[0].AvailabilityZone, "us-east-1b")

	newest := w.PublishImage()
	images, err := client.DescribeImages(t.Context(), &ec2.DescribeImagesInput{
		Filters: []types.Filter{{Name: aws.String("name"), Values: []string{"aws-parallelcluster-*-x86_64*"}}},
	})
	w.ok(images, err)
	w.equal(*images.Images[1].ImageId, newest)
	w.equal(*images.Images[1].CreationDate > *images.Images[0].CreationDate, true)

	described, err := client.DescribeInstanceTypes(t.Context(), &ec2.DescribeInstanceTypesInput{
		InstanceTypes: []types.InstanceType{"p4d.24xlarge", "c6g.large", "inf1.xlarge"},
	})
	w.ok(described, err)
	gpu, arm, inference := described.InstanceTypes[0], described.InstanceTypes[1], described.InstanceTypes[2]
	w.equal([]int32{*gpu.VCpuInfo.DefaultVCpus, *gpu.GpuInfo.Gpus[0].Count, *gpu.NetworkInfo.MaximumNetworkCards}, []int32{96, 8, 4})
	w.equal(arm.ProcessorInfo.SupportedArchitectures[0], types.ArchitectureTypeArm64)
	w.equal(*inference.InferenceAcceleratorInfo.Accelerators[0].Manufacturer, "AWS")
}
