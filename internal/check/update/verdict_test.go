package update

import "testing"

func TestJudge(t *testing.T) {
	changes := []Change{
		{Path: "safe"}, {Path: "fleet", Needs: StoppedFleet}, {Path: "both", Needs: StoppedFleet | StoppedLoginNodes},
		{Path: "storage", Needs: StorageDeletion, Storage: "data"}, {Path: "head", Needs: Unsupported | NewHeadNode},
	}
	for name, test := range map[string]struct {
		changes   []Change
		allowed   Allowance
		blocked   string
		stopFleet bool
	}{
		"a running fleet blocks":         {changes[:2], Allowance{}, "fleet: StoppedFleet", false},
		"a stopped fleet is left alone":  {changes[:2], Allowance{FleetStopped: true, StopFleet: true}, "", false},
		"the fleet is stopped if needed": {changes[:2], Allowance{StopFleet: true}, "", true},
		"and only then":                  {changes[:1], Allowance{StopFleet: true}, "", false},
		"never for a refused update":     {changes[:3], Allowance{StopFleet: true}, "both: StoppedLoginNodes", false},
		"force has limits":               {changes, Allowance{Force: true}, "storage: StorageDeletion; head: NewHeadNode", false},
		"nor what AWS rejects":           {[]Change{{Path: "size", Needs: Unsupported, Impossible: true}}, Allowance{Force: true}, "size: Unsupported", false},
		"storage may be deleted":         {changes[3:4], Allowance{DeleteStorage: true}, "", false},
		"added storage may go":           {changes[3:4], Allowance{Added: Additions{Storage: []string{"data"}}}, "", false},
		"other storage may not":          {changes[3:4], Allowance{Added: Additions{Storage: []string{"new"}}}, "storage: StorageDeletion", false},
	} {
		verdict := Judge(test.changes, test.allowed)
		if got := verdicts(verdict.Blocked); got != test.blocked || verdict.StopFleet != test.stopFleet {
			t.Errorf("%s: blocked %q, stops the fleet: %v", name, got, verdict.StopFleet)
		}
	}
}

func TestJudgeRollback(t *testing.T) {
	pools := func(counts ...string) parts {
		text := ""
		for i, count := range counts {
			text += "{Name: p" + string(rune('a'+i)) + ", InstanceType: t3.large, Count: " + count + ", Networking: {SubnetIds: [subnet-11111111]}},"
		}
		return parts{top: "LoginNodes: {Pools: [" + text + "]}"}
	}
	drained := parts{settings: "QueueUpdateStrategy: DRAIN"}
	withStorage := storage("Name: data, MountDir: /data, StorageType: Efs")
	withStorage.settings = drained.settings
	for name, test := range map[string]struct {
		from, to parts
		allowed  Allowance
		unmet    Need
	}{
		"a higher MaxCount":       {parts{}, parts{resource: "MaxCount: 20"}, Allowance{}, StoppedFleet},
		"with no need for a stop": {parts{}, parts{resource: "MaxCount: 20"}, Allowance{StopFleet: true}, StoppedFleet},
		"a stop that is repeated": {parts{}, parts{resource: "SpotPrice: 1"}, Allowance{StopFleet: true}, 0},
		"with no need for force":  {parts{}, parts{resource: "MaxCount: 20"}, Allowance{Force: true}, StoppedFleet},
		"force that is repeated":  {parts{}, parts{resource: "SpotPrice: 1"}, Allowance{Force: true}, 0},
		"new storage":             {drained, withStorage, Allowance{}, 0},
		"the first pool":          {parts{}, pools("1"), Allowance{}, 0},
		"a second pool":           {pools("1"), pools("1", "2"), Allowance{}, 0},
	} {
		verdict := JudgeRollback(decode(t, test.from.config(t)), decode(t, test.to.config(t)), test.allowed)
		if verdict.Unmet() != test.unmet {
			t.Errorf("%s: the rollback is blocked by %s", name, verdicts(verdict.Blocked))
		}
	}
}
