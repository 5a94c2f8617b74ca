package boot_test

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"clusterform/internal/config"
	"clusterform/internal/release"
	"clusterform/internal/testkit/bootsandbox"
	"clusterform/template/boot"
	"clusterform/template/cfn"
)

// awkward is text that each layer around a value could mistake for its own syntax.
const awkward = "it's \"${AWS::Region}\" $(touch /tmp/ran) `touch /tmp/ran` \\n {{resolve:ssm:x}} é😀\t\r\n\n--clusterform-part\n- key: # x"

// options are the settings that reach a node's scripts.
type options struct {
	// release is the default one if nil.
	release                        *release.Release
	region, proxy, cookbook, extra string
	offlineSiblings, startupMetric bool
}

func everyOption() options {
	return options{
		region: "cn-north-1", proxy: "http://proxy.internal:3128", cookbook: "s3://recipes/site.tgz",
		extra: `{"cluster": {"site": "lab"}}`, offlineSiblings: true, startupMetric: true,
	}
}

func (o options) in(r *release.Release) options {
	o.release = r
	return o
}

func (o options) cluster() boot.Cluster {
	c := &config.Cluster{Release: cmp.Or(o.release, release.Default()), Image: config.Image{OS: "rocky9"}}
	c.HeadNode.Networking.Proxy.HTTPProxyAddress = o.proxy
	c.DevSettings.Cookbook = config.Cookbook{ChefCookbook: o.cookbook, ExtraChefAttributes: o.extra}
	c.DevSettings.Timeouts.ComputeNodeBootstrapTimeout = 900
	c.DevSettings.ComputeStartupTimeMetricEnabled = o.startupMetric
	return boot.Cluster{Config: c, Name: "hpc", Region: o.region}
}

func dna() cfn.Map {
	return cfn.Map{"cluster": cfn.Map{"stack_arn": cfn.Ref("Stack"), "timeout": 900}}
}

func (o options) headNode() boot.HeadNode {
	return boot.HeadNode{
		Cluster: o.cluster(), OfflineSiblings: o.offlineSiblings,
		DNA: dna(), LaunchTemplates: cfn.Map{"Queues": cfn.Map{}}, WaitHandle: cfn.Ref("Handle"),
	}
}

func (o options) computeNode() boot.ComputeNode {
	return boot.ComputeNode{Cluster: o.cluster(), Proxy: config.Proxy{HTTPProxyAddress: o.proxy}, OfflineSiblings: o.offlineSiblings, DNA: dna()}
}

// nodes returns each kind of node as CloudFormation would deploy it.
func (o options) nodes(t *testing.T) map[string]bootsandbox.Node {
	t.Helper()
	login := boot.LoginNode{
		Cluster: o.cluster(), Proxy: config.Proxy{HTTPProxyAddress: o.proxy}, DNA: dna(),
		LaunchTemplateID: "PoolTemplate", RoleName: cfn.Ref("Role"), AutoScalingGroup: "group", LaunchHook: "hook",
	}
	return map[string]bootsandbox.Node{
		"head":    deploy(t, o.headNode().UserData, o.headNode().Metadata()),
		"compute": deploy(t, o.computeNode().UserData, nil),
		"login":   deploy(t, login.UserData, login.Metadata()),
	}
}

func deploy(t *testing.T, userData func() (any, error), metadata cfn.Map) bootsandbox.Node {
	t.Helper()
	value, err := userData()
	if err != nil {
		t.Fatal(err)
	}
	var node bootsandbox.Node
	var plain any
	decode(t, cfn.JSON(cfn.Map{"UserData": value, "Init": metadata["AWS::CloudFormation::Init"]}), &plain)
	decode(t, cfn.JSON(resolve(plain)), &node)
	return node
}

// resolve evaluates intrinsic functions. A reference to X gives <X?a&b>, which a shell would trip over unquoted.
func resolve(value any) any {
	object, ok := value.(cfn.Map)
	switch {
	case !ok:
		return value
	case object["Ref"] != nil:
		return "<" + object["Ref"].(string) + "?a&b>"
	case object["Fn::Base64"] != nil:
		return resolve(object["Fn::Base64"])
	case object["Fn::Join"] != nil:
		var text strings.Builder
		for _, part := range object["Fn::Join"].([]any)[1].([]any) {
			text.WriteString(resolve(part).(string))
		}
		return text.String()
	}
	for key, item := range object {
		object[key] = resolve(item)
	}
	return object
}

func decode(t *testing.T, text []byte, into any) {
	t.Helper()
	if err := json.Unmarshal(text, into); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
}

func parse(t *testing.T, node bootsandbox.Node) bootsandbox.UserData {
	t.Helper()
	data, err := bootsandbox.ParseUserData(node.UserData)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
