package validate

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"clusterform/internal/check/lookup"
	"clusterform/internal/clock"
	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/localcloud"
	"clusterform/internal/release"
)

type object = map[string]any

// scenario is an entry of a file in testdata: changes to a sound config and to the account, and all their findings.
type scenario struct {
	// These are merged into their part of the config. A null removes a key.
	Config, Head, Slurm, Queue, Resource, Pool, Storage, Lustre object
	// Types makes the compute resource flexible.
	Types        []string
	Name, Region string
	// Release is the default if empty. Unchosen says that no Version names it.
	Release  string
	Unchosen bool
	// Deployed makes it an update of a stack with these physical ids.
	Deployed map[string]string
	// AWS and Faults replace the answers to operations, and Missing lists what does not exist.
	AWS     map[string]object
	Faults  map[string]map[string]any
	Missing []string
	// Offline and Online hold a finding's level, validator and path, with the abbreviations of brief.
	Offline, Online []string
}

func merged(base, changes object) object {
	for key, change := range changes {
		section, isSection := base[key].(object)
		if inner, ok := change.(object); ok && isSection {
			merged(section, inner)
		} else if base[key] = change; change == nil {
			delete(base, key)
		}
	}
	return base
}

func (s scenario) cluster(t testing.TB) *config.Cluster {
	t.Helper()
	subnets := func() object { return object{"SubnetIds": []string{"subnet-0000000a"}} }
	resource := object{"Name": "cpu", "InstanceType": "c5.xlarge"}
	if s.Types != nil {
		var instances []object
		for _, name := range s.Types {
			instances = append(instances, object{"InstanceType": name})
		}
		resource = object{"Name": "cpu", "Instances": instances}
	}
	queue := merged(object{"Name": "batch", "Networking": subnets(), "ComputeResources": []object{merged(resource, s.Resource)}}, s.Queue)
	head := object{"InstanceType": "m5.xlarge", "Networking": object{"SubnetId": "subnet-0000000a"}, "Ssh": object{"KeyName": "operators"}}
	whole := object{
		"Image":      object{"Os": "alinux2023"},
		"HeadNode":   merged(head, s.Head),
		"Scheduling": object{"Scheduler": "slurm", "SlurmQueues": []object{queue}, "SlurmSettings": merged(object{}, s.Slurm)},
	}
	if s.Pool != nil {
		pool := object{"Name": "login", "InstanceType": "m5.large", "Count": 1, "Networking": subnets()}
		whole["LoginNodes"] = object{"Pools": []object{merged(pool, s.Pool)}}
	}
	if s.Lustre != nil {
		s.Storage = object{"StorageType": "FsxLustre", "FsxLustreSettings": s.Lustre}
	}
	if s.Storage != nil {
		whole["SharedStorage"] = []object{merged(object{"Name": "data", "MountDir": "/data"}, s.Storage)}
	}
	text, err := json.Marshal(merged(whole, s.Config))
	if err != nil {
		t.Fatal(err)
	}
	return decode(t, release.Nearest(cmp.Or(s.Release, release.Default().Version)), text)
}

func decode(t testing.TB, r *release.Release, text []byte) *config.Cluster {
	t.Helper()
	node, err := document.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	cluster, err := config.DecodeFor(r, node)
	if err != nil {
		t.Fatal(err)
	}
	return cluster
}

// newCloud returns an account with a versioned bucket "near" and, in another region, an unversioned one "far".
func newCloud(t testing.TB) *localcloud.Cloud {
	cloud := localcloud.New(clock.System{})
	t.Cleanup(cloud.Close)
	for _, bucket := range []localcloud.Bucket{{Name: "near"}, {Name: "far", Region: "eu-west-1", Unversioned: true}} {
		cloud.AddBucket(bucket)
		cloud.Put(bucket.Name, "script", []byte("true"))
	}
	return cloud
}

