package monitoring_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/release"
	"clusterform/template/cfn"
	"clusterform/template/monitoring"
)

const base = `
Image: {Os: rocky9}
HeadNode: {InstanceType: m5.large, Networking: {SubnetId: subnet-0a0a0a0a}}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
  - Name: batch
    Networking: {SubnetIds: [subnet-0a0a0a0a]}
    ComputeResources:
    - Name: small
      InstanceType: c5.large
`

const everything = `      HealthChecks: {Gpu: {Enabled: true}}
    CustomActions: {OnNodeStart: {Script: "s3://scripts/start.sh"}}
SharedStorage:
- {Name: a, MountDir: /raid, StorageType: Ebs, EbsSettings: {VolumeType: gp2, Raid: {Type: 0}}}
- {Name: b, MountDir: /efs, StorageType: Efs}
- {Name: c, MountDir: /lustre, StorageType: FsxLustre, FsxLustreSettings: {StorageCapacity: 1200}}
- {Name: d, MountDir: /ontap, StorageType: FsxOntap, FsxOntapSettings: {VolumeId: fsvol-0123456789abcdef0}}
- {Name: e, MountDir: /zfs, StorageType: FsxOpenZfs, FsxOpenZfsSettings: {VolumeId: fsvol-0123456789abcdef1}}
- {Name: f, MountDir: /cache, StorageType: FileCache, FileCacheSettings: {FileCacheId: fc-0123456789abcdef0}}
`

type resource struct {
	Type       string
	Properties cfn.Map
}

// compile returns the resources for base and the lines that follow it.
func compile(t *testing.T, region, more string) map[string]resource {
	t.Helper()
	node, err := document.Parse([]byte(base + more))
	if err != nil {
		t.Fatal(err)
	}
	cluster, err := config.DecodeFor(release.Default(), node)
	if err != nil {
		t.Fatal(err)
	}
	stack := cfn.New("")
	watched := monitoring.Cluster{Config: cluster, Name: "hpc", Region: region, HeadNode: &cfn.Resource{ID: "HeadNode"}}
	if cluster.Monitoring.Logs.CloudWatch.Enabled {
		watched.LogGroup = &cfn.Resource{ID: "Logs", Properties: cfn.Map{"LogGroupName": "/hpc/logs"}}
	}
	for i := range cluster.SharedStorage {
		storage := &cluster.SharedStorage[i]
		ids := []any{cfn.Ref(storage.MountDir + "0")}
		if storage.StorageType == config.EBS {
			ids = append(ids, cfn.Ref(storage.MountDir+"1"))
		}
		watched.Storage = append(watched.Storage, monitoring.Storage{Config: storage, IDs: ids, FileSystemID: "fs-parent"})
	}
	monitoring.Add(stack, watched)
	var rendered struct{ Resources map[string]resource }
	body, err := stack.Render()
	if err == nil {
		err = json.Unmarshal(body, &rendered)
	}
	if err != nil {
		t.Fatal(err)
	}
	return rendered.Resources
}

// text evaluates a value, with a reference to X as <X>.
func text(value any) string {
	function, ok := value.(cfn.Map)
	switch {
	case !ok:
		return value.(string)
	case function["Ref"] != nil:
		return "<" + function["Ref"].(string) + ">"
	case function["Fn::GetAtt"] != nil:
		return "<" + function["Fn::GetAtt"].([]any)[0].(string) + ">"
	}
	var joined strings.Builder
	for _, part := range function["Fn::Join"].([]any)[1].([]any) {
		joined.WriteString(text(part))
	}
	return joined.String()
}

func TestSwitchesChooseTheResources(t *testing.T) {
	for name, test := range map[string]struct {
		region, more                string
		alarms, filters, dashboards int
	}{
		"defaults":        {"us-east-1", "", 5, 11, 1},
		"everything":      {"us-east-1", everything, 5, 16, 1},
		"no alarms":       {"us-east-1", "Monitoring: {Alarms: {Enabled: false}}", 0, 11, 1},
		"no logs":         {"us-east-1", "Monitoring: {Logs: {CloudWatch: {Enabled: false}}}", 5, 0, 1},
		"no dashboard":    {"us-east-1", "Monitoring: {Dashboards: {CloudWatch: {Enabled: false}}}", 5, 0, 0},
		"isolated region": {"us-isob-east-1", "", 5, 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			resources := compile(t, test.region, test.more)
			count := map[string]int{}
			for _, r := range resources {
				count[r.Type]++
			}
			got := []int{
				count["AWS::CloudWatch::Alarm"] + count["AWS::CloudWatch::CompositeAlarm"],
				count["AWS::Logs::MetricFilter"], count["AWS::CloudWatch::Dashboard"],
			}
			if want := []int{test.alarms, test.filters, test.dashboards}; !slices.Equal(got, want) {
				t.Errorf("alarms, filters and dashboards: got %v, want %v", got, want)
			}
			if test.dashboards > 0 {
				checkDashboard(t, dashboardOf(resources), test.region)
			}
		})
	}
}

