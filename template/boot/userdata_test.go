package boot_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"clusterform/internal/release"
	"clusterform/template/cfn"
)

// awkwardOptions has ExtraChefAttributes over several lines, with awkward under the key note.
func awkwardOptions() options {
	extra, _ := json.MarshalIndent(map[string]string{"note": awkward}, "", "\t")
	return options{region: "us-east-1", proxy: awkward, cookbook: awkward, extra: string(extra)}
}

func TestUsersTextCannotLeaveItsPlace(t *testing.T) {
	plain := options{region: "us-east-1", proxy: "p", cookbook: "c"}.nodes(t)
	for kind, node := range awkwardOptions().nodes(t) {
		if got, want := strings.Count(node.UserData, "\n"), strings.Count(plain[kind].UserData, "\n"); got != want {
			t.Errorf("%s: user data has %d lines, want %d", kind, got, want)
		}
		if strings.ContainsFunc(node.UserData, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' }) {
			t.Errorf("%s: user data is not printable ASCII", kind)
		}
		if all, _ := json.Marshal(node); bytes.Contains(all, []byte("{{resolve:")) {
			t.Errorf("%s: CloudFormation would find a dynamic reference", kind)
		}
	}
}

func TestComputeNodesCarryTheirAttributesAsPlainText(t *testing.T) {
	files := map[string]string{}
	for _, file := range parse(t, awkwardOptions().nodes(t)["compute"]).Files {
		files[file.Path] = file.Content
	}
	if got, want := files["/tmp/dna.json"], `{"cluster":{"stack_arn":"<Stack?a&b>","timeout":900}}`+"\n"; got != want {
		t.Errorf("dna.json = %q, want %q", got, want)
	}
	var extra struct{ Note string }
	if decode(t, []byte(files["/tmp/extra.json"]), &extra); extra.Note != awkward {
		t.Errorf("extra.json holds %q", extra.Note)
	}
}

func TestUserDataLeavesRoomForAttributes(t *testing.T) {
	for kind, node := range everyOption().nodes(t) {
		if size := len(node.UserData); size > 7<<10 {
			t.Errorf("%s: %d bytes", kind, size)
		}
	}
}

func TestOversizedUserDataIsRefused(t *testing.T) {
	large := options{extra: `{"note": "` + strings.Repeat("x", 12<<10) + `"}`}
	if _, err := large.computeNode().UserData(); err == nil || !strings.Contains(err.Error(), "ExtraChefAttributes") {
		t.Errorf("compute: error = %v", err)
	}
	if _, err := large.headNode().UserData(); err != nil {
		t.Errorf("the head node gets its attributes as metadata, yet: %v", err)
	}
}

func TestUpdatesLeaveTheHeadNodesUserDataAlone(t *testing.T) {
	before, after := everyOption().headNode(), everyOption().headNode()
	after.DNA, after.LaunchTemplates, after.WaitHandle = cfn.Map{"new": 1}, cfn.Map{"new": 1}, cfn.Ref("NewHandle")
	after.Config.DevSettings.Timeouts.ComputeNodeBootstrapTimeout++
	after.Config.DevSettings.ComputeStartupTimeMetricEnabled = false
	if deploy(t, before.UserData, nil).UserData != deploy(t, after.UserData, nil).UserData {
		t.Error("the user data changed, which would replace the head node")
	}
}

func TestTheHeadNodeFindsDNAInTheLaunchTemplates(t *testing.T) {
	for _, r := range release.All() {
		nodes := everyOption().in(r).nodes(t)
		for kind, want := range map[string]bool{"compute": true, "login": r.LoginBoot == release.LoginUserData} {
			first := parse(t, nodes[kind]).Files[0]
			if got := first.Path == r.BootDirectory+"/dna.json" && json.Valid([]byte(first.Content)); got != want {
				t.Errorf("%s of %s writes %s first", kind, r, first.Path)
			}
			if want && nodes[kind].Init.Sections != nil {
				t.Errorf("%s of %s has metadata for cfn-init too", kind, r)
			}
		}
	}
}

func BenchmarkComputeUserData(b *testing.B) {
	node := everyOption().computeNode()
	for b.Loop() {
		if _, err := node.UserData(); err != nil {
			b.Fatal(err)
		}
	}
}
