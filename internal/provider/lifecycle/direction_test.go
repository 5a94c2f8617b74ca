package lifecycle

import (
	"strings"
	"testing"
	"time"

	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/provider/records"
)

// first and second are the tokens of two requests.
var first, second = "clusterform-" + strings.Repeat("1", 32), "clusterform-" + strings.Repeat("2", 32)

func TestDecideDirection(t *testing.T) {
	type answer struct {
		direction
		reach records.Reach
	}
	// The request goes from properties B to A, while the parent rolls back an operation that began at noon.
	request := func(held string, update records.Update, change func(*directionFacts)) directionFacts {
		f := directionFacts{
			token: second, physicalID: "id", from: "B", to: "A", rollingBack: true, began: noon, turned: noon.Add(time.Minute),
			resource: records.Resource{Properties: held, Update: update},
		}
		if change != nil {
			change(&f)
		}
		return f
	}
	update := func(from, to string, at time.Duration) records.Update {
		return records.Update{Request: first, From: from, To: to, Time: noon.Add(at), Reach: records.Stack, PhysicalID: "id"}
	}
	none, undone, renamed := records.Update{}, update("B", "A", 0), update("A", "B", -time.Hour)
	undone.Undone, renamed.Reach = true, records.Replacement
	checkTable(t, func(f directionFacts) answer {
		way, undone := decideDirection(f)
		if way != backward {
			return answer{direction: way}
		}
		return answer{way, undone.Reach}
	}, []row[directionFacts, answer]{
		{"parent updating", request("B", update("A", "B", 0), func(f *directionFacts) { f.rollingBack = false }), answer{direction: forward}},
		{"undoes a success", request("B", update("A", "B", 0), nil), answer{backward, records.Stack}},
		{"undoes one in flight", request("A", update("A", "B", 0), nil), answer{backward, records.Stack}},
		{"undoes several", request("B", update("C", "B", 0), nil), answer{backward, records.Stack}},
		{"undoes a refusal", request("A", update("C", "A", -time.Hour), nil), answer{backward, records.Nothing}},
		{"after a rename that a Delete undid", request("B", renamed, nil), answer{backward, records.Nothing}},
		{"undoes what is not known", request("C", none, nil), answer{backward, records.Stack}},
		{"its own retry", request("B", update("B", "A", 0), func(f *directionFacts) { f.token = first + "-2" }), answer{direction: forward}},
		{"late, and the reverse of an older update", request("B", update("A", "B", -time.Hour), nil), answer{direction: forward}},
		{"signed before the turn", request("B", none, func(f *directionFacts) { f.signed = noon }), answer{direction: overtaken}},
		{"after its own rollback", request("B", undone, nil), answer{direction: overtaken}},
		{"an earlier build's refusal", request("", none, nil), answer{backward, records.Nothing}},
		{"records lost", request("", none, func(f *directionFacts) {
			f.current.stack = &stack.Stack{Updated: noon.Add(time.Second)}
		}), answer{backward, records.Stack}},
		{"an earlier build's update", request("", none, func(f *directionFacts) {
			f.current.cluster.LastUpdate = records.Update{Request: first, Time: noon}
		}), answer{backward, records.Stack}},
		{"an earlier build's rename", request("", none, func(f *directionFacts) {
			f.current = subject{stack: &stack.Stack{Created: noon}, cluster: records.Cluster{Replaces: "former"}}
		}), answer{backward, records.Replacement}},
	})
}

func TestOwnership(t *testing.T) {
	self, other := tags.Owner{Parent: "p", Resource: "Self"}, tags.Owner{Parent: "p", Resource: "Other"}
	made := func(by tags.Owner, token string, cluster records.Cluster) subject {
		return subject{stack: &stack.Stack{Tags: by.Tags(nil, token)}, cluster: cluster}
	}
	checkTable(t, func(s subject) ownership { return ownershipOf(s, self, second+"-2", owned) }, []row[subject, ownership]{
		{"by an earlier request", made(self, first, records.Cluster{}), owned},
		{"by this attempt", made(self, second+"-2", records.Cluster{}), created},
		{"by an earlier attempt", made(self, second, records.Cluster{}), retried},
		{"by another resource", made(other, first, records.Cluster{}), foreign},
		{"released", made(self, first, records.Cluster{Owner: self, Released: true}), foreign},
		{"adopted by another", made(self, first, records.Cluster{Owner: other}), foreign},
		{"adopted earlier", made(other, first, records.Cluster{Owner: self, AdoptedBy: first}), owned},
		{"adopted by this request", made(other, first, records.Cluster{Owner: self, AdoptedBy: second}), adopted},
	})
	tagged := made(other, first, records.Cluster{})
	checkTable(t, func(shared records.Shared) tags.Owner { return tagged.otherOwner(self, shared) }, []row[records.Shared, tags.Owner]{
		{"tags alone", records.Shared{}, other},
		{"released through another provider", records.Shared{Owner: other, Released: true}, tags.Owner{}},
		{"adopted through another provider", records.Shared{Owner: tags.Owner{Parent: "q"}}, tags.Owner{Parent: "q"}},
	})
}
