package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"clusterform/internal/cfntemplate/evaluate"
	"clusterform/internal/cluster/artifacts"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/localcloud"
)

// A snapshot is what AWS, the AMI and pcluster can see of a cluster, as single values by path.
type snapshot map[string]string

// mayAdd matches the paths at which Clusterform may hold more than the official release does.
var mayAdd = regexp.MustCompile(`^(Parameters|Outputs)/|/DependsOn/|^Files/instance-types-data\.json/[^/]+/`)

// takeSnapshot reads the cluster. before is its stack as it was, and zero for a create.
func takeSnapshot(cloud *localcloud.Cloud, before localcloud.Stack) (snapshot, error) {
	stack, _ := cloud.Stack(clusterName)
	s := snapshot{"Status": stack.Status}
	for key, value := range stack.Tags {
		if !strings.HasPrefix(key, tags.Prefix) {
			s["Tags/"+key] = value
		}
	}
	for name, value := range stack.Parameters {
		// These locate the official release's nested templates, by a hash of their content.
		if !strings.HasPrefix(name, "AssetParameters") {
			s["Parameters/"+name] = value
		}
	}
	for name, value := range stack.Outputs {
		s["Outputs/"+name] = value
	}
	for at, resource := range stack.Resources {
		if err := s.addResource(stack, at); err != nil {
			return nil, fmt.Errorf("read %s: %w", at, err)
		}
		// The ids of wait conditions lose their timestamps below, and an update must bring a new one.
		if _, old := before.Resources[at]; resource.Type == "AWS::CloudFormation::WaitCondition" {
			s["Resources/"+at+"/is new"] = strconv.FormatBool(!old)
		}
	}

	bucket, directory := stack.Parameters[artifacts.BucketParameter], stack.Parameters[artifacts.DirectoryParameter]
	aliases := []string{directory, "<directory>"}
	for _, key := range cloud.Keys(bucket, directory+"/configs/") {
		body, _ := cloud.Object(bucket, key)
		if err := s.addFile("Files/"+path.Base(key), body); err != nil {
			return nil, fmt.Errorf("read %s: %w", key, err)
		}
		aliases = append(aliases, cloud.Version(bucket, key), "<latest version of "+path.Base(key)+">")
	}
	return s.normalized(strings.NewReplacer(aliases...)), nil
}

// addFile adds a JSON or YAML document with its types.
func (s snapshot) addFile(at string, body []byte) error {
	var content any
	if err := evaluate.Decode(body, &content); err != nil {
		return err
	}
	s.addTyped(at, content)
	return nil
}

func (s snapshot) addTyped(at string, value any) {
	switch value := value.(type) {
	case map[string]any:
		s[at+"/"] = "a map"
		for key, item := range value {
			s.addTyped(at+"/"+key, item)
		}
	case []any:
		s[at+"/"] = "a list"
		if strings.HasSuffix(at, "change-set.json/changeSet") {
			value = sorted(value)
		}
		for i, item := range value {
			s.addTyped(fmt.Sprint(at, "/", i), item)
		}
	case string:
		s[at] = `"` + value + `"`
	default:
		s[at] = scalar(value)
	}
}

// scalar writes 1.0 and 1 alike.
func scalar(value any) string {
	if number, ok := value.(json.Number); ok && strings.ContainsAny(number.String(), ".eE") {
		exact, _ := number.Float64()
		return strconv.FormatFloat(exact, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

func sorted(items []any) []any {
	return slices.SortedFunc(slices.Values(items), func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

// recent is longer than a recording lasts, and tells a timestamp from an account id.
const recent = 5 * 365 * 24 * time.Hour

var digits = regexp.MustCompile(`\d{12,14}`)

// normalized replaces what differs between two runs of the same tool: the given texts, and timestamps.
func (s snapshot) normalized(aliases *strings.Replacer) snapshot {
	normalize := func(text string) string {
		return digits.ReplaceAllStringFunc(aliases.Replace(text), func(number string) string {
			if at, err := time.Parse("20060102150405"[:len(number)], number); err == nil && time.Since(at).Abs() < recent {
				return fmt.Sprintf("<time in %d digits>", len(number))
			}
			return number
		})
	}
	steady := snapshot{}
	for at, value := range s {
		steady[normalize(at)] = normalize(value)
	}
	return steady
}

// differences says how ours departs from s, the reference.
func (s snapshot) differences(ours snapshot) []string {
	var found []string
	for _, at := range slices.Sorted(maps.Keys(s)) {
		if got, present := ours[at]; !present {
			found = append(found, fmt.Sprintf("%s: missing, want %.200s", at, s[at]))
		} else if got != s[at] {
			found = append(found, fmt.Sprintf("%s: want %.200s, got %.200s", at, s[at], got))
		}
	}
	for _, at := range slices.Sorted(maps.Keys(ours)) {
		if _, expected := s[at]; !expected && !mayAdd.MatchString(at) {
			found = append(found, fmt.Sprintf("%s: unexpected, got %.200s", at, ours[at]))
		}
	}
	return found
}
