"""Builds, serialises and parses nested records; run with PYTHONMALLOC=malloc."""
import json

total = 0
for batch in range(2):
    rows = [{"id": i, "name": f"row{i}", "tags": [str(i * k) for k in range(5)]}
            for i in range(25000)]
    total += len(json.loads(json.dumps(rows)))
print(total)
