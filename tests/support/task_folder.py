"""A task on disk, and the command line run on it."""

import csv
import json

import yaml
from click.testing import CliRunner
from openpyxl import Workbook

from annotator.actions.opening import open_project
from annotator.cli.main import main

QUALITY = {"annotation_type": "radio", "name": "quality", "description": "Is it good?", "labels": ["good", "bad"]}
CLARITY = {"annotation_type": "likert", "name": "clarity", "description": "How clear is it?", "size": 5}


def run_cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def merged(base, changes):
    """`changes` laid over `base`, mapping by mapping. None takes a key out."""
    result = dict(base)
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key) or {}, value) if isinstance(value, dict) else value
    return result


class TaskFolder:
    """Starts with items i1 to i6, on which the scripted model says good, bad, good, bad, good, bad."""

    def __init__(self, folder, model_url):
        self.folder = folder
        self.path = folder / "task.yaml"
        self.state = folder / "out"
        self.config = {}
        folder.mkdir(parents=True, exist_ok=True)
        self.write_items(
            {f"i{number}": f"Text {number} say:{'good' if number % 2 else 'bad'}" for number in range(1, 7)}
        )
        self.configure(
            annotation_task_name="Replies",
            output_annotation_dir="out",
            data_files=["items.jsonl"],
            item_properties={"id_key": "id", "text_key": "text"},
            annotation_schemes=[QUALITY],
            ai_support={"endpoint_type": "ollama", "ai_config": {"model": "scripted", "base_url": model_url}},
        )

    def configure(self, **changes):
        self.config = merged(self.config, changes)
        self.path.write_text(yaml.safe_dump(self.config, allow_unicode=True, sort_keys=False), encoding="utf-8")

    def write_items(self, items):
        """`items` is a list of records, or maps each id to its text."""
        records = [{"id": key, "text": text} for key, text in items.items()] if isinstance(items, dict) else items
        (self.folder / "items.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))

    def write_csv(self, name, header, rows):
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return self.folder / name

    def write_workbook(self, name, **sheets):
        book = Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(self.folder / name)
        return self.folder / name

    def labels(self, *columns):
        return [
            tuple(row[column] for column in columns or ("item_id", "annotator", "label"))
            for row in self.export("labels")
        ]

    def import_labels(self, labels, annotator="ann1", scheme="quality", basis="blind"):
        rows = [(key, annotator, scheme, label, basis) for key, label in labels.items()]
        file = self.write_csv("labels.csv", ["item_id", "annotator", "scheme", "label", "basis"], rows)
        return self.json("import labels", file)

    def import_verdicts(self, labels, judge="judge1", scheme="quality"):
        rows = [(key, judge, scheme, label) for key, label in labels.items()]
        return self.json(
            "import verdicts", self.write_csv("verdicts.csv", ["item_id", "judge", "scheme", "label"], rows)
        )

    def run(self, command, *arguments):
        """`annotator COMMAND PATH ARGUMENTS`, in this process."""
        return run_cli(*command.split(), self.path, *arguments)

    def json(self, command, *arguments, exit_code=0):
        result = self.run(command, *arguments, "--json")
        assert result.exit_code == exit_code, result.output
        return json.loads(result.stdout)

    def report(self, *arguments, scheme="quality"):
        return self.json("report", *arguments)["per_schema"][scheme]

    def export(self, kind, *arguments):
        result = self.run(f"export {kind}", *arguments)
        assert result.exit_code == 0, result.output
        return [json.loads(line) for line in result.stdout_bytes.splitlines()]

    def open(self):
        return open_project(self.path)
