package review

import (
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"clusterform/internal/cfntemplate"
	"clusterform/internal/check/validate"
	"clusterform/internal/config"
	"clusterform/internal/config/redact"
	"clusterform/internal/document"
)

// mostTrials bounds the search for stand-ins that fit.
const mostTrials = 300

// forms holds, by key, values of the form that the key takes, the likeliest first. Each # stands for 17 digits that
// depend on the unknown expression, so that different expressions get different ids.
var forms = map[string]string{
	"AccessPointId": "fsap-#", "BackupId": "backup-#", "CapacityReservationId": "cr-#", "CustomAmi": "ami-#", "FileCacheId": "fc-#",
	"FileSystemId": "fs-#", "HostedZoneId": "Z#", "LaunchTemplateId": "lt-#", "SnapshotId": "snap-#", "VolumeId": "vol-# fsvol-#",
	"SubnetId": "subnet-#", "SubnetIds": "subnet-#",
	"SecurityGroups": "sg-#", "AdditionalSecurityGroups": "sg-#", "SecurityGroupIds": "sg-#",

	"CapacityReservationResourceGroupArn": "arn:aws:resource-groups:us-east-1:123456789012:group/stand-in-#",
	"InstanceProfile":                     "arn:aws:iam::123456789012:instance-profile/stand-in-#",
	"InstanceRole":                        "arn:aws:iam::123456789012:role/stand-in-#",
	"LambdaFunctionsRole":                 "arn:aws:iam::123456789012:role/stand-in-#",
	"MungeKeySecretArn":                   "arn:aws:secretsmanager:us-east-1:123456789012:secret:stand-in-#",
	"PasswordSecretArn":                   "arn:aws:secretsmanager:us-east-1:123456789012:secret:stand-in-#",
	"PermissionsBoundary":                 "arn:aws:iam::123456789012:policy/stand-in-#",
	"Policy":                              "arn:aws:iam::123456789012:policy/stand-in-#",

	"AdditionalResources": "https://stand-in.s3.amazonaws.com/#.yaml", "Script": "s3://stand-in/#.sh",
	"ChefCookbook": "s3://stand-in/#.tgz", "NodePackage": "s3://stand-in/#.tgz", "CustomSlurmSettingsIncludeFile": "s3://stand-in/#.conf",
	"DataRepositoryPath": "s3://stand-in/#", "ExportPath": "s3://stand-in/#", "ImportPath": "s3://stand-in/#",
	"DomainAddr": "ldaps://stand-in.example.com", "DomainName": "stand-in.example.com", "Uri": "stand-in.example.com:3306",
	"HttpProxyAddress": "http://stand-in.example.com:3128", "AllowedIps": "192.0.2.0/24", "ElasticIp": "true",

	"DailyAutomaticBackupStartTime": "03:30", "WeeklyMaintenanceStartTime": "7:03:30", "DatabaseName": "stand_in",
	"ExtraChefAttributes": "{}", "InstanceTypesData": "{}", "FileSystemPath": "/#", "MountDir": "/stand-in-#",
	"InstanceType": "c5.xlarge m5.xlarge r5.xlarge c6i.xlarge", "Os": "alinux2023", "Region": "us-east-1", "ResourcePrefix": "/stand-in/",

	"Iops": "3000", "MaxCount": "10 1000", "PerUnitStorageThroughput": "125 200 12", "Size": "100 500", "StorageCapacity": "1200 6000",
	"SchedulableMemory": "4096", "Throughput": "125",
}

// alsoNeeded are the keys without which a section is incomplete, though the schema does not require them.
var alsoNeeded = []string{"InstanceType", "Script", "CapacityReservationId"}

// digits returns 17 of them.
func digits(text string) string {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return fmt.Sprintf("%017d", hash.Sum64()%1e17)
}

// slot is an unknown value in Config, and what could stand in for it.
type slot struct {
	node        *document.Node
	path, shown string
	candidates  []*document.Node
}

func (s slot) fill(candidate *document.Node) {
	at := s.node.Position
	*s.node = *candidate.Clone()
	cfntemplate.Walk(s.node, func(node *document.Node) { node.Position = at })
}

// chooseStandIns makes Config and Shown.
func (c *Cluster) chooseStandIns() {
	c.Config, c.Shown = c.written.Clone(), c.written.Clone()
	if len(c.unknowns) == 0 {
		return
	}
	slots := c.findSlots(c.Config, c.Shown, config.JSONSchemaOf(c.Release), "", "")
	for _, s := range slots {
		s.fill(s.candidates[0])
	}
	// Stand-ins must suit each other and the known values: one's MaxCount depends on its MinCount.
	faults, trials := c.faults(), 0
	for _, s := range slots {
		best := s.candidates[0]
		for _, candidate := range s.candidates[1:] {
			if trials++; faults == 0 || trials > mostTrials {
				break
			}
			if s.fill(candidate); c.faults() < faults {
				best, faults = candidate, c.faults()
			}
		}
		s.fill(best)
	}
	c.Config = config.Restore(c.Config)
	for _, s := range slots {
		unknown := Unknown{c.inConfig(s.node.Position), s.path, s.shown, string(s.node.CompactJSON()), []string{schemaCheck}}
		if strings.Contains(s.path, ".Args") {
			unknown.Value, unknown.StandIn = redact.Mask, redact.Mask
		}
		c.Unknown, c.unknownPaths = append(c.Unknown, unknown), append(c.unknownPaths, s.path)
	}
}

