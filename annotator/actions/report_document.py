"""The report as JSON, in the shape that Potato's has."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, get_args

from sqlite_utils import Database

from annotator.actions.project import OpenTask
from annotator.actions.report import CriterionReport, Report, VersionResult, read_report
from annotator.domain.agreement import Agreement, Selection
from annotator.domain.alpha import Metric
from annotator.domain.human_agreement import Estimate, HumanAgreement
from annotator.domain.kappa import band
from annotator.domain.pairs import PositionBias
from annotator.files.writing import write_json
from annotator.store import comparisons

_STABLE_WITHIN = 0.02
_SPARK_WIDTH, _SPARK_HEIGHT, _SPARK_MARGIN = 220, 40, 4


def report_json(task: OpenTask, version: str | None = None, basis: str | None = None) -> Iterator[bytes]:
    """Checks the request at once, and reads the disagreements as they are asked for."""
    return task.store.stream(lambda db: write_json(_document(db, read_report(db, task, version, basis))))


def _document(db: Database, report: Report) -> dict[str, Any]:
    history = sorted(
        (result for part in report.criteria for result in part.history), key=lambda result: result.version.id
    )
    trends = {part.criterion.name: trend for part in report.criteria if (trend := _trend(part))}
    return {
        "prompt_version": report.version.key if report.version else None,
        "prompt_version_by_schema": {
            part.criterion.name: part.version.key if part.version else None for part in report.criteria
        },
        "per_schema": {part.criterion.name: _criterion(db, part) for part in report.criteria},
        "prompt_versions": map(_version, history),
        "kappa_trend": max(trends.values(), key=lambda trend: len(trend["series"]), default=None),
        "kappa_trends": trends,
    }


def _rounded(value: float | None) -> float | None:
    # Adding 0.0 turns -0.0 into 0.0.
    return None if value is None else round(value, 3) + 0.0


def agreement_figures(agreement: Agreement) -> dict[str, Any]:
    kappa, interval = agreement.kappa(), agreement.interval
    return {
        "kappa": _rounded(kappa),
        "interpretation": band(kappa) if kappa is not None else "n/a" if agreement.n else "no overlap",
        "kappa_linear": _rounded(agreement.kappa("linear")),
        "kappa_quadratic": _rounded(agreement.kappa("quadratic")),
        "kappa_interval": [_rounded(end) for end in interval] if interval else None,
        "interval_of": "kappa_quadratic" if agreement.criterion.ordered else "kappa",
        "agreement_rate": _rounded(agreement.rate),
        "n": agreement.n,
        "basis": agreement.basis,
        "note": agreement.note,
    }


def human_figures(humans: HumanAgreement) -> dict[str, Any]:
    metrics = get_args(Metric) if humans.criterion.ordered else (humans.metric,)
    return {
        **_estimate("human_alpha", humans.alpha),
        "human_alpha_by_metric": {metric: _rounded(humans.coincidences.alpha(metric)) for metric in metrics},
        **_estimate("human_ceiling", humans.ceiling),
    }


def _estimate(name: str, estimate: Estimate | None) -> dict[str, Any]:
    value, interval, n = estimate or (None, None, 0)
    return {name: _rounded(value), f"{name}_interval": interval and [_rounded(end) for end in interval], f"{name}_n": n}


def _criterion(db: Database, part: CriterionReport) -> dict[str, Any]:
    agreement, version, labels = part.agreement, part.version, part.criterion.labels

    def rows(selection: Selection) -> Iterator[comparisons.Comparison]:
        return comparisons.comparisons(db, version.id, agreement.basis, selection) if version else iter(())

    return {
        **agreement_figures(agreement),
        "prompt_version": version.key if version else None,
        "model": version.judge if version else None,
        "confidence_kind": version.recipe.confidence_kind if version and part.has_confidence else None,
        "position": part.position and _position(part.position),
        "failed": part.failed,
        "ties": part.ties,
        **human_figures(part.humans),
        "random_sample": part.sample_remark is None,
        "picked": part.picked,
        "unpaired": part.unjudged + part.unlabelled,
        "examples": part.examples,
        "stale_labels": part.stale_labels,
        "stale_verdicts": part.stale_verdicts,
        "unknown_labels": part.unknown_labels,
        "remarks": part.remarks,
        "other_basis": agreement_figures(part.other_basis) if part.other_basis else None,
        "confusion": {
            gold: {judged: count for judged, count in zip(labels, row, strict=True) if count}
            for gold, row in zip(labels, agreement.table, strict=True)
            if any(row)
        },
        "disagreements": (
            {
                "instance_id": row.item_key,
                "human_label": row.gold,
                "judge_label": row.verdict.label,
                "judge_confidence": row.verdict.confidence,
                "reasoning": row.verdict.reasoning,
            }
            for row in rows(Selection())
        ),
        "failures": (
            {"instance_id": row.item_key, "error": row.verdict.error, "raw": row.verdict.raw}
            for row in rows(Selection(failures=True))
        ),
    }


def _position(position: PositionBias) -> dict[str, Any]:
    return {
        **asdict(position),
        "consistency": _rounded(position.consistency),
        "consistency_interval": [_rounded(end) for end in position.interval],
        "p_value": position.p_value,
        "favours": position.favours,
    }


def _version(result: VersionResult) -> dict[str, Any]:
    version = result.version
    figures = agreement_figures(result.agreement)
    return {
        "prompt_version": version.key,
        "schemas": [version.recipe.criterion],
        "n_predictions": result.verdicts,
        "mean_kappa": figures["kappa"],
        "kappa_by_schema": {version.recipe.criterion: figures["kappa"]},
        **figures,
        "failed": result.failed,
        "model": version.judge,
        "rubric": version.recipe.rubric or None,
        "mode": version.recipe.mode,
        "samples": version.recipe.samples or 1,
        "usage": result.spent and result.spent.document(),
        "created_at": version.created_at,
    }


def _trend(part: CriterionReport) -> dict[str, Any] | None:
    series = [kappa for result in part.history if (kappa := _rounded(result.agreement.kappa())) is not None]
    if len(series) < 2:
        return None
    delta = round(series[-1] - series[0], 3)
    step = (_SPARK_WIDTH - 2 * _SPARK_MARGIN) / (len(series) - 1)
    height = _SPARK_HEIGHT - 2 * _SPARK_MARGIN
    points = [
        (f"{_SPARK_MARGIN + index * step:.1f}", f"{_SPARK_MARGIN + (1 - max(kappa, 0)) * height:.1f}")
        for index, kappa in enumerate(series)
    ]
    return {
        "schema": part.criterion.name,
        "series": series,
        "first": series[0],
        "last": series[-1],
        "delta": delta,
        "direction": "stable" if abs(delta) <= _STABLE_WITHIN else "improving" if delta > 0 else "declining",
        "points": " ".join(map(",".join, points)),
        "last_x": points[-1][0],
        "last_y": points[-1][1],
        "width": _SPARK_WIDTH,
        "height": _SPARK_HEIGHT,
    }
