package cleanup

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"clusterform/internal/aws/awserr"
)

const (
	recordsPerChange = 100
	// maxStaleBatches bounds the retries of a batch that Route 53 refuses, as it does when a record has just changed.
	maxStaleBatches = 5
)

type route53API interface {
	route53.ListResourceRecordSetsAPIClient
	ChangeResourceRecordSets(context.Context, *route53.ChangeResourceRecordSetsInput, ...func(*route53.Options)) (*route53.ChangeResourceRecordSetsOutput, error)
}

// records removes the address records that the head node made for compute nodes. The zone may be the user's own.
type records struct {
	api          route53API
	zone, domain string
	staleBatches int
}

func newRecords(api route53API, zone, domain string) (job, error) {
	if domain = canonical(domain); zone == "" || domain == "" {
		return nil, errors.New("remove DNS records: ClusterHostedZone and ClusterDNSDomain must both have a value")
	}
	return &records{api: api, zone: zone, domain: domain}, nil
}

func (r *records) pass(ctx context.Context) (progress, error) {
	found, err := r.list(ctx)
	if awserr.Code(err) == "NoSuchHostedZone" || err == nil && len(found) == 0 {
		return done, nil
	}
	if err != nil {
		return unconfirmed, awserr.Wrap(err, "list the records of hosted zone %s", r.zone)
	}
	for batch := range slices.Chunk(found, recordsPerChange) {
		changes := make([]types.Change, len(batch))
		for i := range batch {
			changes[i] = types.Change{Action: types.ChangeActionDelete, ResourceRecordSet: &batch[i]}
		}
		_, err := r.api.ChangeResourceRecordSets(ctx, &route53.ChangeResourceRecordSetsInput{
			HostedZoneId: &r.zone, ChangeBatch: &types.ChangeBatch{Changes: changes},
		})
		if awserr.Code(err) == "InvalidChangeBatch" && r.staleBatches < maxStaleBatches {
			r.staleBatches++
			break
		}
		if err != nil {
			return unconfirmed, awserr.Wrap(err, "remove the records of %s from hosted zone %s", r.domain, r.zone)
		}
	}
	return unconfirmed, nil
}

// list returns the address records below the domain. One for the domain itself is no node's, and is taken only
// from a zone of that name, which goes with the cluster.
func (r *records) list(ctx context.Context) ([]types.ResourceRecordSet, error) {
	var below, apex []types.ResourceRecordSet
	ownZone := false
	pages := route53.NewListResourceRecordSetsPaginator(r.api, &route53.ListResourceRecordSetsInput{HostedZoneId: &r.zone})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, record := range page.ResourceRecordSets {
			switch name := canonical(aws.ToString(record.Name)); {
			case record.Type == types.RRTypeA && strings.HasSuffix(name, "."+r.domain):
				below = append(below, record)
			case record.Type == types.RRTypeA && name == r.domain:
				apex = append(apex, record)
			case record.Type == types.RRTypeSoa && name == r.domain:
				ownZone = true
			}
		}
	}
	if ownZone {
		return append(below, apex...), nil
	}
	return below, nil
}

func canonical(name string) string { return strings.ToLower(strings.Trim(name, ".")) }
