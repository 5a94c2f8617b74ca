package validate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"clusterform/internal/config"
	"clusterform/internal/document"
)

func TestUnknownValuesCauseNoFindingAndHideFewOthers(t *testing.T) {
	const first, second = "Scheduling.SlurmQueues[0].", "Scheduling.SlurmQueues[1]."
	queue := func(name string) object {
		return object{
			"Name": name, "Networking": object{"SubnetIds": []string{"subnet-ffffffff", "subnet-ffffffff"}},
			"ComputeResources": []object{{"Name": "cpu", "InstanceType": "c5.xlarge", "MinCount": 20}},
		}
	}
	cloud, in := scenario{Config: object{"Scheduling": object{"SlurmQueues": []object{queue("a"), queue("b")}}}}.prepare(t)
	in.Unknown = []string{
		first + "ComputeResources[0].MaxCount", first + "Networking.SubnetIds[0]", first + "Networking.SubnetIds[1]", second + "Networking.SubnetIds",
	}
	want := []string{
		"ERROR ComputeResourceSizeValidator " + second + "ComputeResources[0].MinCount", "ERROR SingleInstanceTypeSubnetValidator Resource.InstanceType",
	}
	if got := brief(mustRun(t, cloud, in)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	counts, subnets := Skip{"ComputeResourceSizeValidator", in.Unknown[0]}, Skip{"SubnetsValidator", in.Unknown[1]}
	if offline := Skipped(in, false); !slices.Contains(offline, counts) || slices.Contains(offline, subnets) || !slices.Contains(Skipped(in, true), subnets) {
		t.Errorf("offline, it skipped %v", offline)
	}
}

// eachScalar visits the text, numbers and flags of a config.
func eachScalar(node *document.Node, path string, visit func(*document.Node, string)) {
	if node.Scalar() != "" {
		visit(node, path[1:])
	}
	for i, item := range node.Items {
		eachScalar(item, fmt.Sprintf("%s[%d]", path, i), visit)
	}
	for _, entry := range node.Fields {
		eachScalar(entry.Value, path+"."+entry.Key, visit)
	}
}

// otherValues returns some that might take a scalar's place.
func otherValues(node *document.Node) []string {
	switch node.Kind {
	case document.Bool:
		return []string{"true", "false"}
	case document.Number:
		return []string{"1", "2400"}
	default:
		prefix, _, _ := strings.Cut(node.Text, "-")
		return []string{"other", prefix + "-0000000c", "m5.4xlarge", "alinux2023", "ONDEMAND", "gp3", "SCRATCH_2"}
	}
}

// This holds validator.reads to what the validators do.
func TestAFindingThatAValueDecidesGoesWhenThatValueIsUnknown(t *testing.T) {
	for name, s := range scenarios(t) {
		if len(s.Offline) == 0 && (testing.Short() || len(s.Online) == 0) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cloud, in := s.prepare(t)
			account := accountIn(cloud, in.Region)
			run := func(in Input) []string {
				if len(s.Online) == 0 {
					return brief(Offline(in))
				}
				in.Suppress = slices.DeleteFunc(Names(), func(name string) bool { return strings.Contains(fmt.Sprint(s.Online), " "+name+" ") })
				for i, name := range in.Suppress {
					in.Suppress[i] = "type:" + name
				}
				findings, _ := All(t.Context(), account, in)
				return brief(findings)
			}
			source := in.Config.Source().Clone()
			eachScalar(source, "", func(node *document.Node, path string) {
				unknown, changed, given := in, in, node.Text
				unknown.Unknown = []string{path}
				kept := run(unknown)
				for _, node.Text = range otherValues(node) {
					var err error
					if changed.Config, err = config.DecodeFor(in.Config.Release, source); err != nil || len(kept) == 0 {
						continue
					}
					after := run(changed)
					if i := slices.IndexFunc(kept, func(finding string) bool { return !slices.Contains(after, finding) }); i >= 0 {
						t.Errorf("%s depends on %s: it goes with %s", kept[i], path, node.Text)
						break
					}
				}
				node.Text = given
			})
		})
	}
}
