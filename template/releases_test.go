package template_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"clusterform/internal/document"
	"clusterform/internal/release"
	"clusterform/template"
)

func inputAt(version string, settings *document.Node) template.Input {
	return inputFor(must(release.Find(version)), settings)
}

func firstLaunchData(out template.Output) *document.Node {
	return at(ofType(out.Nested[0], "AWS::EC2::LaunchTemplate")[0].Value, "Properties.LaunchTemplateData")
}

func TestEFALayouts(t *testing.T) {
	roomy := []template.NetworkCard{{Index: 0, MaxInterfaces: 4}, {Index: 1, MaxInterfaces: 4}}
	for name, test := range map[string]struct {
		version, devSettings string
		cards                []template.NetworkCard
		efaInterfaces        int
		want                 string
	}{
		"combined":               {"3.14.2", "{}", roomy, 2, "0/0:efa 1/1:efa"},
		"efa-only":               {"3.15.0", "{}", roomy, 2, "0/0: 0/1:efa-only 1/1:efa-only"},
		"one card":               {"3.16.1", "{}", roomy[:1], 1, "0/0: 0/1:efa-only"},
		"cards out of order":     {"3.16.1", "{}", []template.NetworkCard{roomy[1], roomy[0]}, 2, "0/0: 0/1:efa-only 1/1:efa-only"},
		"no EFA on the first":    {"3.16.1", "{}", roomy, 1, "0/0: 1/1:efa-only"},
		"one interface per card": {"3.16.1", "{}", []template.NetworkCard{{Index: 0, MaxInterfaces: 1}, {Index: 1, MaxInterfaces: 1}}, 2, "0/0:efa 1/0:efa-only"},
		"the older layout":       {"3.16.1", "{EfaInterfaceType: efa}", roomy, 2, "0/0:efa 1/1:efa"},
	} {
		in := inputAt(test.version, load("plain", edits{firstQueue + "ComputeResources.0.Efa": "{Enabled: true}", "DevSettings": test.devSettings}))
		in.Facts.InstanceTypes["m6i.4xlarge"] = template.InstanceType{NetworkCards: test.cards, MaxEFAInterfaces: test.efaInterfaces}
		var interfaces []string
		for _, each := range firstLaunchData(compile(t, in)).Get("NetworkInterfaces").Items {
			interfaces = append(interfaces, each.Get("NetworkCardIndex").Text+"/"+each.Get("DeviceIndex").Text+":"+each.Get("InterfaceType").Scalar())
		}
		if got := strings.Join(interfaces, " "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestLaunchTemplateOverridesReplaceListsAndMergeMaps(t *testing.T) {
	in := inputAt("3.15.0", load("plain", edits{firstQueue + "ComputeResources.0.LaunchTemplateOverrides": "{LaunchTemplateId: lt-1, Version: 2}"}))
	in.Facts.LaunchTemplates = nil
	if _, err := template.Compile(in); err == nil || !strings.Contains(err.Error(), "version 2 of launch template lt-1") {
		t.Errorf("without its data: got %v", err)
	}
	in.Facts.LaunchTemplates = map[template.LaunchTemplateVersion]json.RawMessage{
		{ID: "lt-1", Version: 2}: json.RawMessage(`{"NetworkInterfaces": [{"DeviceIndex": 3}], "MetadataOptions": {"HttpEndpoint": "enabled"}}`),
	}
	data := firstLaunchData(compile(t, in))
	wantValue(t, "the interfaces", data.Get("NetworkInterfaces"), "[{DeviceIndex: 3}]")
	wantValue(t, "the metadata service", data.Get("MetadataOptions"), "{HttpEndpoint: enabled, HttpTokens: required}")
}

func TestOtherTagsKeepTheHeadNodeWhereTheReleaseAllowsThem(t *testing.T) {
	for version, want := range map[string][]template.Replacement{"3.14.2": {{Path: "Tags"}}, "3.15.0": nil, "3.16.1": nil} {
		deployed, in := inputAt(version, load("rich")), inputAt(version, load("rich", edits{"Tags": "[{Key: team, Value: ocean}]"}))
		in.Deployed = compile(t, deployed).Root.Body
		if got := must(template.Replacements(deployed.Config, in)); !slices.Equal(got, want) {
			t.Errorf("%s: got the replacements %v, want %v", version, got, want)
		}
		const launchData = "Resources.HeadNodeLaunchTemplate.Properties"
		out := compile(t, in)
		updated := parse(string(out.Root.Body))
		wantValue(t, version+"'s launch data", at(updated, launchData), string(at(parse(string(in.Deployed)), launchData).CompactJSON()))
		if tags := string(at(updated, "Resources.HeadNode.Properties.Tags").CompactJSON()); !strings.Contains(tags, "ocean") || out.Tags["team"] != "ocean" {
			t.Errorf("%s: the head node has the tags %s, and the stack %v", version, tags, out.Tags)
		}
	}
}

func TestAStorageGroupNamesASharedGroupOnce(t *testing.T) {
	shared := load("plain", edits{
		"HeadNode.Networking.SecurityGroups": "[sg-000000aa]", firstQueue + "Networking.SecurityGroups": "[sg-000000aa, sg-000000bb]",
		"SharedStorage": "[{Name: a, MountDir: /a, StorageType: Efs}]",
	})
	for version, want := range map[string]string{
		"3.14.2": "ComputeIngress0 ComputeIngress1 HeadIngress0 StorageIngress0", "3.15.0": "ComputeIngress1 HeadIngress0 StorageIngress0",
	} {
		var rules []string
		for _, rule := range ofType(compile(t, inputAt(version, shared)).Root, "AWS::EC2::SecurityGroupIngress") {
			_, name, _ := strings.Cut(rule.Key, "SecurityGroup")
			rules = append(rules, name)
		}
		if got := strings.Join(rules, " "); got != want {
			t.Errorf("%s: got %s, want %s", version, got, want)
		}
	}
}

func TestTheHeartbeatAlarmNeedsItsReleaseAndLogs(t *testing.T) {
	for _, test := range []struct {
		version, monitoring string
		want                bool
	}{
		{"3.14.2", "{}", false},
		{"3.15.0", "{Dashboards: {CloudWatch: {Enabled: false}}}", true},
		{"3.16.1", "{Logs: {CloudWatch: {Enabled: false}}}", false},
		{"3.16.1", "{Alarms: {Enabled: false}}", false},
	} {
		out := compile(t, inputAt(test.version, load("plain", edits{"Monitoring": test.monitoring})))
		filter, mentioned := resourcesOf(out.Root).Get("ClustermgtdHeartbeatFilter"), strings.Contains(string(out.Root.Body), "ClustermgtdHeartbeat")
		if (filter != nil) != test.want || mentioned != test.want {
			t.Errorf("%s with %s: a filter: %t, any mention: %t", test.version, test.monitoring, filter != nil, mentioned)
		}
	}
}

func TestTheConfigDigestIsInTheRootTemplate(t *testing.T) {
	in := input(load("plain"))
	in.ConfigDigest = "0a1b"
	wantValue(t, "the digest", at(parse(string(compile(t, in).Root.Body)), "Metadata.Clusterform"), "{ConfigSha256: 0a1b}")
}
