package main

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"clusterform/internal/document"
	"clusterform/internal/localcloud"
)

func TestValidateOfflineNeedsNothing(t *testing.T) {
	s := newShell(t)
	s.run(exitOK, "validate", "--offline", s.write("a.yaml", s.edited())).prints("Valid: 0 findings")
}

func TestValidateListsEveryMistakeWithItsPlace(t *testing.T) {
	s := newShell(t)
	s.run(exitNo, "validate", "--offline",
		s.write("typo.yaml", s.edited("MaxCount", "MaxCuont", "Size: 200", "Size: big")),
		s.write("counts.yaml", s.edited("MaxCount: 10", "MaxCount: 10\n          MinCount: 20")),
		s.write("broken.json", "{\"Image\": {},\n}"),
		s.write("list.yaml", "- a"),
	).prints(
		"typo.yaml:11:13: error: HeadNode.LocalStorage.RootVolume.Size: ",
		"typo.yaml:21:11: error: Scheduling.SlurmQueues[0].ComputeResources[0].MaxCuont: unknown key; did you mean MaxCount?",
		"counts.yaml:2", "[ComputeResourceSizeValidator]",
		"broken.json:2:1: error: invalid JSON: remove the trailing comma",
		"list.yaml:1:1: error: expected a map",
		"Invalid: 5 findings",
	)
}

func TestValidateAsJSON(t *testing.T) {
	s := newShell(t)
	s.stdin = s.edited("Os:", "OS:")
	var result struct {
		Valid    bool
		Findings []struct {
			File, Level, Path, Validator string
			Line, Column                 int
		}
	}
	s.run(exitNo, "validate", "--offline", "--output", "json", "-").decode(&result)
	if got := result.Findings; result.Valid || len(got) != 1 || got[0].File != "<stdin>" || got[0].Line != 2 || got[0].Column != 3 ||
		got[0].Level != "ERROR" || got[0].Path != "Image.OS" || got[0].Validator != "Schema" {
		t.Errorf("got %+v", result)
	}
}

func TestValidateFollowsTheLevelAndTheSuppressions(t *testing.T) {
	s := newShell(t)
	s.stdin = s.edited("  Ssh:\n    KeyName: admin\n", "")
	s.run(exitOK, "validate", "--offline", "-").prints("warning", "KeyPairValidator")
	s.run(exitNo, "validate", "--offline", "--validation-failure-level", "warning", "-")
	s.run(exitOK, "validate", "--offline", "--validation-failure-level", "WARNING", "--suppress-validators", "type:KeyPairValidator", "-")
	s.run(exitOK, "validate", "--offline", "--suppress-validators", "type:KeyPair", "-").warns("did you mean KeyPairValidator?")
}

func TestValidateAsksTheAccount(t *testing.T) {
	s := newShell(t).withCloud()
	s.run(exitOK, "validate", s.write("a.yaml", s.edited()))
	s.run(exitNo, "validate", s.write("b.yaml", s.edited("[subnet-0a1b2c3d4e5f6000a]", "[subnet-ffffffff]"))).
		prints("b.yaml:17:", "subnet-ffffffff")
	s.wantNoChange()
}

func TestWhatOnlyTheCompilerRefusesIsAFinding(t *testing.T) {
	s := newShell(t).withCloud()
	old := s.write("old.yaml", s.edited())
	s.stdin = s.edited() + "DevSettings:\n  ClusterTemplate: s3://templates/own.json\n"
	const want = "<stdin>:23:20: error: DevSettings.ClusterTemplate: "
	s.run(exitNo, "validate", "--offline", "-").prints(want, "[Compiler]")
	s.run(exitNo, "validate", "--suppress-validators", "ALL", "-").prints(want)
	s.run(exitNo, "plan", old, "-").prints(want)
	s.run(exitNo, "render", "-").warns(want)
}

