"""Runs requests through pcluster.lib, the library that the official custom resource calls.

Under a Lambda Runtime API it serves one request. Otherwise it answers each line of JSON on its input with another.
"""

import importlib
import json
import logging
import os
import sys
import tempfile
import urllib.request
from typing import Any

# By name, since only the harness's own environment has the package.
lib = importlib.import_module("pcluster.lib")
aws = importlib.import_module("pcluster.aws.aws_api")
common = importlib.import_module("pcluster.aws.common")
encoder = importlib.import_module("pcluster.api.encoder")
errors = importlib.import_module("pcluster.api.errors")


def answer(request: dict[str, Any]) -> str:
    os.environ.update(entry.split("=", 1) for entry in request["environment"])
    common.Cache.clear_all()
    aws.AWSApi.reset()
    operation = lib.update_cluster if request["update"] else lib.create_cluster
    options = {} if request["validate"] else {"suppress_validators": ["ALL"]}
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as config:
        config.write(request["config"])
        config.flush()
        try:
            body = operation(cluster_name=request["name"], cluster_configuration=config.name, region=request["region"], **options)
            reply = {"accepted": True} | body
        except errors.ParallelClusterApiException as refusal:
            reply = json.loads(encoder.JSONEncoder().encode(refusal.content))
    return json.dumps(reply)


def serve_one(runtime_api: str) -> None:
    invocations = f"http://{runtime_api}/2018-06-01/runtime/invocation"
    with urllib.request.urlopen(f"{invocations}/next") as event:
        request_id, request = event.headers["Lambda-Runtime-Aws-Request-Id"], json.load(event)
    urllib.request.urlopen(f"{invocations}/{request_id}/response", answer(request).encode()).close()
    # A runtime stays alive between invocations, and this one is measured meanwhile.
    urllib.request.urlopen(f"{invocations}/next").close()


def serve_lines() -> None:
    replies, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        print(answer(json.loads(line)), file=replies, flush=True)


if __name__ == "__main__":
    logging.disable()
    if address := os.environ.get("AWS_LAMBDA_RUNTIME_API"):
        serve_one(address)
    else:
        serve_lines()
