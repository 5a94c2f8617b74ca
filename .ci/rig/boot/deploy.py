"""Deploys each case with the official release and with Clusterform, and writes their launch templates side by side.

Usage: rig python deploy.py DIRECTORY CASE...
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

import function
import official
import parity
import yaml
from cloud import Cloud


def launch_templates(cloud: Cloud, result: parity.Result) -> dict[str, Any]:
    """The user data and metadata of the cluster that was just deployed, by logical id."""
    if not result.accepted:
        sys.exit(f"the config was refused: {result.message}")
    nodes = {
        path.rpartition("/")[2]: {
            "UserData": resource["Properties"]["LaunchTemplateData"]["UserData"],
            "Init": resource.get("Metadata", {}).get("AWS::CloudFormation::Init"),
        }
        for path, resource in cloud.cfn.find(parity.NAME).deployment.flattened().items()
        if resource["Type"] == "AWS::EC2::LaunchTemplate"
    }
    # The wait condition's handle is named after the time.
    return dict(json.loads(re.sub(r"(?<=Handle)\d{14}", "", json.dumps(nodes))))


def main(directory: str, *cases: str) -> None:
    cloud, command = Cloud(), function.build()
    with official.Api(cloud) as api:
        for case in map(Path, cases):
            configs = [yaml.safe_load(case.read_text())]
            both = {
                "Official": launch_templates(cloud, parity.by_official(cloud, api, configs)),
                "Ours": launch_templates(cloud, parity.by_lambda(cloud, command, configs)),
            }
            Path(directory, case.stem + ".json").write_text(json.dumps(both))


if __name__ == "__main__":
    main(*sys.argv[1:])
