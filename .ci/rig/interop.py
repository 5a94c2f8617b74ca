"""Checks that the function and the official release can share clusters.

Run from the project's root: ../shared/rig/rig python .ci/rig/interop.py [TEST...]
"""

import copy
import json
import time
import unittest
from typing import Any, ClassVar

import function
import official
import yaml
from cloud import Cloud

Json = dict[str, Any]

NAME = "lab"
REGION = "us-east-1"
SUBNET = "subnet-0a1b2c3d"
# The official API takes seconds over a template, and many more on a busy machine.
PATIENCE = 300
CONFIG: Json = {
    "Image": {"Os": "ubuntu2204"},
    "HeadNode": {
        "InstanceType": "m5.large",
        "Networking": {"SubnetId": SUBNET},
        "LocalStorage": {"RootVolume": {"Size": 200}},
        "CustomActions": {"OnNodeConfigured": {"Script": "s3://lab/head.sh", "Args": ["open-sesame"]}},
    },
    "Scheduling": {
        "Scheduler": "slurm",
        "SlurmQueues": [{
            "Name": "work",
            "Networking": {"SubnetIds": [SUBNET]},
            "ComputeResources": [{"Name": "cpu", "InstanceType": "c5.xlarge", "MaxCount": 4}],
        }],
    },
    "SharedStorage": [
        {"Name": "data", "MountDir": "/data", "StorageType": "Ebs", "EbsSettings": {"Size": 50}},
        {"Name": "apps", "MountDir": "/apps", "StorageType": "Efs"},
        {"Name": "scratch", "MountDir": "/scratch2", "StorageType": "FsxLustre", "FsxLustreSettings": {"StorageCapacity": 1200}},
    ],
    "Tags": [{"Key": "project", "Value": "tides"}, {"Key": "cost-centre", "Value": "007"}],
}
COMPUTE_RESOURCE = "Scheduling.SlurmQueues.0.ComputeResources.0."
MAX_COUNT = COMPUTE_RESOURCE + "MaxCount"
ROOT_SIZE = "HeadNode.LocalStorage.RootVolume.Size"


def edited(config: Json, values: Json) -> Json:
    """A copy of the config with the values set by dotted path."""
    result = copy.deepcopy(config)
    for path, value in values.items():
        *parents, leaf = path.split(".")
        node: Any = result
        for step in parents:
            node = node[int(step) if step.isdigit() else step]
        node[leaf] = value
    return result


class Case(unittest.TestCase):
    """Plays one custom resource on an empty account."""

    cloud: ClassVar[Any]
    api: ClassVar[Any]
    command: ClassVar[list[str]]

    def setUp(self) -> None:
        self.cloud.reset()
        self.cloud.cfn.seconds = 0.05
        self.cloud.parent.tags = [{"Key": "team", "Value": "ocean"}]
        self.host = self.enterContext(function.Function(self.cloud, self.command, environment={"POLL_INTERVAL": "50ms"}))
        self.common: Json = {"ClusterName": NAME, "SuppressValidators": ["ALL"]}
        self.applied: Json | None = None
        self.physical_id: str | None = None

    def send(self, kind: str, config: Json, **more: object) -> Json:
        properties = self.common | {"ParallelClusterConfigJson": json.dumps(config)} | more
        event = self.host.event(kind, properties, self.applied if kind == "Update" else None, self.physical_id)
        reply: Json = self.host.reply(self.host.start(event), PATIENCE)
        if reply["Status"] == "SUCCESS":
            self.applied, self.physical_id = properties, reply["PhysicalResourceId"]
        return reply

    def succeed(self, kind: str, config: Json, **more: object) -> Json:
        reply = self.send(kind, config, **more)
        self.assertEqual(reply["Status"], "SUCCESS", reply.get("Reason"))
        return reply

    def refuse(self, config: Json, *words: str, **more: object) -> None:
        """Expects an update to fail, to say all the words, and to leave the stack alone."""
        before = self.count("UpdateStack")
        reply = self.send("Update", config, **more)
        self.assertEqual(reply["Status"], "FAILED")
        for word in words:
            self.assertIn(word, reply["Reason"])
        self.assertNotIn("open-sesame", reply["Reason"])
        self.assertEqual(self.count("UpdateStack"), before)

    def count(self, action: str) -> int:
        return sum(call.action == action for call in self.cloud.calls)

    def resources(self) -> Json:
        resources: Json = copy.deepcopy(self.cloud.cfn.find(NAME).deployment.flattened())
        return resources

    def settle(self) -> None:
        while self.cloud.cfn.find(NAME).status.endswith("IN_PROGRESS"):
            time.sleep(0.02)
            self.cloud.cfn.settle()

    def describe(self) -> Json:
        result = official.cli(self.cloud, "describe-cluster", "--cluster-name", NAME)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        described: Json = json.loads(result.stdout)
        return described


