"""Load a task from a config file, or every task from a folder."""

from pathlib import Path

from annotator.domain.errors import BadInput, listed
from annotator.domain.task import DataFile, Task
from annotator.files.config.checking import checked, expand_variables
from annotator.files.config.consistency import read_consistency
from annotator.files.config.document import Document
from annotator.files.config.judge import read_inline, read_judge
from annotator.files.config.online import read_online
from annotator.files.config.schemes import read_criteria, set_aside_unsupported
from annotator.files.config.shape import Credit, TaskFile
from annotator.files.config.team import read_access, read_assignment, read_hosting
from annotator.files.records import READERS

_SUFFIXES = (".yaml", ".yml")
_BLANK = """{annotation_task_name: none, data_files: [], item_properties: {id_key: id, text_key: text},
    annotation_schemes: [{annotation_type: likert, name: none, description: none, size: 2}]}"""
_WITH_VARIABLES = ("admin_api_key", "ai_support", "providers", "smtp", "webhooks")


def load_tasks(path: Path, warnings: list[str]) -> list[Task]:
    if not path.is_dir():
        return [_load_task(Document(path), warnings)]
    files = sorted(file for file in [*path.glob("*"), *path.glob("configs/*")] if file.suffix in _SUFFIXES)
    # A task's folder may hold other YAML, such as its ai_config_file.
    documents = [
        document
        for document in map(Document, files)
        if document.values.keys() & {"annotation_task_name", "annotation_schemes"}
    ]
    tasks: dict[str, Task] = {}
    for document in documents:
        if document.path.stem in tasks:
            raise BadInput(f"{document.path}: another task has the name {document.path.stem}. Rename one file.")
        tasks[document.path.stem] = _load_task(document, warnings)
    return list(tasks.values())


def blank_task(folder: Path) -> Task:
    """Every default, for a server that has no config."""
    return _load_task(Document(folder / "task.yaml", _BLANK), [])


def neighbours(task: Task) -> set[str]:
    """The names of the configs in this one's folder."""
    return {file.stem for file in task.path.parent.glob("*") if file.suffix in _SUFFIXES}


def _load_task(document: Document, warnings: list[str]) -> Task:
    _expand(document)
    set_aside_unsupported(document, warnings)
    config = checked(document, TaskFile, warnings)
    folder = (document.path.parent / Path(config.task_dir).expanduser()).resolve()
    fields = _shown_fields(document, config)
    criteria = read_criteria(document, config.annotation_schemes, folder, fields)
    judge = read_judge(document, config, criteria, warnings)
    codebook = config.annotation_codebook_url or None
    if codebook and not codebook.lower().startswith(("http://", "https://")):
        raise document.error(("annotation_codebook_url",), "give an address that starts with https://.")
    if unshown := config.item_properties.display.keys() - fields:
        raise document.error(
            ("item_properties", "display", min(unshown)), f"name a field that is shown: {listed(fields)}."
        )
    return Task(
        name=document.path.stem,
        path=document.path,
        title=config.annotation_task_name,
        description=config.annotation_task_description,
        credit={name: text for name in Credit.model_fields if (text := getattr(config.credit, name).strip())},
        instructions=config.annotation_instructions,
        codebook_url=codebook,
        folder=folder,
        output_folder=folder / Path(config.output_annotation_dir).expanduser(),
        data_files=_data_files(document, config, folder),
        id_field=config.item_properties.id_key,
        merges_repeats=config.item_properties.repeated_ids == "merge",
        fields=fields,
        cohorts=tuple(dict.fromkeys(config.item_properties.cohorts)),
        displays=config.item_properties.display,
        criteria=criteria,
        assignment=read_assignment(document, config, warnings),
        ties=config.gold.ties,
        holdout=config.gold.holdout,
        judge=judge,
        inline=read_inline(document, config, judge),
        access=read_access(config, folder),
        hosting=read_hosting(document, config),
        online=read_online(document, config),
        consistency=read_consistency(document, config, folder),
    )


def _expand(document: Document) -> None:
    for section in (document.values, document.values.get("judge_alignment")):
        if isinstance(section, dict):
            section.update({key: expand_variables(section[key]) for key in _WITH_VARIABLES if key in section})


def _shown_fields(document: Document, config: TaskFile) -> tuple[str, ...]:
    properties = config.item_properties
    if properties.fields:
        return tuple(dict.fromkeys(properties.fields))
    if properties.text_key:
        return (properties.text_key,)
    raise document.error(("item_properties",), "say what people see, with `text_key: text` or `fields: [a, b]`.")


def _data_files(document: Document, config: TaskFile, folder: Path) -> tuple[DataFile, ...]:
    files = []
    if config.data_files is None and not config.data_directory:
        raise document.error(("data_files",), "this key is required. Add it, as [] if all items will be imported.")
    for index, entry in enumerate(config.data_files or ()):
        path = folder / Path(entry.path).expanduser()
        if not path.is_file():
            raise document.error(
                ("data_files", index),
                f"there is no file {path}. Give its path from task_dir, which is {folder}.",
            )
        try:
            files.append(DataFile(path=path, encoding=entry.encoding, sheet=entry.sheet))
        except BadInput as error:
            raise document.error(("data_files", index, "encoding"), str(error)) from error
    if config.data_directory:
        directory = folder / Path(config.data_directory).expanduser()
        # Office keeps a "~$" file beside each open workbook.
        found = [file for file in sorted(directory.glob("[!.~]*")) if file.suffix.lower() in READERS]
        if not found:
            raise document.error(("data_directory",), f"there is no data file in {directory}. Correct the path.")
        files += [DataFile(path=file) for file in found if file not in [each.path for each in files]]
    return tuple(files)