func accountIn(cloud *localcloud.Cloud, region string) *lookup.Account {
	cfg := cloud.Config()
	cfg.Region, cfg.RetryMaxAttempts = region, 1
	return lookup.New(cfg)
}

func (s scenario) prepare(t *testing.T) (*localcloud.Cloud, Input) {
	cloud := newCloud(t)
	cloud.MarkMissing(s.Missing...)
	for operation, answer := range s.AWS {
		cloud.Answer(operation, func(localcloud.Call) map[string]any { return answer })
	}
	for operation, fault := range s.Faults {
		message, _ := fault["Message"].(string)
		cloud.Before(localcloud.On(operation, 0, &localcloud.Error{Status: fault["Status"].(int), Code: fault["Code"].(string), Message: message}))
	}
	in := Input{Config: s.cluster(t), Name: s.Name, Region: s.Region, DefaultRelease: s.Unchosen}
	if in.Region == "" {
		in.Region = localcloud.Region
	}
	if s.Deployed != nil {
		in.StackID = cloud.AddStack(localcloud.StackSpec{Name: "hpc"})
	}
	for logicalID, physicalID := range s.Deployed {
		cloud.SetResource(in.StackID, logicalID, "Custom::Any", physicalID)
	}
	return cloud, in
}

// brief writes findings as the scenarios do, sorted.
func brief(findings []Finding) (lines []string) {
	abbreviate := strings.NewReplacer(
		"Scheduling.SlurmQueues[0].ComputeResources[0]", "Resource", "Scheduling.SlurmQueues[0]", "Queue", "Scheduling.SlurmSettings", "Slurm",
		"SharedStorage[0].FsxLustreSettings", "Lustre", "SharedStorage[0]", "Storage", "LoginNodes.Pools[0]", "Pool")
	for _, finding := range findings {
		lines = append(lines, strings.TrimSpace(finding.Level.String()+" "+finding.Validator+" "+abbreviate.Replace(finding.Path)))
	}
	slices.Sort(lines)
	return lines
}

// files reads those that match a pattern, by their base names.
func files(t *testing.T, pattern string) map[string][]byte {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	texts := map[string][]byte{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.Base(path)] = text
	}
	return texts
}

func scenarios(t *testing.T) map[string]scenario {
	t.Helper()
	all := map[string]scenario{}
	for name, text := range files(t, "testdata/*.yaml") {
		decoder := yaml.NewDecoder(strings.NewReader(string(text)))
		decoder.KnownFields(true)
		if err := decoder.Decode(&all); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
	}
	return all
}

func TestScenariosGiveExactlyTheirFindings(t *testing.T) {
	for name, s := range scenarios(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cloud, in := s.prepare(t)
			if got, want := brief(Offline(in)), slices.Sorted(slices.Values(s.Offline)); !slices.Equal(got, want) {
				t.Errorf("offline: got %q, want %q", got, want)
			}
			findings, err := All(t.Context(), accountIn(cloud, in.Region), in)
			if want := slices.Sorted(slices.Values(slices.Concat(s.Offline, s.Online))); err != nil || !slices.Equal(brief(findings), want) {
				t.Errorf("got %q and error %v, want %q\n%v", brief(findings), err, want, findings)
			}
			for _, finding := range findings {
				if !strings.Contains(finding.Message, ": ") || strings.Contains(finding.Message, "%!") {
					t.Errorf("%q does not read as a fault, a colon and a remedy", finding.Message)
				}
			}
		})
	}
}

func TestEveryPartOfEveryValidatorHasAScenario(t *testing.T) {
	var offline, online string
	for _, s := range scenarios(t) {
		offline += strings.Join(s.Offline, " ") + " "
		online += strings.Join(s.Online, " ") + " "
	}
	for _, v := range validators() {
		if word := " " + v.name + " "; v.offline != nil && !strings.Contains(offline, word) || v.online != nil && !strings.Contains(online, word) {
			t.Errorf("add a scenario for %s to testdata", v.name)
		}
	}
}