// faults counts what is wrong with Config. A problem with the schema weighs more than any number of findings.
func (c *Cluster) faults() int {
	decoded, err := config.DecodeFor(c.Release, c.Config)
	if problems, found := errors.AsType[config.Problems](err); found {
		return len(problems) << 16
	}
	return len(validate.Failing(validate.Offline(validate.Input{Config: decoded}), validate.Error))
}

// findSlots walks Config and Shown together, and writes the expressions into Shown. schema is nil under an unknown key.
func (c *Cluster) findSlots(node, shown, schema *document.Node, key, path string) (slots []slot) {
	if c.unknowns.In(node.Text) {
		shown.Kind, shown.Text = document.String, c.unknowns.Show(node.Text)
		if schema == nil {
			*node = *shown
			return nil
		}
		s := slot{node, path, shown.Text, c.candidates(node.Text, key, schema)}
		if typeOf(schema) == "array" && typeOf(schema.Get("items")) != "object" {
			*shown = document.Node{Kind: document.List, Items: []*document.Node{shown.Clone()}, Position: shown.Position}
		}
		return []slot{s}
	}
	for i, item := range node.Items {
		slots = append(slots, c.findSlots(item, shown.Items[i], schema.Get("items"), key, fmt.Sprintf("%s[%d]", path, i))...)
	}
	for i, field := range node.Fields {
		inner := schema.Get("properties", field.Key)
		if typeOf(schema) == "object" && schema.Get("properties") == nil {
			inner = document.NewMap() // A free-form map takes anything.
		}
		slots = append(slots, c.findSlots(field.Value, shown.Fields[i].Value, inner, field.Key, strings.TrimPrefix(path+"."+field.Key, "."))...)
	}
	return slots
}

func typeOf(schema *document.Node) string { return schema.Get("type").Scalar() }

// candidates returns at least one value for a text that holds unknown values.
func (c *Cluster) candidates(text, key string, schema *document.Node) []*document.Node {
	if unknown, whole := c.unknowns[text]; whole {
		fitting := slices.DeleteFunc(slices.Clone(unknown.Examples), func(example *document.Node) bool {
			return (example.Kind == document.List) != (typeOf(schema) == "array")
		})
		for i, example := range fitting {
			if example.Kind == document.Number || example.Kind == document.Bool {
				fitting[i] = document.NewString(example.Text)
			}
		}
		return append(fitting, ofTheForm(key, schema, digits(text))...)
	}
	filled := document.NewString(c.unknowns.Fill(text, func(unknown cfntemplate.Unknown) string {
		if len(unknown.Examples) > 0 {
			return unknown.Examples[0].Text
		}
		return "x" + digits(unknown.Expression)[:6]
	}))
	if forms[key] != "" && !strings.HasPrefix(text, "arn:") && !strings.Contains(text, "/") {
		return append(ofTheForm(key, schema, digits(text)), filled)
	}
	return append([]*document.Node{filled}, ofTheForm(key, schema, digits(text))...)
}

// ofTheForm returns values that suit a key and its JSON Schema.
func ofTheForm(key string, schema *document.Node, id string) (values []*document.Node) {
	switch typeOf(schema) {
	case "array":
		for _, item := range ofTheForm(key, schema.Get("items"), id) {
			values = append(values, document.NewList(item))
		}
		return append(values, document.NewList())
	case "object":
		section := document.NewMap()
		if keys := schema.Get("properties"); keys != nil {
			for _, field := range keys.Fields {
				if slices.Contains(alsoNeeded, field.Key) || slices.ContainsFunc(schema.Get("required").Elements(), document.NewString(field.Key).Equal) {
					section.Set(field.Key, ofTheForm(field.Key, field.Value, id)[0])
				}
			}
		}
		return []*document.Node{section}
	}
	for form := range strings.FieldsSeq(forms[key]) {
		values = append(values, document.NewString(strings.ReplaceAll(form, "#", id)))
	}
	values = slices.Concat(values, []*document.Node{schema.Get("default")}, schema.Get("enum").Elements())
	switch typeOf(schema) {
	case "boolean":
		values = append(values, document.NewBool(false), document.NewBool(true))
	case "integer", "number":
		values = append(values, document.NewInt(1), schema.Get("minimum"))
	default:
		values = append(values, document.NewString("stand-in-"+id[:6]), document.NewString(""))
	}
	return slices.DeleteFunc(values, func(value *document.Node) bool { return value == nil })
}
