package upgrade

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"clusterform/internal/config"
	"clusterform/internal/document"
)

// maxSecurityGroups is the default quota for one network interface.
const maxSecurityGroups = 5

// storage is an entry of SharedStorage, with what the old stack made for it.
type storage struct {
	entry, settings *document.Node
	name, kind      string
	// logicalIDs is empty unless the storage is managed.
	logicalIDs []string
}

func (s storage) path() string { return "SharedStorage[" + s.name + "]" }

func (s storage) settingsKey() string { return s.kind + "Settings" }

func (p *planner) shareStorage() {
	list := p.Config.Get("SharedStorage")
	if list == nil {
		return
	}
	var kept []*document.Node
	for _, entry := range list.Items {
		s := p.find(entry)
		p.requireRetain(s)
		switch {
		case s.kind == config.EBS && s.settings.Get("Raid") != nil:
			p.decide(s.path(), "A cluster cannot attach an existing RAID array, so the new one gets an empty one. Copy the data over; "+
				"the old volumes are retained.")
		case s.kind == config.EBS:
			p.postponeVolume(s)
			continue
		case len(s.logicalIDs) > 0:
			p.referToFileSystem(s)
		}
		kept = append(kept, entry)
	}
	if list.Items = kept; len(kept) == 0 {
		p.Config.Delete("SharedStorage")
	}
}

// find goes by the Name tag, which managed storage has in every release.
func (p *planner) find(entry *document.Node) storage {
	s := storage{entry: entry, name: entry.Get("Name").Scalar(), kind: entry.Get("StorageType").Scalar()}
	s.settings = entry.Get(s.settingsKey())
	wanted := map[string]string{config.EBS: "AWS::EC2::Volume", config.EFS: "AWS::EFS::FileSystem", config.FSxLustre: "AWS::FSx::FileSystem"}[s.kind]
	named := func(tag *document.Node) bool {
		return tag.Get("Key").Scalar() == "Name" && tag.Get("Value").Scalar() == s.name
	}
	for _, resource := range fields(p.old.Template.Get("Resources")) {
		properties := resource.Value.Get("Properties")
		if resource.Value.Get("Type").Scalar() == wanted &&
			slices.ContainsFunc(cmp.Or(properties.Get("FileSystemTags"), properties.Get("Tags")).Elements(), named) {
			s.logicalIDs = append(s.logicalIDs, resource.Key)
		}
	}
	return s
}

func (p *planner) requireRetain(s storage) {
	erased := func(logicalID string) bool {
		return p.old.Template.Get("Resources", logicalID, "DeletionPolicy").Scalar() != config.Retain
	}
	if slices.ContainsFunc(s.logicalIDs, erased) {
		p.Retain = append(p.Retain, s.path()+"."+s.settingsKey()+".DeletionPolicy")
	}
}

// referToFileSystem keeps only the settings that say how to mount.
func (p *planner) referToFileSystem(s storage) {
	id := p.old.PhysicalIDs[s.logicalIDs[0]]
	settings := document.NewMap(document.Field{Key: "FileSystemId", Value: document.NewString(id)})
	for _, key := range []string{"EncryptionInTransit", "IamAuthorization"} {
		if value := s.settings.Get(key); value != nil {
			settings.Set(key, value)
		}
	}
	s.entry.Set(s.settingsKey(), settings)
	if group := p.old.PhysicalIDs[s.logicalIDs[0]+"SecurityGroup"]; group != "" {
		p.groups = append(p.groups, group)
	} else {
		p.decide(s.path(), "%s has no security group of its own. Open those that it uses to the new cluster's nodes.", id)
	}
	for _, link := range s.settings.Get("DataRepositoryAssociations").Elements() {
		directory, bucket := link.Get("FileSystemPath").Scalar(), link.Get("DataRepositoryPath").Scalar()
		p.decide(s.path()+".FsxLustreSettings.DataRepositoryAssociations["+link.Get("Name").Scalar()+"]",
			"The link from %s to %s is deleted with the old cluster, despite Retain. First export what has changed, and load the files "+
				"that are only in S3, or wait with them until the link is back.", directory, bucket)
		p.afterwards = append(p.afterwards, fmt.Sprintf("Link %s to S3 again:\n%s", s.name, linkCommand(id, link)))
	}
}

// postponeVolume leaves a volume out, since the new cluster could not be built while the old head node has it.
func (p *planner) postponeVolume(s storage) {
	id, directory := s.settings.Get("VolumeId").Scalar(), s.entry.Get("MountDir").Scalar()
	if len(s.logicalIDs) > 0 {
		id = p.old.PhysicalIDs[s.logicalIDs[0]]
	}
	const reason = "Volume %s attaches to one head node at a time, so the new config leaves %s out. "
	if isHome(s.entry) {
		p.decide(s.path(), reason+"No update can add /home later. Put it back with the SnapshotId of a fresh snapshot, "+
			"or with VolumeId: %[1]s and delete the old cluster before you build the new one.", id, directory)
		return
	}
	p.decide(s.path(), reason+"A last step adds it. To have a copy from the start, put it back with the SnapshotId of a fresh snapshot.", id, directory)
	s.entry.Set("EbsSettings", document.NewMap(document.Field{Key: "VolumeId", Value: document.NewString(id)}))
	p.afterwards = append(p.afterwards, fmt.Sprintf("Add this to the SharedStorage of %s, and deploy with its fleet and login nodes stopped:\n%s",
		p.Name, s.entry.CompactJSON()))
}

func isHome(entry *document.Node) bool {
	return path.Join("/", entry.Get("MountDir").Scalar()) == "/home"
}

func (p *planner) reviewHome() {
	if slices.ContainsFunc(p.Config.Get("SharedStorage").Elements(), isHome) {
		return
	}
	place := "the head node's root volume"
	if p.Config.Get("HeadNode", "SharedStorageType").Scalar() == config.EFS {
		place = "the cluster's internal EFS file system"
	}
	p.decide("", "/home is on %s, which is deleted with the old cluster. Copy what people need, or move it to shared storage.", place)
}

// joinStorageGroups puts every node in the file systems' security groups. Each lets its own members in, by a rule that
// is retained with it, whereas the rules that name the old cluster's groups go with that cluster.
func (p *planner) joinStorageGroups() {
	if len(p.groups) == 0 {
		return
	}
	for _, n := range p.nodes() {
		networking := n.Get("Networking")
		if networking == nil {
			continue
		}
		groups := networking.Get("AdditionalSecurityGroups").Elements()
		for _, id := range p.groups {
			groups = append(groups, document.NewString(id))
		}
		networking.Set("AdditionalSecurityGroups", document.NewList(groups...))
		if count := len(groups) + max(len(networking.Get("SecurityGroups").Elements()), 1); count > maxSecurityGroups {
			p.decide(n.path+".Networking", "With those of the file systems these nodes have %d security groups, and the default quota is %d. "+
				"Raise it, or let one group into all the file systems' groups.", count, maxSecurityGroups)
		}
	}
	if len(p.Config.Get("LoginNodes", "Pools").Elements()) > 0 {
		p.decide("LoginNodes", "The file systems' security groups let their members reach one another on every port, login nodes included. "+
			"To keep those to the usual ports, give them a group of your own and open the file systems' groups to it.")
	}
}
