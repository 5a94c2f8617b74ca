"""The rig's parity command, with each role's managed policies in order.

The official release lists them in the order of a Python set, which changes from run to run.
Run from the project's root: ../shared/rig/rig python .ci/rig/compare.py [--validate] CASE...
"""

import sys
from typing import Any

import main
import snapshot

take = snapshot.take


def take_in_order(cloud: object, name: str) -> dict[str, Any]:
    taken: dict[str, Any] = take(cloud, name)
    for resource in taken["Resources"].values():
        resource.get("Properties", {}).get("ManagedPolicyArns", []).sort()
    return taken


if __name__ == "__main__":
    snapshot.take = take_in_order
    sys.argv.insert(1, "parity")
    sys.exit(main.main())
