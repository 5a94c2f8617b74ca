package facts

import "strings"

// Partition returns the partition of a region's ARNs, such as aws or aws-cn.
func Partition(region string) string {
	partition, _ := locate(region)
	return partition
}

// URLSuffix returns the domain of a region's endpoints, such as amazonaws.com.
func URLSuffix(region string) string {
	_, suffix := locate(region)
	return suffix
}

func locate(region string) (partition, suffix string) {
	switch {
	case strings.HasPrefix(region, "cn-"):
		return "aws-cn", "amazonaws.com.cn"
	case strings.HasPrefix(region, "us-gov-"):
		return "aws-us-gov", "amazonaws.com"
	case strings.HasPrefix(region, "us-iso-"):
		return "aws-iso", "c2s.ic.gov"
	case strings.HasPrefix(region, "us-isob-"):
		return "aws-iso-b", "sc2s.sgov.gov"
	default:
		return "aws", "amazonaws.com"
	}
}
