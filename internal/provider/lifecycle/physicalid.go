package lifecycle

import (
	"strings"

	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/tags"
)

// A resource's physical id is its cluster's stack id. A Create that fails without one of its own gives instead:
const (
	// nothingPrefix and its token, if it has certainly made nothing;
	nothingPrefix = "clusterform:nothing:"
	// requestPrefix and an tags.Identity that ends in its token, if it may have created or adopted a cluster.
	requestPrefix = "clusterform:request:"
)

type idKind int

const (
	// invented is an id that Clusterform did not issue.
	invented idKind = iota
	madeNothing
	ofRequest
	ofStack
)

type physicalID struct {
	kind         idKind
	region, name string
	// token is the failed Create's, for ofRequest.
	token string
}

func parsePhysicalID(text string) physicalID {
	if id, ok := stack.ParseID(text); ok {
		return physicalID{kind: ofStack, region: id.Region, name: id.Name}
	}
	if strings.HasPrefix(text, nothingPrefix) {
		return physicalID{kind: madeNothing}
	}
	if identity, ok := strings.CutPrefix(text, requestPrefix); ok && strings.Count(identity, "/") == 2 {
		region, name := tags.Identity(identity).Place()
		return physicalID{kind: ofRequest, region: region, name: name, token: identity[strings.LastIndexByte(identity, '/')+1:]}
	}
	return physicalID{kind: invented}
}

// failedID is the id that goes with FAILED. It never names a stack that the Delete after it must leave alone.
func (o *Operation) failedID() string {
	target := o.record.Target
	switch {
	case target.New && target.StackID != "" && !o.discards():
		return target.StackID
	case o.event.PhysicalResourceID != "":
		return o.event.PhysicalResourceID
	case target.Identity != "":
		region, name := target.Identity.Place()
		return requestPrefix + string(tags.NewIdentity(region, name, o.token))
	case o.unread() || !o.loaded:
		// Nobody knows how far the request had come. With an id that is not ours, Delete goes by name and tags.
		return o.token
	default:
		return nothingPrefix + o.token
	}
}

// discards reports whether the request deletes its own new stack if that fails. An Update does: what CloudFormation
// sends after FAILED with a new id is not documented, so it answers with the old one.
func (o *Operation) discards() bool {
	return o.record.Target.New && o.event.PhysicalResourceID != "" && o.props.RollbackOnFailure
}
