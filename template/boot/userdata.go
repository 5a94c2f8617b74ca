package boot

import (
	"fmt"
	"strconv"

	"clusterform/internal/config"
	"clusterform/template/cfn"
)

const (
	// maxUserData is EC2's limit, before Base64.
	maxUserData = 16 * 1024

	boundary = "clusterform-part"

	// An upgrade at boot could change the kernel under the AMI's drivers. repo_upgrade is Amazon Linux's switch.
	baseConfig = `#cloud-config
package_update: false
package_upgrade: false
repo_upgrade: none
datasource_list: [Ec2, None]
`
	// The head node collects the console output of nodes that have gone.
	consoleOutput = `output:
  all: "| tee -a /var/log/cloud-init-output.log | logger -t user-data -s 2>/dev/ttyS0"
`
)

// userData is the three parts that cloud-init gets: a hook for every boot, its own settings, and the first boot's script.
type userData struct {
	Cluster
	proxy           config.Proxy
	offlineSiblings bool
	// files are entries of write_files. The head node has none.
	files text
	main  text
}

func (u userData) render() (any, error) {
	archive := text{
		"Content-Type: multipart/mixed; boundary=\"" + boundary + "\"\nMIME-Version: 1.0\n",
		part("cloud-boothook", bash(set("PROXY", u.proxy.HTTPProxyAddress), u.source("proxy"))),
		part("cloud-config", u.cloudConfig()),
		part("x-shellscript", u.main),
		"\n--" + boundary + "--\n",
	}.value()
	if size := deployedSize(archive); size > maxUserData {
		return nil, fmt.Errorf("a node's user data needs about %d bytes and EC2's limit is %d: "+
			"shorten DevSettings.Cookbook.ExtraChefAttributes, or the other settings that it holds "+
			"(ChefCookbook, HttpProxyAddress, SharedStorage)", size, maxUserData)
	}
	return cfn.Base64(archive), nil
}

func (u userData) cloudConfig() text {
	parts := text{baseConfig}
	if u.offlineSiblings {
		parts = append(parts, "bootcmd:\n- ", u.source("offline_siblings").block("  "))
	}
	if len(u.files) > 0 {
		parts = append(parts, consoleOutput, "write_files:\n", u.files)
	}
	return parts
}

func part(kind string, body text) text {
	return text{"\n--" + boundary + "\nContent-Type: text/", kind, "; charset=us-ascii\n\n", body}
}

// textFile takes lines of printable ASCII, the last one ended too.
func textFile(path, mode string, content text) text {
	return text{fileEntry(path, mode), content.block("    ")}
}

// quotedFile takes any text. YAML's double quotes have all of Go's escapes.
func quotedFile(path, mode, content string) any {
	return fileEntry(path, mode) + strconv.QuoteToASCII(content) + "\n"
}

func fileEntry(path, mode string) string {
	return "- path: " + path + "\n  permissions: '" + mode + "'\n  owner: root:root\n  content: "
}
