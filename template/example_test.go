package template_test

import (
	"encoding/json"
	"fmt"
	"log"
	"time"

	"clusterform/template"
)

const exampleConfig = `
Image: {Os: alinux2023}
HeadNode:
  InstanceType: m6i.large
  Networking: {SubnetId: subnet-0123456789abcdef0}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking: {SubnetIds: [subnet-0123456789abcdef0]}
      ComputeResources: [{Name: general, InstanceType: m6i.large}]
`

func ExampleCompile() {
	settings, err := template.ParseConfig("3.16.1", []byte(exampleConfig))
	if err != nil {
		log.Fatal(err)
	}
	// A real caller passes the whole record that EC2 returns, since the head node reads it.
	instanceType, err := template.ParseInstanceType([]byte(`{"ProcessorInfo": {"SupportedArchitectures": ["x86_64"]}}`))
	if err != nil {
		log.Fatal(err)
	}
	out, err := template.Compile(template.Input{
		Name: "lab", Region: "eu-west-1", Config: settings,
		Facts: template.Facts{
			OfficialImage: "ami-0123456789abcdef0",
			Images:        map[string]template.Image{"ami-0123456789abcdef0": {RootDevice: "/dev/xvda"}},
			InstanceTypes: map[string]template.InstanceType{"m6i.large": instanceType},
			Subnets:       map[string]template.Subnet{"subnet-0123456789abcdef0": {Zone: "eu-west-1a", VPC: "vpc-0123456789abcdef0"}},
		},
		Bucket: "lab-artifacts", Directory: "clusters/lab",
		Program: template.Program{Key: "clusterform.zip", Architecture: "arm64"},
		Now:     time.Now(),
	})
	if err != nil {
		log.Fatal(err)
	}
	var root struct {
		Resources map[string]struct{ Type string }
	}
	if err := json.Unmarshal(out.Root.Body, &root); err != nil {
		log.Fatal(err)
	}
	fmt.Println(out.Tags["parallelcluster:version"], root.Resources["HeadNode"].Type, len(out.Nested))
	// Output: 3.16.1 AWS::EC2::Instance 1
}
