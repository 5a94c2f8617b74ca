package localcloud

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"clusterform/internal/facts"
	"clusterform/internal/localcloud/wire"
)

// Record is a DNS record set with one value.
type Record struct{ Name, Type, Value string }

func compareRecords(a, b Record) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type))
}

// AddRecord adds a record to a hosted zone. Every zone id exists.
func (c *Cloud) AddRecord(zone string, record Record) {
	defer c.enter()()
	at, _ := slices.BinarySearchFunc(c.zones[zone], record, compareRecords)
	c.zones[zone] = slices.Insert(c.zones[zone], at, record)
}

// Records returns a zone's records by name and type.
func (c *Cloud) Records(zone string) []Record {
	defer c.enter()()
	return slices.Clone(c.zones[zone])
}

var route53Service = service{
	protocol: wire.RestXML,
	routes: map[string]*regexp.Regexp{
		"GetHostedZone":            regexp.MustCompile(`^GET /[^/]+/hostedzone/(?P<Id>[^/]+)$`),
		"ListResourceRecordSets":   regexp.MustCompile(`^GET /[^/]+/hostedzone/(?P<Id>[^/]+)/rrset/?$`),
		"ChangeResourceRecordSets": regexp.MustCompile(`^POST /[^/]+/hostedzone/(?P<Id>[^/]+)/rrset/?$`),
	},
	handlers: map[string]handler{
		"GetHostedZone":            onZone((*Cloud).getHostedZone),
		"ListResourceRecordSets":   onZone((*Cloud).listRecords),
		"ChangeResourceRecordSets": onZone((*Cloud).changeRecords),
	},
	resource: func(_ *Cloud, call Call) string {
		return "arn:" + facts.Partition(call.Region) + ":route53:::hostedzone/" + call.Input.Text("Id")
	},
}

func onZone(handle func(c *Cloud, zone string, call Call) (wire.Fields, error)) handler {
	return func(c *Cloud, call Call) (wire.Fields, error) {
		zone := call.Input.Text("Id")
		if c.catalog.lacks(zone) {
			return nil, refuse("NoSuchHostedZone", "No hosted zone found with ID: %s", zone).withStatus(http.StatusNotFound)
		}
		return handle(c, zone, call)
	}
}

func (*Cloud) getHostedZone(zone string, call Call) (wire.Fields, error) {
	return wire.Fields{
		"HostedZone": wire.Fields{"Id": "/hostedzone/" + zone, "Name": "cluster.example.", "Config": wire.Fields{"PrivateZone": true}},
		"VPCs":       []wire.Fields{{"VPCId": vpcID, "VPCRegion": call.Region}},
	}, nil
}

func (c *Cloud) listRecords(zone string, call Call) (wire.Fields, error) {
	const maxItems = 300
	records := c.zones[zone]
	start, _ := slices.BinarySearchFunc(records, Record{Name: call.Input.Text("name"), Type: call.Input.Text("type")}, compareRecords)
	size := min(cmp.Or(call.Input.Number("maxitems"), maxItems), maxItems)
	part, next := page(records, start, size)
	answer := wire.Fields{"IsTruncated": next != nil, "MaxItems": size, "ResourceRecordSets": each(part, func(r Record) wire.Fields {
		return wire.Fields{"Name": r.Name, "Type": r.Type, "TTL": 120, "ResourceRecords": []wire.Fields{{"Value": r.Value}}}
	})}
	if next != nil {
		answer["NextRecordName"], answer["NextRecordType"] = records[start+size].Name, records[start+size].Type
	}
	return answer, nil
}

// changeRecords applies a batch whole or not at all.
func (c *Cloud) changeRecords(zone string, call Call) (wire.Fields, error) {
	const maxChanges = 1000
	changes := call.Input.Child("ChangeBatch", "Changes").Children("Change")
	if len(changes) == 0 || len(changes) > maxChanges {
		return nil, refuse("InvalidInput", "A batch has 1 to %d changes", maxChanges)
	}
	records := slices.Clone(c.zones[zone])
	for _, change := range changes {
		set := change.Child("ResourceRecordSet")
		record := Record{set.Text("Name"), set.Text("Type"), set.Child("ResourceRecords", "ResourceRecord").Text("Value")}
		at, found := slices.BinarySearchFunc(records, record, compareRecords)
		switch action := change.Text("Action"); {
		case action == "DELETE" && found && records[at] == record && record.Type != "SOA":
			records = slices.Delete(records, at, at+1)
		case action == "UPSERT" && found:
			records[at] = record
		case action != "DELETE" && !found:
			records = slices.Insert(records, at, record)
		default:
			return nil, refuse("InvalidChangeBatch", "[Tried to %s resource record set [name='%s', type='%s'] but it %s]",
				strings.ToLower(action), record.Name, record.Type, map[bool]string{true: "cannot be", false: "was not found"}[found])
		}
	}
	c.zones[zone] = records
	return wire.Fields{"ChangeInfo": wire.Fields{"Id": "/change/C1", "Status": "INSYNC", "SubmittedAt": c.now}}, nil
}
