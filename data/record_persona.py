"""Record the demo persona's audit and tests afresh from a real model: `python data/record_persona.py ollama/MODEL`."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

DATA = Path(__file__).parent
CONFIG = """{annotation_task_name: none, data_files: [], item_properties: {id_key: id, text_key: text},
annotation_schemes: [{annotation_type: likert, name: none, description: none, size: 2}],
consistency: {judge: {model: %s}}}"""


def record(model: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (config := Path(folder) / "task.yaml").write_text(CONFIG % json.dumps(model))

        def run(command: str) -> dict[str, object]:
            arguments = ["persona", command, config, "sample", "--profile", DATA / "demo" / "profile.txt", "--json"]
            done = subprocess.run([sys.executable, DATA.parent / "run.py", *arguments], stdout=subprocess.PIPE)
            found: dict[str, object] = json.loads(done.stdout)
            if "error" in found:
                sys.exit(str(found["error"]))
            print(f"{command}: {found['seconds']} s, {found['usage']}", file=sys.stderr)
            return found

        recorded = {"model": model, "dimensions": run("audit")["dimensions"], "results": run("test")["results"]}
    (DATA / "demo" / "persona.json").write_text(json.dumps(recorded, indent=1, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    record(sys.argv[1])
