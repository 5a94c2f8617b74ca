"""Asks the official package about its schema, for official_test.go. One JSON request in, one JSON answer out."""

# mypy: disable-error-code="import-not-found"

import json
import sys
from typing import Any
from unittest import mock

from marshmallow import ValidationError, fields
from pcluster.schemas.cluster_schema import ClusterSchema


def takes(field: Any, probe: Any) -> bool:
    try:
        field.deserialize(probe)
    except (ValidationError, TypeError):
        return False
    return True


def describe(schema: Any, probes: list[Any], prefix: str = "") -> dict[str, Any]:
    """Every field by path. For one that is no section, which of the probes it takes."""
    found: dict[str, Any] = {}
    for field in schema.fields.values():
        path = prefix + field.data_key
        if path.startswith("Scheduling.AwsBatch"):
            continue
        found[path] = {"Required": field.required, "By": field.metadata.get("update_key", "")}
        if isinstance(field, fields.Nested):
            found |= describe(field.schema, probes, path + ".")
        else:
            found[path]["Takes"] = [takes(field, probe) for probe in probes]
    return found


def implied(config: Any) -> Any:
    """The config with its implied values, or None if it is refused."""
    schema = ClusterSchema(cluster_name="test")
    try:
        return schema.dump(schema.load(config))
    except (ValidationError, TypeError, AttributeError):
        return None


def main() -> None:
    request = json.load(sys.stdin)
    with mock.patch("pcluster.aws.aws_api.AWSApi.instance") as aws:
        aws().ec2.get_instance_type_and_reservation_type_from_capacity_reservation.return_value = ("c5.xlarge", None)
        if "Probes" in request:
            json.dump(describe(ClusterSchema(cluster_name="test"), request["Probes"]), sys.stdout)
        else:
            json.dump([implied(config) for config in request["Configs"]], sys.stdout)


if __name__ == "__main__":
    main()
