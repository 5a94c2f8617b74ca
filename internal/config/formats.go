package config

import (
	"regexp"
	"sync"
)

// format is a pattern for a text field. Patterns mean the same to Go and to a JSON Schema validator.
type format struct {
	pattern string
	// wanted completes "must be".
	wanted string
}

const (
	hexID = `([0-9a-z]{8}|[0-9a-z]{17})$`
	octet = `(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])`
	clock = `([01][0-9]|2[0-3]):[0-5][0-9]$`
)

var formats = map[string]format{
	"access-point":     {`^fsap-[0-9a-z]{17}$`, "an EFS access point's id: fsap- and 17 characters"},
	"ami":              {`^ami-` + hexID, "an AMI's id: ami- and 8 or 17 characters"},
	"backup":           {`^backup-[0-9a-f]{8,}$`, "an FSx backup's id: backup- and 8 or more hex digits"},
	"bucket":           {`^[a-z0-9.*-]+$`, "a bucket's name: lower-case letters, digits, dots, hyphens and *"},
	"daily-time":       {`^` + clock, `a time of day such as "03:30"`},
	"database":         {`^[0-9a-z_]+$`, "made of lower-case letters, digits and underscores"},
	"efs":              {`^fs-` + hexID, "an EFS file system's id: fs- and 8 or 17 characters"},
	"file-cache":       {`^fc-[0-9a-f]{8,18}$`, "a file cache's id: fc- and 8 to 18 hex digits"},
	"fsx":              {`^fs-[0-9a-z]{17}$`, "an FSx file system's id: fs- and 17 characters"},
	"fsx-volume":       {`^fsvol-[0-9a-f]{17}$`, "an FSx volume's id: fsvol- and 17 hex digits"},
	"instance-profile": {`^arn:.*:instance-profile/`, "the ARN of an instance profile"},
	"line":             {"^[^\\x00\\r\\n\\x85\u2028\u2029]+$", "one line of text"},
	"policy":           {`^arn:.*:policy/`, "the ARN of an IAM policy"},
	"role":             {`^arn:.*:role/`, "the ARN of an IAM role"},
	"secret":           {`^arn:.*:secret`, "the ARN of a Secrets Manager secret"},
	"security-group":   {`^sg-` + hexID, "a security group's id: sg- and 8 or 17 characters"},
	"snapshot":         {`^snap-` + hexID, "a snapshot's id: snap- and 8 or 17 characters"},
	"subnet":           {`^subnet-` + hexID, "a subnet's id: subnet- and 8 or 17 characters"},
	"volume":           {`^vol-` + hexID, "an EBS volume's id: vol- and 8 or 17 characters"},
	"weekly-time":      {`^[1-7]:` + clock, `a weekday from 1 to 7 and a time, such as "7:03:30"`},
	"cidr-or-prefix-list": {
		`^((` + octet + `\.){3}` + octet + `/(3[0-2]|[12]?[0-9])$|pl-[a-zA-Z0-9])`,
		"an IPv4 range such as 192.0.2.0/24, or a prefix list's id",
	},
	"path": {
		`^/?[^/.\\][^/\\]*(/[^/.\\][^/]*)*$`,
		"a directory such as /shared/data, with no slash at its end and no part that starts with a dot",
	},
	"secret-or-parameter": {
		`^arn:.*:(secretsmanager:.*:.*:secret:|ssm:.*:.*:parameter/).*$`,
		"the ARN of a Secrets Manager secret or of an SSM parameter",
	},
}

// compiled holds the patterns that have been needed so far. Most configs need three or four.
var compiled sync.Map

func (f format) matches(text string) bool {
	expression, ok := compiled.Load(f.pattern)
	if !ok {
		expression, _ = compiled.LoadOrStore(f.pattern, regexp.MustCompile(f.pattern))
	}
	return expression.(*regexp.Regexp).MatchString(text)
}
