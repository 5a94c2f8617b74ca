"""Passes each line of JSON on its input to the official REST API as a request, and answers with another line."""

import importlib
import json
import logging
import os
import sys

if __name__ == "__main__":
    logging.disable()
    replies, sys.stdout = sys.stdout, sys.stderr
    # By name, since only the release's own environment has the package.
    api = importlib.import_module("pcluster.api.flask_app").ParallelClusterFlaskApp().flask_app.test_client()
    for line in sys.stdin:
        request = json.loads(line)
        os.environ.update(entry.split("=", 1) for entry in request["environment"])
        response = api.open(request["uri"], method=request["method"], data=request["body"], content_type="application/json")
        print(json.dumps({"status": response.status_code, "body": response.text}), file=replies, flush=True)
