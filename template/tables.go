package template

import (
	"clusterform/internal/config"
	"clusterform/template/cfn"
)

const (
	statusTableID = "DynamoDBTable"
	slurmTableID  = "SlurmDynamoDBTable"
)

// statusTableName is that of the table that holds the fleet's status and the config version of each node.
func (c *cluster) statusTableName() string { return "parallelcluster-" + c.Name }

// slurmTableName is that of the table in which an instance looks up which Slurm node it is.
func (c *cluster) slurmTableName() string { return "parallelcluster-slurm-" + c.Name }

func (c *cluster) addTables() {
	c.addTable(statusTableID, c.statusTableName(), "Id")
	c.addTable(slurmTableID, c.slurmTableName(), "Id", "InstanceId").Properties["GlobalSecondaryIndexes"] = []cfn.Map{
		{"IndexName": "InstanceId", "KeySchema": hashKey("InstanceId"), "Projection": cfn.Map{"ProjectionType": "ALL"}},
	}
	c.addPolicy(c.root, "SlurmPolicies"+headNodeName, "parallelcluster-slurm-head-node", c.headIdentity.role, []cfn.Map{
		allow("AssignNodes", "dynamodb", "BatchGetItem BatchWriteItem GetItem PutItem", tableARN(c.slurmTableName())),
	})
}

// addTable declares a table whose key is the first of its attributes.
func (c *cluster) addTable(id, name string, attributes ...string) *cfn.Resource {
	var definitions []cfn.Map
	for _, attribute := range attributes {
		definitions = append(definitions, cfn.Map{"AttributeName": attribute, "AttributeType": "S"})
	}
	table := c.root.Add(id, "AWS::DynamoDB::Table", cfn.Map{
		"TableName": name, "BillingMode": "PAY_PER_REQUEST", "AttributeDefinitions": definitions, "KeySchema": hashKey(attributes[0]),
	})
	table.DeletionPolicy, table.UpdateReplacePolicy = config.Delete, config.Retain
	return table
}

func hashKey(attribute string) []cfn.Map {
	return []cfn.Map{{"AttributeName": attribute, "KeyType": "HASH"}}
}

func tableARN(name string) any { return cfn.ARN("dynamodb", "table/"+name) }

func (c *cluster) nodeLookupGrants() []cfn.Map {
	name := c.slurmTableName()
	return []cfn.Map{allow("FindOwnNode", "dynamodb", "Query", tableARN(name), tableARN(name+"/index/*"))}
}