class Builtin(Case):
    def test_the_official_cli_reads_our_cluster(self) -> None:
        attributes = self.succeed("Create", CONFIG)["Data"]
        described = self.describe()
        for key in ("clusterName", "clusterStatus", "cloudformationStackArn", "computeFleetStatus", "region", "version"):
            self.assertEqual(described[key], attributes[key], key)
        self.assertEqual(described["clusterStatus"], "CREATE_COMPLETE")
        self.assertEqual(described["headNode"]["instanceId"], attributes["headNode.instanceId"])
        self.assertIn({"key": "team", "value": "ocean"}, described["tags"])
        self.assertIn("/configs/cluster-config.yaml", described["clusterConfiguration"]["url"])

    def test_the_official_release_cannot_replace_our_head_node(self) -> None:
        self.succeed("Create", CONFIG)
        response = self.api.update(NAME, yaml.safe_dump(edited(CONFIG, {MAX_COUNT: 8})), REGION)
        self.assertIn("denied by stack policy", response.text)
        self.succeed("Update", edited(CONFIG, {MAX_COUNT: 6}))
        self.refuse(edited(CONFIG, {MAX_COUNT: 8}), "built-in", ApiUrl=self.api.url)


class Adoption(Case):
    def adopt(self, deployed: Json, given: Json) -> Json:
        self.api.create(NAME, yaml.safe_dump(deployed), REGION).raise_for_status()
        self.settle()
        self.common["AdoptExisting"] = True
        self.succeed("Create", given)
        self.assertEqual(self.count("UpdateStack"), 0)
        return self.resources()

    def assert_intact(self, before: Json) -> None:
        """Only the wait condition and its handle may go, and nothing that holds data or runs cleanup may change."""
        after = self.resources()
        self.assertEqual([name for name in before if name not in after and "WaitCondition" not in name], [])
        kept = ("AWS::EC2::Instance", "AWS::EC2::Volume", "AWS::EC2::NetworkInterface", "AWS::EFS::", "AWS::FSx::",
                "AWS::Lambda::Function", "AWS::Logs::LogGroup", "AWS::DynamoDB::", "AWS::Route53::", "AWS::CloudFormation::CustomResource")
        for name, resource in before.items():
            if resource["Type"].startswith(kept):
                self.assertEqual(comparable(after[name]), comparable(resource), name)
        self.assertEqual(after["HeadNodeLaunchTemplate"]["Properties"], before["HeadNodeLaunchTemplate"]["Properties"])

    def test_a_cluster_is_adopted_updated_and_released(self) -> None:
        before = self.adopt(CONFIG, CONFIG)
        tags = list(self.cloud.cfn.find(NAME).tags)
        for count in (8, 12):
            larger = edited(CONFIG, {MAX_COUNT: count, ROOT_SIZE: "200", "Tags": CONFIG["Tags"][::-1]})
            self.succeed("Update", larger)
            self.assert_intact(before)
        self.assertEqual(self.count("UpdateStack"), 2)
        self.assertCountEqual(self.cloud.cfn.find(NAME).tags, tags)
        self.refuse(edited(larger, {ROOT_SIZE: 300}), "RootVolume.Size", ForceUpdate=True)

        self.succeed("Delete", larger)
        self.assertEqual(self.count("DeleteStack"), 0)
        self.assertIsNone(self.cloud.cfn.find(NAME).policy)
        self.assertEqual(self.describe()["clusterStatus"], "UPDATE_COMPLETE")

    def test_the_official_resources_tags_are_carried_over(self) -> None:
        added = [{"Key": "old-team", "Value": "land"}, {"Key": "parallelcluster:custom_resource", "Value": "cluster"}]
        before = self.adopt(edited(CONFIG, {"Tags": CONFIG["Tags"] + added}), CONFIG)
        self.succeed("Update", edited(CONFIG, {MAX_COUNT: 8}))
        self.assert_intact(before)
        for tag in added:
            self.assertIn(tag, self.cloud.cfn.find(NAME).tags)

        self.succeed("Delete", CONFIG)
        time.sleep(3)  # The official release names its wait condition after the second, and ours may be ahead.
        taken_back = edited(CONFIG, {MAX_COUNT: 9, "Tags": CONFIG["Tags"] + added})
        self.api.update(NAME, yaml.safe_dump(taken_back), REGION).raise_for_status()
        self.assertEqual(self.resources()["HeadNodeLaunchTemplate"]["Properties"], before["HeadNodeLaunchTemplate"]["Properties"])


