"""Asks the official package about updates, for official_test.go. One JSON request in, one JSON answer out."""

# mypy: disable-error-code="import-not-found"

import json
import sys
from typing import Any
from unittest import mock

from marshmallow import fields
from pcluster.config.config_patch import ConfigPatch
from pcluster.schemas.cluster_schema import ClusterSchema


def policies(schema: Any, prefix: str = "") -> dict[str, str]:
    found: dict[str, str] = {}
    for field in schema.fields.values():
        found[prefix + field.data_key] = field.metadata["update_policy"].name
        if isinstance(field, fields.Nested):
            found |= policies(field.schema, f"{prefix}{field.data_key}.")
    return found


def judge(case: Any) -> Any:
    """The parameters that are refused and the change set, or None where the package fails on the update."""
    cluster = mock.Mock()
    cluster.stack.scheduler = "slurm"
    cluster.has_running_capacity.return_value = case["FleetRuns"]
    cluster.has_running_login_nodes.return_value = case["LoginNodesRun"]
    try:
        _, rows = ConfigPatch(cluster, case["Deployed"], case["Requested"]).check()
    except AttributeError:
        return None
    changes = ConfigPatch.generate_json_change_set(rows)["changeSet"]
    refused = [change["parameter"] for change, row in zip(changes, rows[1:], strict=True) if row[4] != "SUCCEEDED"]
    return {"Refused": refused, "ChangeSet": changes}


def main() -> None:
    answer = {
        "Policies": policies(ClusterSchema(cluster_name="test")),
        "Verdicts": [judge(case) for case in json.load(sys.stdin)],
    }
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main()
