package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const networkCard = `<item><networkInterfaceId>eni-0123456789abcdef0</networkInterfaceId><subnetId>subnet-0123456789abcdef0</subnetId>
<vpcId>vpc-0123456789abcdef0</vpcId><description/><ownerId>123456789012</ownerId><status>in-use</status>
<macAddress>02:00:00:00:00:01</macAddress><privateIpAddress>10.0.0.1</privateIpAddress><privateDnsName>ip-10-0-0-1.ec2.internal</privateDnsName>
<sourceDestCheck>true</sourceDestCheck><groupSet><item><groupId>sg-0123456789abcdef0</groupId><groupName>hpc-Compute</groupName></item></groupSet>
<attachment><attachmentId>eni-attach-0123456789abcdef0</attachmentId><deviceIndex>1</deviceIndex><status>attached</status>
<attachTime>2026-01-01T00:00:00.000Z</attachTime><deleteOnTermination>true</deleteOnTermination><networkCardIndex>1</networkCardIndex></attachment>
<privateIpAddressesSet><item><privateIpAddress>10.0.0.1</privateIpAddress><privateDnsName>ip-10-0-0-1.ec2.internal</privateDnsName>
<primary>true</primary></item></privateIpAddressesSet><ipv6AddressesSet/><interfaceType>efa</interfaceType></item>`

// gpuFleet is EC2 with nodes of 32 network cards, which the local cloud does not describe.
type gpuFleet struct {
	mutex      sync.Mutex
	size       int
	terminated map[string]bool
}

func (f *gpuFleet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if r.FormValue("Action") == "TerminateInstances" {
		for key := range r.Form {
			if strings.HasPrefix(key, "InstanceId.") {
				f.terminated[r.Form.Get(key)] = true
			}
		}
		fmt.Fprint(w, "<TerminateInstancesResponse/>")
		return
	}
	next, _ := strconv.Atoi(r.FormValue("NextToken"))
	room, _ := strconv.Atoi(r.FormValue("MaxResults"))
	cards := strings.Repeat(networkCard, 32)
	fmt.Fprint(w, "<DescribeInstancesResponse><reservationSet><item><instancesSet>")
	for ; next < f.size && room > 0; next++ {
		if id := fmt.Sprintf("i-%017x", next); !f.terminated[id] {
			room--
			fmt.Fprintf(w, "<item><networkInterfaceSet>%s</networkInterfaceSet><instanceId>%s</instanceId>"+
				"<instanceState><name>running</name></instanceState></item>", cards, id)
		}
	}
	fmt.Fprint(w, "</instancesSet></item></reservationSet>")
	if next < f.size {
		fmt.Fprintf(w, "<nextToken>%d</nextToken>", next)
	}
	fmt.Fprint(w, "</DescribeInstancesResponse>")
}

func TestCleanupTerminatesAGPUFleetWithin64MB(t *testing.T) {
	// The variable is how the first release's functions choose the handler.
	for selector, size := range map[string]int{"_HANDLER=cleanup": 5000, "CLUSTERFORM_MODE=cleanup": 1} {
		a, fleet := newAccount(t), &gpuFleet{size: size, terminated: map[string]bool{}}
		server := httptest.NewServer(fleet)
		a.env, a.peakMB = []string{selector, "AWS_ENDPOINT_URL_EC2=" + server.URL}, 64
		a.succeed("Delete", "job", properties{"Action": "TERMINATE_EC2_INSTANCES", "StackName": "hpc"}, nil)
		if server.Close(); len(fleet.terminated) != size {
			t.Errorf("%s: %d of %d nodes were terminated", selector, len(fleet.terminated), size)
		}
	}
}
