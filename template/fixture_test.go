package template_test

import (
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/facts"
	"clusterform/internal/release"
	"clusterform/template"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) *document.Node { return must(document.Parse([]byte(text))) }

// edits holds YAML values by path. A path is keys and list indexes, separated by dots.
type edits = map[string]string

// load reads a config from testdata, and edits it.
func load(name string, changes ...edits) *document.Node {
	root := must(document.Parse(must(os.ReadFile("testdata/" + name + ".yaml"))))
	for _, set := range changes {
		for path, value := range set {
			keys, node := strings.Split(path, "."), root
			for _, key := range keys[:len(keys)-1] {
				if at(node, key) == nil {
					node.Set(key, document.NewMap())
				}
				node = at(node, key)
			}
			node.Set(keys[len(keys)-1], parse(value))
		}
	}
	return root
}

// at follows a path, and returns nil where it ends early.
func at(node *document.Node, path string) *document.Node {
	for key := range strings.SplitSeq(path, ".") {
		if index, err := strconv.Atoi(key); err == nil && index < len(node.Elements()) {
			node = node.Items[index]
		} else {
			node = node.Get(key)
		}
	}
	return node
}

func input(settings *document.Node) template.Input { return inputFor(release.Default(), settings) }

func inputFor(r *release.Release, settings *document.Node) template.Input {
	decoded := must(config.DecodeFor(r, settings))
	return template.Input{
		Name: "sim", Region: "eu-west-1", Config: decoded, Facts: factsFor(decoded),
		Bucket: "artifacts", Directory: "parallelcluster/clusters/sim",
		Program: template.Program{Key: "parallelcluster/cleanup.zip", Architecture: "arm64"},
		Now:     time.Date(2030, 4, 5, 6, 7, 8, 0, time.UTC),
	}
}

// factsFor invents an account in which everything exists. A subnet's last letter is its zone, and p types have four cards.
func factsFor(settings *config.Cluster) facts.Facts {
	const official = "ami-0123456789abcdef0"
	f := facts.Facts{
		OfficialImage:   official,
		Images:          map[string]facts.Image{official: {RootDevice: "/dev/sda1"}},
		InstanceTypes:   map[string]facts.InstanceType{},
		Subnets:         map[string]facts.Subnet{},
		Reservations:    map[string]facts.Reservation{},
		LaunchTemplates: map[facts.LaunchTemplateVersion]json.RawMessage{},
		FsxVolumes:      map[string]facts.FsxVolume{"fsvol-0123456789abcdef0": {FileSystem: "fs-0123456789abcdef0", JunctionPath: "/vol", StorageMachine: "svm"}},
		StorageMachines: map[string]facts.StorageMachine{"svm": {DNSName: "svm.example.org"}},
	}
	types, subnets := []string{settings.HeadNode.InstanceType, "m6i.large"}, []string{settings.HeadNode.Networking.SubnetID}
	for _, queue := range settings.Scheduling.SlurmQueues {
		subnets = append(subnets, queue.Networking.SubnetIDs...)
		for _, resource := range queue.ComputeResources {
			types = append(types, resource.InstanceTypes()...)
			if theirs := resource.LaunchTemplateOverrides; theirs != nil {
				f.LaunchTemplates[facts.LaunchTemplateVersion{ID: theirs.LaunchTemplateID, Version: theirs.Version}] = json.RawMessage(`{}`)
			}
			if id := queue.ReservationOf(&resource).CapacityReservationID; id != "" {
				f.Reservations[id] = facts.Reservation{ARN: "arn:aws:ec2:eu-west-1:111122223333:capacity-reservation/" + id, InstanceType: "m6i.large"}
			}
		}
	}
	for _, id := range subnets {
		f.Subnets[id] = facts.Subnet{VPC: "vpc-00000001", Zone: "eu-west-1" + id[len(id)-1:]}
	}
	for _, name := range types {
		cards := []facts.NetworkCard{{Index: 0, MaxInterfaces: 15}}
		if name[0] == 'p' {
			cards = append(cards, []facts.NetworkCard{{Index: 1, MaxInterfaces: 15}, {Index: 2, MaxInterfaces: 15}, {Index: 3, MaxInterfaces: 1}}...)
		}
		f.InstanceTypes[name] = facts.InstanceType{
			Architecture: "x86_64", ThreadsPerCore: 2, EBSOptimized: true, NetworkCards: cards, MaxEFAInterfaces: len(cards),
			Record: json.RawMessage(`{"InstanceType":"` + name + `"}`),
		}
	}
	return f
}

func compile(t testing.TB, in template.Input) template.Output {
	t.Helper()
	out, err := template.Compile(in)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func resourcesOf(file template.File) *document.Node {
	return must(document.ParseStored(file.Body)).Get("Resources")
}

// ofType returns a template's resources of one type, in the order of their ids.
func ofType(file template.File, resourceType string) []document.Field {
	return slices.DeleteFunc(resourcesOf(file).Fields, func(resource document.Field) bool {
		return resource.Value.Get("Type").Scalar() != resourceType
	})
}

// joined returns the text of a string, or of a concatenation with a question mark for each reference.
func joined(value *document.Node) string {
	if inner := value.Get("Fn::Base64"); inner != nil {
		return joined(inner)
	}
	if value.Kind == document.String {
		return value.Text
	}
	parts := at(value, "Fn::Join.1")
	if parts == nil {
		return "?"
	}
	var text strings.Builder
	for _, part := range parts.Items {
		text.WriteString(joined(part))
	}
	return text.String()
}

// headFile returns a JSON file that cfn-init writes on the head node.
func headFile(t *testing.T, out template.Output, path string) *document.Node {
	t.Helper()
	for _, section := range resourcesOf(out.Root).Get("HeadNodeLaunchTemplate", "Metadata", "AWS::CloudFormation::Init").Fields {
		if content := section.Value.Get("files", path, "content"); content != nil {
			return must(document.ParseJSON([]byte(joined(content))))
		}
	}
	t.Fatalf("the head node gets no %s", path)
	return nil
}

func wantValue(t *testing.T, what string, got *document.Node, want string) {
	t.Helper()
	if !got.Equal(parse(want)) {
		t.Errorf("%s = %s, want %s", what, got.CompactJSON(), want)
	}
}
