package diagnosis

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

const (
	// bootstrapLog is bootstrap_error_msg, the cookbook's own summary of why a node failed to boot.
	bootstrapLog = "bootstrap-error-msg"
	// staticWait is what Chef logs while a new head node, otherwise ready, waits for the static nodes.
	staticWait = "static fleet capacity"
	// errorPattern selects every line that the functions here can use, outside bootstrapLog.
	errorPattern = `?FATAL ?ERROR ?Error ?"bootstrap error" ?"` + staticWait + `"`
)

// The logs that say why the head node failed to apply a config, most exact first.
var setupLogs = []string{bootstrapLog, "chef-client", "cfn-init", "cfn-init-cmd", "cfn-hup", "cloud-init-output"}

// The words that mark an error, the gravest first.
var errorWords = []string{"FATAL", "ERROR", "Error"}

// Chef ends every failed run with lines that say nothing about this one.
var trailers = []string{"Stacktrace dumped", "exception handlers", "Exception handlers", "PLEASE PROVIDE", "Please provide", "-----"}

// headError returns the line that best says why the head node failed. Of equals it is the last: the others may have been retried.
func (n nodeLogs) headError() (logLine, bool) {
	rank := func(line logLine) int { return slices.Index(setupLogs, line.log()) }
	severity := func(line logLine) int {
		return slices.IndexFunc(errorWords, func(word string) bool { return strings.Contains(line.text, word) })
	}
	lines := slices.DeleteFunc(slices.Clone(n.head), func(line logLine) bool {
		if line.log() == bootstrapLog {
			// These only send the reader to Chef's log.
			return strings.HasPrefix(line.text, "Please check") || strings.HasPrefix(line.text, "Failed to run chef recipe")
		}
		return rank(line) < 0 || severity(line) < 0 || containsAny(line.text, trailers...)
	})
	if len(lines) == 0 {
		return logLine{}, false
	}
	return slices.MinFunc(lines, func(a, b logLine) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(severity(a), severity(b)))
	}), true
}

// awaitsStaticNodes reports whether a new head node got as far as waiting for the static nodes.
func (n nodeLogs) awaitsStaticNodes() bool {
	return slices.ContainsFunc(n.head, func(line logLine) bool { return strings.Contains(line.text, staticWait) })
}

// computeError is why compute nodes do not come up.
type computeError struct {
	line logLine
	// summary starts a sentence.
	summary, advice string
}

const (
	cannotLaunch = "Compute nodes cannot launch"
	cannotBoot   = "Compute nodes fail to boot"
)

// launchErrors are the kinds of line that clustermgtd logs when nodes do not come up, most exact first.
var launchErrors = []struct {
	pattern         *regexp.Regexp
	summary, advice string
}{
	{
		regexp.MustCompile(`(Vcpu|Instance|Volume|NetworkInterface|Address)LimitExceeded|MaxSpotInstanceCountExceeded`), cannotLaunch,
		"Raise that EC2 quota in Service Quotas, or ask for fewer or smaller nodes (MinCount).",
	},
	{
		regexp.MustCompile(`InsufficientFreeAddressesInSubnet`), cannotLaunch,
		"Give the queue a subnet with more free addresses, or ask for fewer nodes (MinCount).",
	},
	{
		regexp.MustCompile(`Insufficient\w*Capacity|UnfulfillableCapacity|ReservationCapacityExceeded|SpotMaxPriceTooLow`), cannotLaunch,
		"EC2 lacks the capacity: try later, choose another instance type or Availability Zone, reserve capacity, or lower MinCount.",
	},
	{
		regexp.MustCompile(`UnauthorizedOperation|AccessDenied`), cannotLaunch,
		"The head node's role launches them: check its policies, its permissions boundary and any service control policy.",
	},
	{
		regexp.MustCompile(`(?i)bootstrap (error|failure)`), cannotBoot,
		"Check the queue's custom actions and AMI, and that its subnet can reach the head node, S3 and DynamoDB.",
	},
	{regexp.MustCompile(`An error occurred \(\w+\) when calling the (RunInstances|CreateFleet)|Error in CreateFleet`), cannotLaunch, correctQueue},
	{regexp.MustCompile(`ERROR.*(?i:launch)`), cannotLaunch, correctQueue},
}

const correctQueue = "Correct that in the queue's settings."

// computeError prefers a node's own account of its failure to what clustermgtd saw of it.
func (n nodeLogs) computeError() (computeError, bool) {
	if i := slices.IndexFunc(n.others, func(line logLine) bool { return line.log() == bootstrapLog }); i >= 0 {
		return computeError{n.others[i], cannotBoot, "Correct that script or setting. The same node's cloud-init-output stream has more."}, true
	}
	for _, kind := range launchErrors {
		for _, line := range n.head {
			if line.log() == "clustermgtd" && kind.pattern.MatchString(line.text) {
				return computeError{line, kind.summary, kind.advice}, true
			}
		}
	}
	return computeError{}, false
}

// message takes that part out of a JSON event, such as a compute node's bootstrap error. The rest can hold a script's output.
func (l logLine) message() string {
	var event struct {
		Message string
		Compute struct {
			Queue string `json:"queue-name"`
		}
	}
	switch {
	case json.Unmarshal([]byte(l.text), &event) != nil || event.Message == "":
		return l.text
	case event.Compute.Queue == "":
		return event.Message
	default:
		return "Queue " + event.Compute.Queue + ": " + event.Message
	}
}
