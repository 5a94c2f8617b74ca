package update

import (
	"slices"
	"strings"
	"testing"

	"clusterform/internal/document"
)

func erasedNames(changes []Change) string {
	var names []string
	for _, change := range changes {
		if change.Needs.Has(StorageDeletion) && strings.Contains(change.Remedy, `"`+change.Storage+`"`) {
			names = append(names, change.Storage)
		}
	}
	return strings.Join(names, " ")
}

func entry(storageType, settings string) parts {
	return storage("Name: data, MountDir: /data, StorageType: " + storageType + ", " + storageType + "Settings: {" + settings + "}")
}

func TestWhatErasesStorage(t *testing.T) {
	const retain = "DeletionPolicy: Retain"
	for name, test := range map[string]struct {
		deployed, requested parts
		erases              bool
	}{
		"removed":                       {entry("Efs", ""), parts{}, true},
		"renamed":                       {entry("Ebs", ""), storage("Name: other, MountDir: /data, StorageType: Ebs"), true},
		"removed but retained":          {entry("FsxLustre", retain), parts{}, false},
		"removed with a snapshot":       {entry("Ebs", "DeletionPolicy: Snapshot"), parts{}, false},
		"existing one removed":          {entry("Efs", "FileSystemId: fs-11111111"), parts{}, false},
		"existing cache removed":        {entry("FileCache", "FileCacheId: fc-11111111"), parts{}, false},
		"another type":                  {entry("Efs", ""), entry("Ebs", "Encrypted: false"), true},
		"managed becomes existing":      {entry("Efs", ""), entry("Efs", "FileSystemId: fs-11111111"), true},
		"retained becomes existing":     {entry("Efs", retain), entry("Efs", "FileSystemId: fs-11111111"), false},
		"existing becomes managed":      {entry("Efs", "FileSystemId: fs-11111111"), entry("Efs", ""), false},
		"two replacing settings":        {entry("Efs", ""), entry("Efs", "Encrypted: true, PerformanceMode: maxIO"), true},
		"retained too late":             {entry("Efs", ""), entry("Efs", "Encrypted: true, "+retain), true},
		"no longer retained":            {entry("Efs", retain), entry("Efs", "Encrypted: true"), true},
		"retained throughout":           {entry("Efs", retain), entry("Efs", "Encrypted: true, "+retain), false},
		"defaults written out":          {entry("FsxLustre", ""), entry("FsxLustre", "DeploymentType: SCRATCH_2"), false},
		"volume becomes an array":       {entry("Ebs", ""), entry("Ebs", "Raid: {Type: 0}"), true},
		"array shrinks":                 {entry("Ebs", "Raid: {Type: 0, NumberOfVolumes: 3}"), entry("Ebs", "Raid: {Type: 0}"), true},
		"array with a VolumeId removed": {entry("Ebs", "Raid: {Type: 0}, VolumeId: vol-11111111"), parts{}, true},
		"array becomes its VolumeId":    {entry("Ebs", "Raid: {Type: 0}, VolumeId: vol-11111111"), entry("Ebs", "VolumeId: vol-11111111"), true},
		"volume grows":                  {entry("Ebs", "Size: 50"), entry("Ebs", "Size: 60"), false},
	} {
		t.Run(name, func(t *testing.T) {
			want := ""
			if test.erases {
				want = "data"
			}
			deployed, requested := test.deployed.config(t), test.requested.config(t)
			if got := erasedNames(compare(decode(t, deployed), decode(t, requested), nil)); got != want {
				t.Errorf("Compare erases %q, want %q", got, want)
			}
			if got := erasedNames(StorageDeletions(nil, deployed, requested)); got != want {
				t.Errorf("StorageDeletions gives %q, want %q", got, want)
			}
		})
	}
}

func TestTheDeployedTemplateSaysWhatIsManaged(t *testing.T) {
	for _, test := range []struct{ settings, resource, want string }{
		{"FileSystemId: fs-11111111", "", "data"},
		{"DeletionPolicy: Retain", "DeletionPolicy: Delete", "data"},
		{"", "DeletionPolicy: Retain", ""},
	} {
		template := parse(t, "Resources: {EFS: {Type: AWS::EFS::FileSystem, Properties: {FileSystemTags: [{Key: Name, Value: data}]}, "+test.resource+"}}")
		deployed, requested := entry("Efs", test.settings).config(t), parts{}.config(t)
		compared := Deployed{Config: decode(t, deployed), Template: template}.Compare(decode(t, requested))
		if erasedNames(compared) != test.want || erasedNames(StorageDeletions(template, deployed, requested)) != test.want {
			t.Errorf("%+v: got %s", test, verdicts(compared))
		}
	}
}

func TestAnAPIMayMoveLustreToANewQueuesSubnet(t *testing.T) {
	for _, test := range []struct{ settings, subnet, want string }{
		{"", "subnet-22222222", "data"},
		{"", "subnet-11111111", ""},
		{"DeletionPolicy: Retain", "subnet-22222222", ""},
		{"FileSystemId: fs-11111111111111111", "subnet-22222222", ""},
	} {
		deployed := entry("FsxLustre", test.settings).config(t)
		requested := deployed.Clone()
		queues := requested.Get("Scheduling", "SlurmQueues")
		queues.Items = slices.Insert(queues.Items, 1, parse(t, "{Name: new, Networking: {SubnetIds: ["+test.subnet+"]}}"))
		if got := erasedNames(StorageDeletions(nil, deployed, requested)); got != test.want {
			t.Errorf("%+v: erases %q", test, got)
		}
	}
}

func TestErasuresSurviveAnyShape(t *testing.T) {
	deployed := entry("Efs", "").config(t)
	for _, requested := range []*document.Node{
		nil, parse(t, "[]"), parse(t, "SharedStorage:"), parse(t, "SharedStorage: text"), parse(t, "SharedStorage: [1, null]"),
		parse(t, "SharedStorage: {Name: data}"),
	} {
		if got := erasedNames(StorageDeletions(nil, deployed, requested)); got != "data" {
			t.Errorf("%s erases %q", requested.CompactJSON(), got)
		}
	}
}

func TestStorageCannotShrinkUnlessItIsReplaced(t *testing.T) {
	for _, test := range []struct {
		kind, deployed, requested string
		impossible                bool
	}{
		{"Ebs", "Size: 100", "", true},
		{"FsxLustre", "StorageCapacity: 2400", "StorageCapacity: 1200", true},
		{"Ebs", "Size: 50", "Size: 100", false},
		{"Ebs", "Size: 100", "Size: 50, Encrypted: false", false},
	} {
		changes := compare(decode(t, entry(test.kind, test.deployed).config(t)), decode(t, entry(test.kind, test.requested).config(t)), nil)
		if changes[0].Impossible != test.impossible {
			t.Errorf("%+v: got %+v", test, changes[0])
		}
	}
}

func TestARemedyIsCutDownToTheNeedsAskedAbout(t *testing.T) {
	removal := compare(decode(t, entry("Efs", "").config(t)), decode(t, parts{}.config(t)), nil)[0]
	if got := removal.remedyFor(StorageDeletion); !strings.Contains(removal.Remedy, stopFleet) || strings.Contains(got, stopFleet) || !strings.Contains(got, "Retain") {
		t.Errorf("got %q of %q", got, removal.Remedy)
	}
}