func TestCompositeAlarmFollowsEveryOther(t *testing.T) {
	resources := compile(t, "us-east-1", "")
	rule := text(resources[cfn.LogicalID("HeadNodeAlarm", "Resource")].Properties["AlarmRule"])
	for id, r := range resources {
		if r.Type == "AWS::CloudWatch::Alarm" && !strings.Contains(rule, `ALARM("<`+id+`>")`) {
			t.Errorf("%s is not in %s", id, rule)
		}
	}
}

func TestDashboardShowsAllThatIsWatched(t *testing.T) {
	resources := compile(t, "us-east-1", everything)
	body := dashboardOf(resources)
	wanted := []string{
		`"VolumeId","</raid0>"`, `"VolumeId","</raid1>"`, "BurstBalance", `"FileSystemId","</efs0>"`, `"FileSystemId","</lustre0>"`,
		`"FileSystemId","fs-parent","VolumeId","</ontap0>"`, `"FileSystemId","fs-parent","VolumeId","</zfs0>"`, `"FileCacheId","</cache0>"`,
		"SOURCE '/hpc/logs'", `<HeadNode>\\.(slurmctld)`, `{"label":"ScaledownIdletime","value":600}`,
	}
	for id, r := range resources {
		if metric, isFilter := strings.CutSuffix(id, "Filter"); isFilter {
			wanted = append(wanted, `"ParallelCluster","`+metric+`","ClusterName","hpc"`)
		} else if strings.HasSuffix(r.Type, "Alarm") {
			wanted = append(wanted, "<"+id+">")
		}
	}
	for _, want := range wanted {
		if !strings.Contains(body, want) {
			t.Errorf("the dashboard lacks %s", want)
		}
	}
}

func dashboardOf(resources map[string]resource) string {
	return text(resources[cfn.LogicalID("CloudwatchDashboard", "Resource")].Properties["DashboardBody"])
}

// checkDashboard applies CloudWatch's rules for a dashboard body, and sees that no widgets overlap.
func checkDashboard(t *testing.T, body, region string) {
	t.Helper()
	var dashboard struct {
		Widgets []struct {
			Type                string
			X, Y, Width, Height int
			Properties          struct {
				Region, Query, Markdown string
				Alarms                  []string
				Metrics                 [][]any
			}
		}
	}
	if err := json.Unmarshal([]byte(body), &dashboard); err != nil {
		t.Fatal(err)
	}
	covered := map[[2]int]bool{}
	for i, w := range dashboard.Widgets {
		p := w.Properties
		complete := map[string]bool{
			"text":   p.Markdown != "",
			"alarm":  len(p.Alarms) > 0,
			"log":    p.Region == region && strings.HasPrefix(p.Query, "SOURCE '"),
			"metric": p.Region == region && len(p.Metrics) > 0 && validMetrics(p.Metrics),
		}
		if !complete[w.Type] || w.Width < 1 || w.Height < 1 || w.X+w.Width > 24 {
			t.Errorf("widget %d is not valid: %+v", i, w)
		}
		for cell := range w.Width * w.Height {
			at := [2]int{w.X + cell%w.Width, w.Y + cell/w.Width}
			if covered[at] {
				t.Fatalf("widget %d overlaps another at %v", i, at)
			}
			covered[at] = true
		}
	}
}

// validMetrics wants each row to be an expression, or a namespace, a metric and pairs, then options. No id repeats.
func validMetrics(rows [][]any) bool {
	ids := map[any]int{}
	for _, row := range rows {
		options, ok := row[len(row)-1].(cfn.Map)
		if !ok || len(row)%2 == 0 || (len(row) == 1) != (options["expression"] != nil) || slices.Contains(row[:len(row)-1], "") {
			return false
		}
		ids[options["id"]]++
	}
	delete(ids, nil)
	return !slices.ContainsFunc(slices.Collect(maps.Values(ids)), func(uses int) bool { return uses > 1 })
}