func TestWhatTheAccountLacksIsAFindingWithoutValidatorsToo(t *testing.T) {
	s := newShell(t).withCloud()
	s.deploy(s.edited(), nil)
	s.stdin = s.edited("[subnet-0a1b2c3d4e5f6000a]", "[subnet-ffffffff]")
	want := []string{"<stdin>:17:", "subnet-ffffffff does not exist", "[Account]"}
	s.run(exitNo, "validate", "--suppress-validators", "ALL", "-").prints(want...)
	s.run(exitNo, "plan", "--cluster", "hpc", "--suppress-validators", "ALL", "-").warns(want...)
	s.run(exitNo, "render", "-").warns(want...)
	s.run(exitOK, "validate", "--offline", "-")
}

func TestValidateGivesNoVerdictWhenAWSDoesNot(t *testing.T) {
	s := newShell(t).withCloud()
	s.env = append(s.env, "AWS_MAX_ATTEMPTS=1")
	s.cloud.Before(localcloud.On("DescribeSubnets", 0, localcloud.ErrUnavailable))
	s.run(exitUnknown, "validate", s.write("a.yaml", s.edited())).omits("finding")
}

func TestTheRegionsMustAgree(t *testing.T) {
	s := newShell(t)
	s.stdin = "Region: eu-west-1\n" + s.edited()
	s.run(exitNo, "validate", "--offline", "--region", "us-east-1", "-").prints("<stdin>:1:9", "--region")
}

func TestAFileFromWindowsReadsAsTheCleanOne(t *testing.T) {
	s := newShell(t)
	saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s.edited("\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	s.run(exitOK, "plan", s.write("clean.yaml", s.edited()), s.write("windows.yaml", saved)).prints("No changes")
}

func TestAHugeFileIsRefused(t *testing.T) {
	s := newShell(t)
	s.stdin = strings.Repeat("# comment\n", document.MaxSize/2)
	s.run(exitNo, "validate", "--offline", "-").prints("1 MB")
}

func TestAFileCannotControlTheTerminal(t *testing.T) {
	s := newShell(t)
	s.stdin = s.edited() + `"\e[2J": 1`
	s.run(exitNo, "validate", "--offline", "-").prints("[2J").omits("\x1b")
}

func TestValidateNamesTheCause(t *testing.T) {
	s := newShell(t)
	for text, want := range map[string]string{
		s.edited() + "DevSettings: {InstanceTypesData: '{oops'}":                   "DevSettings.InstanceTypesData",
		"[global]\ncluster_template = default\n\n[cluster default]\nbase_os = a\n": "ParallelCluster 2 config",
		s.edited("KeyName: admin", "KeyName: {{Key}}"):                             "write ${",
		s.edited("KeyName: admin", "KeyName: !Ref Key"):                            "only in a CloudFormation template",
	} {
		s.stdin = text
		s.run(exitNo, "validate", "--offline", "-").prints(want)
	}
}

func TestReleaseChoosesTheRules(t *testing.T) {
	s := newShell(t)
	old := s.write("old.yaml", s.edited())
	s.stdin = s.edited() + "          LaunchTemplateOverrides: {LaunchTemplateId: lt-0123456789abcdef0, Version: 1}\n"
	s.run(exitNo, "validate", "--offline", "-").prints("3.15.0 added it")
	s.run(exitOK, "validate", "--offline", "--release", "3.15.0", "-")
	s.run(exitMisuse, "validate", "--offline", "--release", "3.13.0", "-").warns("3.16.1")
	s.run(exitOK, "schema", "--release", "3.15.0").prints("LaunchTemplateOverrides")
	s.run(exitOK, "schema").omits("LaunchTemplateOverrides")
	s.stdin = s.edited() + "Tags: [{Key: team, Value: physics}]\n"
	s.run(exitNo, "plan", old, "-")
	s.run(exitOK, "plan", "--release", "3.16.1", old, "-")
}
