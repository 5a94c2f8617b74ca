package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"clusterform/internal/aws/awserr"
)

// The item that the head node polls, in the form used since ParallelCluster 3.2.
const (
	tablePrefix = "parallelcluster-"
	itemID      = "COMPUTE_FLEET"
	dataField   = "Data"
	statusField = "status"
	timeField   = "lastStatusUpdatedTime"
	timeLayout  = "2006-01-02 15:04:05.000000-07:00"
)

// Table is the DynamoDB table through which a Slurm head node publishes the fleet's state and takes requests.
type Table struct {
	db  *dynamodb.Client
	now func() time.Time
}

// New returns the tables of the config's region.
func New(cfg aws.Config, now func() time.Time) *Table {
	return &Table{db: dynamodb.NewFromConfig(cfg), now: now}
}

// State is a fleet's status, and when that was written. Since is zero if the table does not say.
type State struct {
	Status Status
	Since  time.Time
}

// Status reads a cluster's fleet status. It is Unknown until the head node has published one.
func (t *Table) Status(ctx context.Context, cluster string) (Status, error) {
	state, err := t.Read(ctx, cluster)
	return state.Status, err
}

// Read is Status with its time.
func (t *Table) Read(ctx context.Context, cluster string) (State, error) {
	state := State{Status: Unknown}
	out, err := t.db.GetItem(ctx, &dynamodb.GetItemInput{
		TableName: aws.String(tablePrefix + cluster), Key: key(), ConsistentRead: aws.Bool(true),
	})
	if _, missing := errors.AsType[*types.ResourceNotFoundException](err); missing {
		return state, nil
	}
	if err != nil {
		return state, awserr.Wrap(err, "read the fleet's status from table %s%s", tablePrefix, cluster)
	}
	if data, ok := out.Item[dataField].(*types.AttributeValueMemberM); ok {
		if status, ok := data.Value[statusField].(*types.AttributeValueMemberS); ok {
			state.Status = Status(status.Value)
		}
		if since, ok := data.Value[timeField].(*types.AttributeValueMemberS); ok {
			state.Since, _ = time.Parse(timeLayout, since.Value)
		}
	}
	return state, nil
}

// Set asks the head node for Running or Stopped, without waiting. It does nothing if the fleet is heading there.
func (t *Table) Set(ctx context.Context, cluster string, want Status) error {
	// The head node writes the same item, so a write can lose a race and must then look again.
	const attempts = 3
	for range attempts {
		current, err := t.Status(ctx, cluster)
		if err != nil || current.InOrMovingTo(want) {
			return err
		}
		if current == Unknown {
			return fmt.Errorf("the head node of %s has published no fleet status in table %s%s: check that it is running",
				cluster, tablePrefix, cluster)
		}
		err = t.swap(ctx, cluster, current, Request(want))
		if _, lost := errors.AsType[*types.ConditionalCheckFailedException](err); !lost {
			return awserr.Wrap(err, "set the fleet's status in table %s%s", tablePrefix, cluster)
		}
	}
	return fmt.Errorf("the fleet status of %s keeps changing: %w", cluster, awserr.ErrTransient)
}

func (t *Table) swap(ctx context.Context, cluster string, from, to Status) error {
	_, err := t.db.UpdateItem(ctx, &dynamodb.UpdateItemInput{
		TableName:                aws.String(tablePrefix + cluster),
		Key:                      key(),
		UpdateExpression:         aws.String("SET #data.#status = :to, #data.#time = :now"),
		ConditionExpression:      aws.String("#data.#status = :from"),
		ExpressionAttributeNames: map[string]string{"#data": dataField, "#status": statusField, "#time": timeField},
		ExpressionAttributeValues: map[string]types.AttributeValue{
			":from": &types.AttributeValueMemberS{Value: string(from)},
			":to":   &types.AttributeValueMemberS{Value: string(to)},
			":now":  &types.AttributeValueMemberS{Value: t.now().UTC().Format(timeLayout)},
		},
	})
	return err
}

func key() map[string]types.AttributeValue {
	return map[string]types.AttributeValue{"Id": &types.AttributeValueMemberS{Value: itemID}}
}
