package config

// batchQueue declares the numbers, flags and list keys of an AWS Batch queue. Only the API builder takes such a
// queue, so this serves to restore types and to compare, never to decode.
type batchQueue struct {
	ComputeResources []batchComputeResource `by:"Name"`
	Networking       QueueNetworking
}

type batchComputeResource struct {
	MaxvCpus          int
	MinvCpus          int
	DesiredvCpus      int
	SpotBidPercentage int
}