def comparable(resource: Json) -> Json:
    """A resource's properties as CloudFormation reads them: every scalar is text, and the order of tags means nothing."""
    properties: Json = function.stringified(resource.get("Properties", {}))
    for key, value in properties.items():
        if key.endswith("Tags") and isinstance(value, list):
            value.sort(key=lambda tag: tag["Key"])
    return properties


class OfficialApi(Case):
    def test_a_clusters_whole_life(self) -> None:
        self.common |= {"ApiUrl": self.api.url, "Version": "3.14.2"}
        self.assertEqual(self.succeed("Create", CONFIG)["Data"]["clusterStatus"], "CREATE_COMPLETE")
        self.assertIn({"Key": "team", "Value": "ocean"}, self.cloud.cfn.find(NAME).tags)

        self.cloud.parent.tags = []
        quoted = edited(CONFIG, {ROOT_SIZE: "200"})
        self.succeed("Update", quoted)
        self.assertEqual(self.count("UpdateStack"), 0)

        resized = edited(quoted, {COMPUTE_RESOURCE + "InstanceType": "c5.2xlarge"})
        self.refuse(resized, "ComputeResources[cpu].InstanceType", "StopFleetForUpdate")
        self.succeed("Update", resized, StopFleetForUpdate=True)
        self.assertEqual(self.count("UpdateStack"), 1)
        self.assertEqual(self.cloud.fleet_history, ["RUNNING", "STOPPED", "RUNNING"])

        self.refuse(edited(resized, {ROOT_SIZE: 300}), "RootVolume.Size", "200", "300", StopFleetForUpdate=True)
        self.refuse(edited(resized, {"HeadNode.CustomActions.OnNodeConfigured.Args": ["other"]}), "Args", "(hidden)")
        self.refuse(edited(resized, {"HeadNode.Ssh": {"KeyName": "new"}}), "HeadNode.Ssh.KeyName", "head node")
        self.refuse(edited(resized, {"SharedStorage": CONFIG["SharedStorage"][1:]}), "data", "AllowStorageDeletion", StopFleetForUpdate=True)
        self.refuse(edited(resized, {COMPUTE_RESOURCE + "MaxCont": 5}), "Scheduling.SlurmQueues[0].ComputeResources[0].MaxCont")
        self.assertEqual(self.cloud.fleet_history, ["RUNNING", "STOPPED", "RUNNING"])

        self.succeed("Delete", resized)
        self.assertIsNone(self.cloud.cfn.find(NAME))


if __name__ == "__main__":
    Case.cloud, Case.command = Cloud(), function.build()
    with official.Api(Case.cloud) as Case.api:
        unittest.main(verbosity=2)
