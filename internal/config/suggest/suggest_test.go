package suggest_test

import (
	"strings"
	"testing"

	"clusterform/internal/config/suggest"
)

func TestNearest(t *testing.T) {
	known := []string{"Os", "Name", "Size", "MinCount", "MaxCount", "InstanceType", "SubnetIds", "AdditionalSecurityGroups"}
	for typo, want := range map[string]string{
		"OS":                        "Os",
		"Szie":                      "Size",
		"MaxCuont":                  "MaxCount",
		"max_count":                 "MaxCount",
		"instance-type":             "InstanceType",
		"SubnetId":                  "SubnetIds",
		"\u00a0\u00a0Size":          "Size",
		"SecurityGroup":             "AdditionalSecurityGroups",
		"QueueName":                 "Name",
		"Count":                     "MinCount",
		"Id":                        "",
		"Encrypted":                 "",
		"":                          "",
		strings.Repeat("Name", 100): "",
	} {
		if got := suggest.Nearest(typo, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", typo, got, want)
		}
	}
}
